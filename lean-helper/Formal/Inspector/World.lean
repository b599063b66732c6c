import Std.Data.HashMap.AdditionalOperations
import Formal.Compat
import Formal.Wire
/-!
The modules under audit, each read on its own. Lean's `import` would merge same-named
constants and show one copy; here every declaration of every module is a node of its own.
-/
namespace Formal.Inspector
open Lean

structure Module where
  name : Name
  path : String
  data : ModuleData
  toolchain : Bool
  /-- Whether the kernel checks its declarations again. -/
  replay : Bool
  /-- Its declarations are the nodes from this one on. -/
  firstNode : Nat := 0
  /-- A bit for each module that it imports, directly or not, and for itself. -/
  sees : ByteArray := .empty
  deriving Inhabited

structure World where
  modules : Array Module := #[]
  moduleIds : Std.HashMap Name Nat := {}
  infos : Array ConstantInfo := #[]
  moduleOf : Array Nat := #[]
  /-- The first node of each name. -/
  index : Std.HashMap Name Nat := {}
  /-- All nodes of a name that has several, by the first. -/
  copies : Std.HashMap Nat (Array Nat) := {}
  /-- The first declaration of each name. -/
  constants : Thunk (Std.HashMap Name ConstantInfo) := .pure {}
  deriving Inhabited

@[inline] def Module.canSee (module : Module) (other : Nat) : Bool :=
  other / 8 < module.sees.size && module.sees[other / 8]! &&& (1 <<< (other % 8).toUInt8) != 0

def Module.nodes (module : Module) : Array Nat := Array.range' module.firstNode module.data.constants.size

/-- Computed when first needed, and never freed: threads then share it without counting references. -/
unsafe def persistentThunk {α} (compute : Unit → α) : Thunk α := .mk fun _ => unsafeBaseIO (Runtime.markPersistent (compute ()))

namespace World

/-- Adds a module, after all that it imports. -/
private def add (world : World) (module : Module) : IO World := do
  let ⟨modules, moduleIds, infos, moduleOf, index, copies, constants⟩ := world
  let { name, data, .. } := module
  unless data.constNames.size == data.constants.size do throw (.userError s!"the compiled file of {name} is malformed")
  let id := modules.size
  let mut sees := (ByteArray.mk (.replicate (id / 8) 0)).push (1 <<< (id % 8).toUInt8)
  for imported in data.imports do
    let some other := moduleIds[imported.module]? | throw (.userError s!"{name} imports {imported.module}, which is not selected")
    let theirs := modules[other]!.sees
    for i in [:theirs.size] do sees := sees.set! i (sees[i]! ||| theirs[i]!)
  let firstNode := infos.size
  let mut (moduleOf, index, copies) := (moduleOf, index, copies)
  for constant in data.constNames do
    let node := moduleOf.size
    moduleOf := moduleOf.push id
    let (first?, grown) := index.getThenInsertIfNew? constant node
    index := grown
    if let some first := first? then copies := copies.insert first ((copies.getD first #[first]).push node)
  return ⟨modules.push { module with firstNode, sees }, moduleIds.insert name id,
    infos ++ data.constants, moduleOf, index, copies, constants⟩

/-- The world of exactly these modules, each after its imports. It grows from `last` if that holds no others. -/
unsafe def of (modules : Array Module) (last : World) : IO World := do
  let wanted := Std.HashMap.ofArray (modules.map fun module => (module.name, module))
  let kept := last.modules.mapM fun old => wanted[old.name]?.bind fun new =>
    if new.path == old.path then some { new with firstNode := old.firstNode, sees := old.sees } else none
  let added := if kept.isSome then modules.filter (!last.moduleIds.contains ·.name) else modules
  -- With room for the package's own, which come later.
  let size := modules.foldl (· + ·.data.constNames.size) 0 * 5 / 4
  let start : World := match kept.filter (!·.isEmpty) with
    | some modules => { last with modules }
    | none => { index := .emptyWithCapacity size }
  let earlier := start.constants
  let world ← added.foldlM add start
  Runtime.markPersistent { world with constants := persistentThunk fun _ => Id.run do
    let mut constants := if earlier.get.isEmpty then .emptyWithCapacity size else earlier.get
    for module in added do
      for name in module.data.constNames, info in module.data.constants do constants := constants.insertIfNew name info
    return constants }

@[inline] def info (world : World) (node : Nat) : ConstantInfo := world.infos[node]!
@[inline] def home (world : World) (node : Nat) : Module := world.modules[world.moduleOf[node]!]!

def module (world : World) (name : Name) : IO Module :=
  match world.moduleIds[name]? with
  | some id => pure world.modules[id]!
  | none => throw (.userError s!"module {name} is not selected")

/-- Appends every declaration of `name` that `module` can see. -/
@[inline] def resolveInto (world : World) (module : Module) (name : Name) (found : Array Nat) : Array Nat :=
  match world.index[name]? with
  | none => found
  | some first =>
    let keep found node := if module.canSee world.moduleOf[node]! then found.push node else found
    match world.copies[first]? with
    | none => keep found first
    | some all => all.foldl keep found

def resolve (world : World) (module : Module) (name : Name) : Array Nat := world.resolveInto module name #[]

/-- The declaration of exactly this name in the module itself. -/
def declared? (world : World) (module : Module) (name : Name) : Option Nat :=
  (world.resolve module name).back?.filter (· ≥ module.firstNode)

/-- The module's own declaration, public or private, that its author calls `name`. -/
def find? (world : World) (module : Module) (name : Name) : Option Nat :=
  world.declared? module name <|> world.declared? module (mkPrivateNameCore module.name name)

/-- Whether the kernel could take either declaration for the other. -/
def interchangeable : ConstantInfo → ConstantInfo → Bool
  | .defnInfo a, .defnInfo b => a == b
  | a, b =>
    let isStatement (c : ConstantInfo) := c matches .thmInfo _ | .axiomInfo _
    isStatement a && isStatement b && a.isUnsafe == b.isUnsafe && a.levelParams == b.levelParams && a.type == b.type

end World

/-- The inductive types that were declared together with the one that `info` belongs to. -/
def World.family (world : World) (node : Nat) : List Name :=
  match world.info node with
  | .inductInfo type => type.all
  | .recInfo recursor => recursor.all
  | .ctorInfo constructor =>
    match (world.declared? (world.home node) constructor.induct).map world.info with
    | some (.inductInfo type) => type.all
    | _ => []
  | _ => []

/-- Unsafe code, and the compiler's `partial` definitions: the kernel lets no proof use either. -/
def provesNothing (info : ConstantInfo) : Bool := info.isUnsafe || info.isPartial

end Formal.Inspector
