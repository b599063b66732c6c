/-!
Fenced leases. A service grants one lease at a time, each with a new generation. A node that is
paused, or whose message is late, may act on a lease that is long over, so each guarded path keeps
a fence and refuses writes from generations below it.
-/

namespace Lease

inductive Path
  | pointer
  | log
  deriving DecidableEq, Hashable, Repr

/-- What a path holds. -/
structure Guarded where
  fence : Nat := 0
  /-- The generation of each write that is kept, the newest first. -/
  writes : List Nat := []
  deriving DecidableEq, Hashable, Repr

/-- A commit on its way. -/
structure Message where
  path : Path
  token : Nat
  deriving DecidableEq, Hashable, Repr

structure State where
  generation : Nat := 0
  holder : Option Nat := none
  /-- Ticks until the lease lapses. -/
  ticks : Nat := 0
  /-- For each node, the generation that it believes it holds; 0 for none. -/
  tokens : List Nat
  paused : List Bool
  inFlight : List Message := []
  pointer : Guarded := {}
  log : Guarded := {}
  deriving DecidableEq, Hashable, Repr

inductive Step
  | grant (node : Nat)
  | raise (node : Nat) (path : Path)
  | renew (node : Nat)
  /-- One tick of the service's clock. The holder is not told when its lease lapses. -/
  | expire
  | release (node : Nat)
  | commit (node : Nat) (path : Path)
  | pause (node : Nat)
  | resume (node : Nat)
  /-- A commit that is delayed in the network, until `deliver`. -/
  | send (node : Nat) (path : Path)
  | deliver (index : Nat)
  /-- The node restarts, running, and has forgotten its lease. -/
  | crash (node : Nat)
  deriving Repr

def leaseTicks : Nat := 2

def start (nodes : Nat) : State := { tokens := .replicate nodes 0, paused := .replicate nodes false }

def State.token (s : State) (node : Nat) : Nat := s.tokens[node]?.getD 0

/-- A node that does not exist never runs. -/
def State.running (s : State) (node : Nat) : Bool := s.paused[node]? == some false

/-- Whether the node runs and believes, rightly or not, that it holds a lease. -/
def State.believes (s : State) (node : Nat) : Bool := s.running node && s.token node != 0

def State.guarded (s : State) : Path → Guarded
  | .pointer => s.pointer
  | .log => s.log

def State.update (s : State) (path : Path) (guarded : Guarded) : State :=
  match path with
  | .pointer => { s with pointer := guarded }
  | .log => { s with log := guarded }

/-- A pointer keeps its value and the one before it; a log keeps everything. -/
def Path.retain : Path → List Nat → List Nat
  | .pointer, writes => writes.take 2
  | .log, writes => writes

def Guarded.raise (g : Guarded) (token : Nat) : Guarded := { g with fence := max g.fence token }

def Guarded.commit (g : Guarded) (path : Path) (token : Nat) : Guarded :=
  if token < g.fence then g else { g.raise token with writes := path.retain (token :: g.writes) }

def State.commit (s : State) (path : Path) (token : Nat) : State :=
  s.update path ((s.guarded path).commit path token)

def State.forget (s : State) (node : Nat) : State := { s with tokens := s.tokens.set node 0 }

def State.lapse (s : State) : State := { s with holder := none, ticks := 0 }

/-- Total: a step that cannot happen leaves the state as it is. -/
def step (s : State) : Step → State
  | .grant node =>
    if s.holder.isNone && s.running node then
      { s with generation := s.generation + 1, holder := some node, ticks := leaseTicks
               tokens := s.tokens.set node (s.generation + 1) }
    else s
  | .raise node path =>
    if s.believes node then s.update path ((s.guarded path).raise (s.token node)) else s
  | .renew node =>
    if s.believes node && s.holder == some node then { s with ticks := leaseTicks } else s
  | .expire => if s.ticks ≤ 1 then s.lapse else { s with ticks := s.ticks - 1 }
  | .release node =>
    if s.believes node then (if s.holder == some node then s.lapse else s).forget node else s
  | .commit node path => if s.believes node then s.commit path (s.token node) else s
  | .pause node => { s with paused := s.paused.set node true }
  | .resume node => { s with paused := s.paused.set node false }
  | .send node path =>
    if s.believes node then { s with inFlight := s.inFlight ++ [⟨path, s.token node⟩] } else s
  | .deliver index =>
    match s.inFlight[index]? with
    | some message => { s with inFlight := s.inFlight.eraseIdx index }.commit message.path message.token
    | none => s
  | .crash node => { s.forget node with paused := s.paused.set node false }

/-- No write follows one of a later generation, and none is above the fence. -/
def Guarded.Ordered (g : Guarded) : Prop := (g.fence :: g.writes).Pairwise (· ≥ ·)

def PointerOrdered (s : State) : Prop := s.pointer.Ordered

def LogOrdered (s : State) : Prop := s.log.Ordered

/-- No two nodes believe that they hold the same generation. -/
def TokensDistinct (s : State) : Prop :=
  ∀ a < s.tokens.length, ∀ b < s.tokens.length, s.token a ≠ 0 → s.token a = s.token b → a = b

/-- No fence is above the latest generation, so its holder is never locked out. -/
def FencesIssued (s : State) : Prop := s.pointer.fence ≤ s.generation ∧ s.log.fence ≤ s.generation

instance (g : Guarded) : Decidable g.Ordered := inferInstanceAs (Decidable (List.Pairwise ..))

end Lease
