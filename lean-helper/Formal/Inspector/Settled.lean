import Formal.Inspector.Walk
/-!
Settled footprints, written out for one module so that a later run need neither walk nor replay them.
The client keeps them under a digest of the module, its imports and the extent of replay.
-/
namespace Formal.Inspector.Walk
open Lean

/-- For each set of causes, its members as (module, offset of the cause) and the declarations that have it. -/
private abbrev Settled := Array (Array (Name × Nat) × Array Nat)

def restore (walk : Walk) (module : Module) (json : Json) : IO Unit := do
  -- Which names are contested depends on the other modules, so it is never kept.
  unless walk.inherent.isEmpty do return
  for (causes, offsets) in (← IO.ofExcept (fromJson? json) : Settled) do
    let causes ← causes.mapM fun (home, offset) => return Cause.of (← walk.world.module home).firstNode .axiom + offset
    let id ← walk.causes.modifyGet (·.intern causes.qsort)
    walk.footprints.modify fun footprints => offsets.foldl (fun all offset => all.set! (module.firstNode + offset) (some id)) footprints

/-- The declarations that were settled in `data`, which is what a module once was. -/
def accepted (data : ModuleData) (json : Json) : IO (Std.HashMap Name ConstantInfo) := do
  let offsets := (← IO.ofExcept (fromJson? json) : Settled).flatMap (·.2)
  return .ofArray (offsets.filterMap (data.constants[·]?) |>.map fun info => (info.name, info))

/-- How many of the module's declarations are settled, and what `restore` takes. -/
def settled (walk : Walk) (module : Module) : IO (Nat × Json) := do
  let (footprints, sets) := (← walk.footprints.get, (← walk.causes.get).sets)
  let mut groups : Std.HashMap Nat (Array Nat) := {}
  for node in module.nodes do
    if let some id := footprints[node]! then
      groups := groups.alter id fun group => (group.getD #[]).push (node - module.firstNode)
  let settled : Settled := groups.toArray.filterMap fun (id, offsets) => do
    -- A refusal is found again, for its reason.
    guard (sets[id]!.all fun cause => cause.kind != .rejected && cause.kind != .contested)
    let locate (cause : Cause) := let home := walk.world.home cause.node; (home.name, cause - Cause.of home.firstNode .axiom)
    return (sets[id]!.map locate, offsets)
  return (settled.foldl (· + ·.2.size) 0, toJson settled)

end Formal.Inspector.Walk
