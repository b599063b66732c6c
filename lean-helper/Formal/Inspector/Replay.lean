import Formal.Inspector.Edges
/-!
Asks the kernel about declarations again.

Each declaration is checked on its own against one environment that holds everything, so the checks
run in parallel. That is as good as adding them in order because the walk has shown that each
reaches only what its module imports, that nothing is circular, and that no two different
declarations of one name are in reach.
-/
namespace Formal.Inspector
open Lean

structure Kernel where
  shared : Kernel.Environment
  /-- The nodes of each name whose copy depends on who asks. -/
  contested : Array (Array Nat)

def Kernel.of (world : World) (empty : Kernel.Environment) : Kernel := Id.run do
  let contested := world.copies.valuesArray.filter (·.any fun node => !(world.home node).toolchain)
  let mut fixed := world.constants.get
  for copies in contested do fixed := fixed.erase (world.info copies[0]!).name
  -- An inductive type is checked without itself, and only the persistent map is cheap to erase from.
  let mut erasable : PersistentHashMap Name ConstantInfo := {}
  for module in world.modules do
    if module.replay then
      for name in module.data.constNames, info in module.data.constants do
        if info matches .inductInfo _ | .ctorInfo _ | .recInfo _ then
          if let some first := fixed[name]? then
            fixed := fixed.erase name
            erasable := erasable.insert name first
  return { shared := Compat.withConstants empty { stage₁ := false, map₁ := fixed, map₂ := erasable }, contested }

/-- The environment as `module` sees it. -/
def Kernel.envOf (kernel : Kernel) (world : World) (module : Module) : Kernel.Environment :=
  Compat.withConstants kernel.shared <| kernel.contested.foldl (init := kernel.shared.constants) fun constants copies =>
    match copies.findRev? (module.canSee world.moduleOf[·]!) with
    | some node => constants.insert (world.info node).name (world.info node)
    | none => constants

private def submit (env : Kernel.Environment) (decl : Declaration) : ExceptT String IO Kernel.Environment :=
  match Compat.addDecl env decl with
  | .ok env => pure env
  | .error reason => do throw ((← (reason.toMessageData {}).toString).replace s!".{Compat.freshSuffix}" "")

def sameGenerated : ConstantInfo → ConstantInfo → Bool
  | .ctorInfo a, .ctorInfo b => a == b
  | .recInfo a, .recInfo b => a == b
  | .inductInfo a, .inductInfo b =>
    let shape (v : InductiveVal) := (v.numParams, v.numIndices, v.all, v.ctors, v.numNested, v.isRec, v.isUnsafe, v.isReflexive)
    a.toConstantVal == b.toConstantVal && shape a == shape b
  | _, _ => false

/-- Declares the family of `nodes` afresh; each of them must be exactly what the kernel generates. -/
private def replayFamily (world : World) (env : Kernel.Environment) (nodes : Array Nat) : ExceptT String IO Unit := do
  let module := world.home nodes[0]!
  let own (name : Name) : ExceptT String IO ConstantInfo := match world.declared? module name with
    | some node => pure (world.info node)
    | none => throw s!"`{name}` is not declared with the rest of its inductive type"
  let types ← (world.family nodes[0]!).mapM fun name => do
    let .inductInfo type ← own name | throw s!"`{name}` is not an inductive type"
    pure type
  let first :: _ := types | throw "it belongs to no inductive type"
  let declared ← types.mapM fun type => do
    let ctors ← type.ctors.mapM fun name => return { name, type := (← own name).type : Constructor }
    return { name := type.name, type := type.type, ctors : InductiveType }
  let generated := types.flatMap (fun type => type.name :: mkRecName type.name :: type.ctors) ++
    (List.range first.numNested).map fun i => (mkRecName first.name).appendIndexAfter (i + 1)
  let without := Compat.withConstants env { env.constants with map₂ := generated.foldl (·.erase ·) env.constants.map₂ }
  let replayed ← submit without (.inductDecl first.levelParams first.numParams declared false)
  for info in nodes.map world.info do
    unless (without.find? info.name).isNone && (replayed.find? info.name).any (sameGenerated info) do
      throw s!"`{info.name}` is not what the kernel generates for this inductive type"

/-- Replays one declaration, or the members of one inductive family. Returns the reason for a refusal. -/
def replay (world : World) (env : Kernel.Environment) (nodes : Array Nat) : IO (Option String) := do
  let info := world.info nodes[0]!
  let check : ExceptT String IO Unit := do
    -- Whatever uses these is refused in its turn.
    if nodes.all (provesNothing <| world.info ·) then return
    if info matches .quotInfo _ then
      unless (world.home nodes[0]!).toolchain do throw "only Lean's own library declares quotients"
    else if let some decl := Compat.asFreshDeclaration info then discard (submit env decl)
    else replayFamily world env nodes
  match ← check.run with
  | .ok _ => return none
  | .error reason => return some reason

end Formal.Inspector
