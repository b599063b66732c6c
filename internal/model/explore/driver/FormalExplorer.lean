import Std.Data.HashSet.Basic

/-!
Breadth-first search over a model's states. `formal explore` compiles this with a `main` that names
the model, and reads the lines that it prints.

States are remembered by a key, which is the whole state unless the model gives one. Keys are told apart by
`DecidableEq`, which cannot call two different ones equal. A hash only says where to look, so a collision costs time and hides nothing.
-/

namespace FormalExplorer

structure Model (State Step Key : Type) where
  initial : State
  enabled : State → List Step
  step : State → Step → State
  key : State → Key
  invariants : List (State → Bool)
  stepInvariants : List (State → Step → State → Bool)

/-- A key with its hash, which the table needs again whenever it grows. -/
structure Hashed (State : Type) where
  state : State
  digest : UInt64

instance {State} : Hashable (Hashed State) := ⟨(·.digest)⟩

instance {State} [DecidableEq State] : BEq (Hashed State) :=
  ⟨fun a b => a.digest == b.digest && decide (a.state = b.state)⟩

/-- How a model's states are hashed: by their text, slowly, unless they are `Hashable`. -/
class Digest (State : Type) where
  digest : State → UInt64

instance (priority := low) {State} [Repr State] : Digest State := ⟨fun s => hash (reprStr s)⟩

instance {State} [Hashable State] : Digest State := ⟨hash⟩

/-- Prints a record. The tag sets it apart from whatever the model prints. -/
def emit (kind : String) (numbers : List Nat) (text : String := "") : IO Unit := do
  let out ← IO.getStdout
  out.putStr s!"\nformal-explorer {kind} {text.utf8ByteSize} {numbers}\n{text}\n"
  out.flush

def describe {α} [Repr α] (value : α) : String := (repr value).pretty (width := 1000000)

section

variable {State Step Key : Type} [DecidableEq Key] [Digest Key] [Repr State] [Repr Step]

/-- Prints the steps to the state at `index`, and then `last`, if that step breaks an invariant.
Only parents were kept, so each step is found again. -/
def emitTrace (model : Model State Step Key) (states : Array State) (parents : Array Nat)
    (index : Nat) (last : Option Step) : IO Unit := do
  let mut path : List State := []
  let mut index := index
  while index != 0 do
    path := states.getD index model.initial :: path
    index := parents.getD index 0
  let mut state := model.initial
  for next in path do
    let some step := (model.enabled state).find? (fun step => model.key (model.step state step) = model.key next)
      | throw (.userError "the step function gave two results for one state and step")
    emit "step" [] (describe step)
    state := next
  if let some step := last then
    emit "step" [] (describe step)
    for invariant in model.stepInvariants, position in [:model.stepInvariants.length] do
      unless invariant state step (model.step state step) do emit "broken" [model.invariants.length + position]
    state := model.step state step
  emit "state" [] (describe state)
  for invariant in model.invariants, position in [:model.invariants.length] do
    unless invariant state do emit "broken" [position]

/-- Searches until a state breaks an invariant, none is left, or one more would pass a limit. -/
@[specialize] def search (model : Model State Step Key) (maxDepth maxStates : Nat) : IO Unit := do
  let hashed (key : Key) : Hashed Key := ⟨key, Digest.digest key⟩
  let holds (state : State) := model.invariants.all (· state)
  let mut seen : Std.HashSet (Hashed Key) := {hashed (model.key model.initial)}
  -- In the order of discovery, which makes this the queue too.
  let mut states := #[model.initial]
  let mut parents := #[0]
  let mut ending := if holds model.initial then none else some "violated"
  -- A step that breaks an invariant, with the index of the state that it starts from.
  let mut badStep : Option (Nat × Step) := none
  let mut index := 0
  let mut transitions := 0
  -- The depth of the state at `index`, where the next level starts, and the depth of the last state.
  let mut depth := 0
  let mut nextLevel := 1
  let mut deepest := 0
  while ending.isNone do
    let some state := states[index]? | break
    if index == nextLevel then
      depth := depth + 1
      nextLevel := states.size
    if index % 4096 == 0 then emit "progress" [states.size, transitions, deepest, index]
    let key := model.key state
    for step in model.enabled state do
      transitions := transitions + 1
      let next := model.step state step
      unless model.stepInvariants.all (· state step next) do
        ending := some "violated"
        badStep := some (index, step)
        break
      let nextKey := model.key next
      -- A step that cannot happen usually returns its argument, and saves a hash.
      if (unsafe ptrEq nextKey key) || decide (nextKey = key) then continue
      let entry := hashed nextKey
      if seen.contains entry then continue
      if depth == maxDepth || states.size == maxStates then
        ending := some (if depth == maxDepth then "max_depth" else "max_states")
        break
      seen := seen.insert entry
      states := states.push next
      parents := parents.push index
      deepest := depth + 1
      unless holds next do
        ending := some "violated"
        break
    index := index + 1
  if ending == some "violated" then
    emitTrace model states parents ((badStep.map (·.1)).getD (states.size - 1)) (badStep.map (·.2))
  emit "end" [states.size, transitions, deepest, index] (ending.getD "exhausted")
  -- Freeing millions of states one by one would take seconds.
  if seen.size == states.size then IO.Process.exit 0
  throw (.userError "the table of states lost one")

/-- The arguments are the greatest depth and the most states. -/
@[inline] def run (model : Model State Step Key) (arguments : List String) : IO Unit := do
  let some [maxDepth, maxStates] := arguments.mapM String.toNat?
    | throw (.userError "usage: explorer MAX_DEPTH MAX_STATES")
  search model maxDepth maxStates

end

end FormalExplorer
