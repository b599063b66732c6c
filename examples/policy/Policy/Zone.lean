/-! Where data may be placed: zones, and allow-sets of them. -/

namespace Policy

structure Zone where
  region : Nat
  site : Nat

inductive Pattern
  | anywhere
  /-- The wildcard: every site of a region, those yet to be built too. -/
  | region (region : Nat)
  | site (region site : Nat)

def Pattern.admits : Pattern → Zone → Bool
  | .anywhere, _ => true
  | .region r, zone => zone.region = r
  | .site r s, zone => zone.region = r ∧ zone.site = s

abbrev AllowSet := List Pattern

def allows (set : AllowSet) (zone : Zone) : Bool := set.any (·.admits zone)

/-- Whether `outer` admits every zone that `inner` does. -/
def Pattern.covers : (outer inner : Pattern) → Bool
  | outer, .site r s => outer.admits ⟨r, s⟩
  | .anywhere, _ => true
  | .region r, .region r' => r' = r
  | _, _ => false

def includes (outer inner : AllowSet) : Bool := inner.all fun i => outer.any (·.covers i)

/-- What is left of a request under a floor. Two patterns are nested or disjoint. -/
def underFloor (floor requested : AllowSet) : AllowSet :=
  requested.flatMap fun r => if floor.any (·.covers r) then [r] else floor.filter r.covers

theorem Pattern.covers_sound {outer inner : Pattern} {zone : Zone}
    (covers : outer.covers inner = true) (admits : inner.admits zone = true) :
    outer.admits zone = true := by
  cases outer <;> cases inner <;> simp_all [Pattern.covers, Pattern.admits]

/-- A floor never downgrades: no request gets a zone that the floor forbids. -/
theorem floor_holds {floor requested : AllowSet} {zone : Zone}
    (allowed : allows (underFloor floor requested) zone = true) : allows floor zone = true := by
  obtain ⟨pattern, member, admits⟩ := List.any_eq_true.mp allowed
  obtain ⟨r, -, kept⟩ := List.mem_flatMap.mp member
  split at kept
  next covered =>
    obtain ⟨f, inFloor, covers⟩ := List.any_eq_true.mp covered
    cases List.mem_singleton.mp kept
    exact List.any_eq_true.mpr ⟨f, inFloor, Pattern.covers_sound covers admits⟩
  next => exact List.any_eq_true.mpr ⟨pattern, (List.mem_filter.mp kept).1, admits⟩

def Pattern.largest : Pattern → Nat
  | .anywhere => 0
  | .region r => r
  | .site r s => r + s

/-- Some number is used by no pattern of the set. -/
theorem exists_unused : ∀ set : AllowSet, ∃ n, ∀ pattern ∈ set, pattern.largest < n
  | [] => ⟨0, nofun⟩
  | first :: rest =>
    let ⟨n, above⟩ := exists_unused rest
    ⟨first.largest + 1 + n, List.forall_mem_cons.mpr
      ⟨by omega, fun p member => by have := above p member; omega⟩⟩

/-- The zone of a pattern that has the unused number `n` for each wildcard. -/
def Pattern.witness (n : Nat) : Pattern → Zone
  | .anywhere => ⟨n, n⟩
  | .region r => ⟨r, n⟩
  | .site r s => ⟨r, s⟩

theorem Pattern.covers_of_witness {outer inner : Pattern} {n : Nat} (unused : outer.largest < n)
    (admits : outer.admits (inner.witness n) = true) : outer.covers inner = true := by
  match outer, inner with
  | _, .site .. | .region _, .region _ => exact admits
  | .anywhere, .anywhere | .anywhere, .region _ => rfl
  | .region _, .anywhere => exact absurd (of_decide_eq_true admits) (Nat.ne_of_gt unused)
  | .site r s, .anywhere | .site r s, .region _ =>
    have : n = s := (of_decide_eq_true admits).2
    have : r + s < n := unused
    omega

/-- Comparing patterns decides inclusion for all of the infinitely many zones. -/
theorem includes_decides {outer inner : AllowSet} :
    includes outer inner = true ↔ ∀ zone, allows inner zone = true → allows outer zone = true := by
  simp only [includes, allows, List.all_eq_true, List.any_eq_true]
  constructor
  · intro covered zone ⟨i, member, admits⟩
    obtain ⟨o, inOuter, covers⟩ := covered i member
    exact ⟨o, inOuter, Pattern.covers_sound covers admits⟩
  · intro included i member
    obtain ⟨n, unused⟩ := exists_unused outer
    have own : i.admits (i.witness n) = true := by cases i <;> simp [Pattern.admits, Pattern.witness]
    obtain ⟨o, inOuter, admits⟩ := included _ ⟨i, member, own⟩
    exact ⟨o, inOuter, Pattern.covers_of_witness (unused o inOuter) admits⟩

end Policy
