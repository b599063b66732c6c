import Lease.Model

/-! The invariants hold after any steps, for any number of nodes and generations. -/

namespace Lease

inductive Reachable : State → Prop
  | started (nodes : Nat) : Reachable (start nodes)
  | stepped {s : State} (next : Step) : Reachable s → Reachable (step s next)

/-- A write from below the fence changes nothing. -/
theorem stale_commit_refused {s : State} {path : Path} {token : Nat}
    (stale : token < (s.guarded path).fence) : s.commit path token = s := by
  rw [State.commit, Guarded.commit, if_pos stale]
  cases path <;> rfl

/-- What is true of a path once `generation` leases have been granted. -/
structure Guarded.Safe (g : Guarded) (generation : Nat) : Prop where
  ordered : g.Ordered
  issued : g.fence ≤ generation

theorem Guarded.Safe.raise {g : Guarded} {generation token : Nat} (safe : g.Safe generation)
    (issued : token ≤ generation) : (g.raise token).Safe generation :=
  have ⟨below, sorted⟩ := List.pairwise_cons.mp safe.ordered
  ⟨.cons (fun w member => Nat.le_trans (below w member) (Nat.le_max_left ..)) sorted,
    Nat.max_le.mpr ⟨safe.issued, issued⟩⟩

theorem Guarded.Safe.commit {g : Guarded} {generation token : Nat} (safe : g.Safe generation)
    (path : Path) (issued : token ≤ generation) : (g.commit path token).Safe generation := by
  unfold Guarded.commit
  split
  next => exact safe
  next current =>
    have raised := safe.raise issued
    have fence : (g.raise token).fence = token := Nat.max_eq_right (Nat.le_of_not_lt current)
    have sorted : (token :: g.writes).Pairwise (· ≥ ·) := fence ▸ raised.ordered
    have all : ((g.raise token).fence :: token :: g.writes).Pairwise (· ≥ ·) := by
      rw [fence]
      exact .cons (List.forall_mem_cons.mpr ⟨Nat.le_refl _, (List.pairwise_cons.mp sorted).1⟩) sorted
    refine ⟨?_, raised.issued⟩
    cases path
    · exact all.sublist (.cons_cons _ (List.take_sublist ..))
    · exact all

/-- The invariants, strengthened until every step preserves them. -/
structure Safe (s : State) : Prop where
  paths : ∀ path, (s.guarded path).Safe s.generation
  tokens : ∀ node, s.token node ≤ s.generation
  distinct : ∀ a b, s.token a ≠ 0 → s.token a = s.token b → a = b
  messages : ∀ message ∈ s.inFlight, message.token ≤ s.generation

theorem Safe.update {s : State} {g : Guarded} (safe : Safe s) (path : Path)
    (new : g.Safe s.generation) : Safe (s.update path g) := by
  cases path <;> refine { safe with paths := fun other => ?_ } <;> cases other
  · exact new
  · exact safe.paths .log
  · exact safe.paths .pointer
  · exact new

theorem Safe.commit {s : State} {token : Nat} (safe : Safe s) (path : Path)
    (issued : token ≤ s.generation) : Safe (s.commit path token) :=
  safe.update path ((safe.paths path).commit path issued)

/-- After one node's token is set, each node has its old token, or is that node and has the new. -/
theorem token_set (tokens : List Nat) (node new other : Nat) :
    (tokens.set node new)[other]?.getD 0 = tokens[other]?.getD 0 ∨
      other = node ∧ (tokens.set node new)[other]?.getD 0 = new := by
  induction tokens generalizing node other with
  | nil => exact .inl rfl
  | cons _ _ ih =>
    match node, other with
    | 0, 0 => exact .inr ⟨rfl, rfl⟩
    | 0, _ + 1 | _ + 1, 0 => exact .inl rfl
    | node + 1, other + 1 => exact (ih node other).imp_right (.imp_left (congrArg (· + 1)))

/-- A node may be given no token, or one that is newer than any so far. -/
theorem Safe.assign {s : State} (safe : Safe s) (node : Nat) {new generation : Nat}
    (later : s.generation ≤ generation) (issued : new ≤ generation)
    (fresh : new = 0 ∨ s.generation < new) :
    Safe { s with generation, tokens := s.tokens.set node new } where
  paths path := ⟨(safe.paths path).ordered, Nat.le_trans (safe.paths path).issued later⟩
  messages message member := Nat.le_trans (safe.messages message member) later
  tokens a := by
    rcases token_set s.tokens node new a with kept | ⟨-, set⟩
    · exact Nat.le_trans (Nat.le_of_eq kept) (Nat.le_trans (safe.tokens a) later)
    · exact Nat.le_trans (Nat.le_of_eq set) issued
  distinct a b held same := by
    have unheld (other : Nat) (nonzero : new ≠ 0) : s.token other ≠ new :=
      Nat.ne_of_lt (Nat.lt_of_le_of_lt (safe.tokens other) (fresh.resolve_left nonzero))
    simp only [State.token] at held same
    rcases token_set s.tokens node new a with ha | ⟨isA, ha⟩ <;>
      rcases token_set s.tokens node new b with hb | ⟨isB, hb⟩ <;> rw [ha] at held <;> rw [ha, hb] at same
    · exact safe.distinct a b held same
    · exact absurd same (unheld a (same ▸ held))
    · exact absurd same.symm (unheld b held)
    · exact isA.trans isB.symm

theorem Safe.forget {s : State} (safe : Safe s) (node : Nat) : Safe (s.forget node) :=
  safe.assign node (Nat.le_refl _) (Nat.zero_le _) (.inl rfl)

theorem Safe.lapse {s : State} (safe : Safe s) : Safe s.lapse := { safe with }

theorem Safe.ite {c : Prop} [Decidable c] {a b : State} (yes : Safe a) (no : Safe b) :
    Safe (if c then a else b) := by
  split <;> assumption

theorem Safe.step {s : State} (safe : Safe s) : ∀ next, Safe (step s next)
  | .grant node =>
    .ite { safe.assign node (Nat.le_succ _) (Nat.le_refl _) (.inr (Nat.lt_succ_self _)) with } safe
  | .raise node path => .ite (safe.update path ((safe.paths path).raise (safe.tokens node))) safe
  | .renew _ => .ite { safe with } safe
  | .expire => .ite safe.lapse { safe with }
  | .release node => .ite (.forget (.ite safe.lapse safe) node) safe
  | .commit node path => .ite (safe.commit path (safe.tokens node)) safe
  | .pause _ | .resume _ => { safe with }
  | .send node _ =>
    .ite { safe with
      messages := List.forall_mem_append.mpr
        ⟨safe.messages, List.forall_mem_singleton.mpr (safe.tokens node)⟩ } safe
  | .deliver index => by
    simp only [Lease.step]
    split
    next message found =>
      have rest : Safe { s with inFlight := s.inFlight.eraseIdx index } :=
        { safe with messages := fun m member => safe.messages m ((List.eraseIdx_sublist ..).subset member) }
      exact rest.commit message.path (safe.messages _ (List.mem_of_getElem? found))
    next => exact safe
  | .crash node => { safe.forget node with }

theorem token_start : ∀ nodes node, (start nodes).token node = 0
  | 0, _ | _ + 1, 0 => rfl
  | nodes + 1, node + 1 => token_start nodes node

theorem Reachable.safe {s : State} (reachable : Reachable s) : Safe s := by
  induction reachable with
  | started nodes =>
    exact {
      paths := fun | .pointer | .log => ⟨.cons nofun .nil, Nat.le_refl _⟩
      tokens := fun node => Nat.le_of_eq (token_start nodes node)
      distinct := fun a _ held => absurd (token_start nodes a) held
      messages := nofun }
  | stepped next _ ih => exact ih.step next

theorem pointer_ordered {s : State} (reachable : Reachable s) : PointerOrdered s :=
  (reachable.safe.paths .pointer).ordered

theorem log_ordered {s : State} (reachable : Reachable s) : LogOrdered s :=
  (reachable.safe.paths .log).ordered

theorem tokens_distinct {s : State} (reachable : Reachable s) : TokensDistinct s :=
  fun a _ b _ => reachable.safe.distinct a b

theorem fences_issued {s : State} (reachable : Reachable s) : FencesIssued s :=
  ⟨(reachable.safe.paths .pointer).issued, (reachable.safe.paths .log).issued⟩

end Lease
