import Formal.Reader.Import
import Formal.Wire
/-! The notation and instances of one module, built over a shared import. -/
namespace Formal.Reader
open Lean Elab Meta

structure View where
  /-- With all that the module and its imports give. -/
  env : Environment
  /-- With only what the foreign imports give. -/
  imported : Environment
  /-- `env` with ever more of the package's coercions, default instances and unification hints, the last with all. -/
  attempts : Array Environment
  /-- Whether the package declares this constant. -/
  declares : Name → Bool
  ownInstances : NameSet
  /-- The package's notations, where they are loaded. -/
  ownParsers : Array (ScopedEnvExtension.Entry Parser.ParserExtension.Entry)
  /-- By module: whether it is this one, or among its imports. -/
  sees : Array Bool

/-- Whether the constant is from a module that is only imported for other rows. -/
def View.isOutOfSight (view : View) (name : Name) : Bool := (view.env.getModuleIdxFor? name).any (!view.sees[·.toNat]!)

def View.isWritten (view : View) (name : Name) : Bool :=
  (view.env.getModuleIdxFor? name).any fun id => Compat.isWritten view.env.header.moduleData[id.toNat]! name

/-- Builds views. Modules mostly import the same things in the same order, so each list of imports extends a remembered prefix. -/
structure Viewer where
  base : Environment
  guarded : Bool
  moduleIds : Std.HashMap Name Nat
  own : Array Bool
  imports : Array (Array Nat)
  extensions : Array (ScopedEnvExtension EnvExtensionEntry EnvExtensionEntry EnvExtensionState)
  /-- Evaluated entries, by extension and module. -/
  entries : IO.Ref (Std.HashMap (Name × Nat) (Array (ScopedEnvExtension.Entry EnvExtensionEntry)))
  /-- By the number of a prefix and the next modules: the longer prefix's number and environment. -/
  prefixes : IO.Ref (Std.HashMap (Nat × Array Nat) (Nat × Environment))
  views : IO.Ref (Std.HashMap Name View)

def Viewer.new (base : Environment) (own : NameSet) (guarded : Bool) : IO Viewer :=
  let moduleIds : Std.HashMap Name Nat := .ofArray (base.header.modules.mapIdx fun id module => (module.module, id))
  return { base, guarded, moduleIds, own := base.header.modules.map (own.contains ·.module)
           imports := base.header.moduleData.map (·.imports.map (moduleIds[·.module]!))
           extensions := (← scopedEnvExtensionsRef.get).filter ((dataViews ++ codeViews).contains ·.ext.name)
           entries := ← IO.mkRef {}, prefixes := ← IO.mkRef {}, views := ← IO.mkRef {} }

def entryValue {α} : ScopedEnvExtension.Entry α → α
  | .global value | .scoped _ value => value

def addEntries {α β σ} (extension : ScopedEnvExtension α β σ) (env : Environment) (entries : Array (ScopedEnvExtension.Entry β)) : Environment :=
  extension.ext.modifyState env (entries.foldl (ScopedEnvExtension.addEntryFn extension.descr))

namespace Viewer

def isOwn (viewer : Viewer) (id : Nat) : Bool := viewer.own[id]!

def declares (viewer : Viewer) (name : Name) : Bool := (viewer.base.getModuleIdxFor? name).any (viewer.isOwn ·.toNat)

/-- Adds the entries of some modules to `env`. -/
private unsafe def extend (viewer : Viewer) (env : Environment) (ids : Array Nat) : IO Environment := do
  let mut env := env
  for extension in viewer.extensions do
    let name := extension.ext.name
    let skipsOwn := viewer.guarded && codeViews.contains name
    let stored := (extension.ext.toEnvExtension.getState viewer.base).importedEntries
    let mut stack := extension.ext.getState env
    for id in ids do
      if stored[id]!.isEmpty || skipsOwn && viewer.isOwn id then continue
      if let some entries := (← viewer.entries.get)[(name, id)]? then
        stack := entries.foldl (ScopedEnvExtension.addEntryFn extension.descr) stack
        continue
      let mut entries := #[]
      for entry in stored[id]! do
        let top :: _ := stack.stateStack | throw (.userError s!"{name} has no state")
        let value ← extension.descr.ofOLeanEntry top.state (entryValue entry) { env := viewer.base, opts := {} }
        let entry := match entry with | .global _ => .global value | .scoped scope _ => .scoped scope value
        (stack, entries) := (ScopedEnvExtension.addEntryFn extension.descr stack entry, entries.push entry)
      viewer.entries.modify (·.insert (name, id) entries)
    env := extension.ext.setState env stack
  let plain {α σ} (extension : SimplePersistentEnvExtension α σ) [Inhabited σ] (env : Environment) :=
    (ids.flatMap fun (id : Nat) => extension.getModuleEntries viewer.base id).foldl extension.addEntry env
  return env |> plain defaultInstanceExtension |> plain aliasExtension |> plain classExtension

/-- A remembered state has to be copied before it can grow, so only every so many modules are. -/
private def stride := 64

private unsafe def extendAll (viewer : Viewer) (start : Nat × Environment) (ids : Array Nat) : IO (Nat × Environment) :=
  (chunksOf stride ids).foldlM (init := start) fun (number, env) chunk => do
    if let some known := (← viewer.prefixes.get)[(number, chunk)]? then return known
    let env ← viewer.extend env chunk
    viewer.prefixes.modifyGet fun prefixes => let longer := (prefixes.size + 1, env); (longer, prefixes.insert (number, chunk) longer)

/-- Appends a module and its imports, in the order in which Lean loads them, unless they are seen. -/
private partial def importOrder (viewer : Viewer) (state : Array Bool × Array Nat) (id : Nat) : Array Bool × Array Nat :=
  if state.1[id]! then state else
  let (seen, order) := state
  let (seen, order) := viewer.imports[id]!.foldl viewer.importOrder (seen.set! id true, order)
  (seen, order.push id)

/-- Where the package gives imported syntax another meaning, the imported meaning is tried first. -/
private def importedFirst {γ} (viewer : Viewer) (table : KeyedDeclsAttribute γ) (imported env : Environment) (own : Array Nat) : Environment :=
  let keys := own.flatMap fun (id : Nat) => (table.ext.ext.getModuleEntries viewer.base id).map (entryValue · |>.key)
  keys.foldl (init := env) fun env key =>
    if viewer.declares key then env else
    let theirs := table.getEntries imported key
    -- A macro would run before any elaborator, so it cannot be put last.
    let ours := if (Term.termElabAttribute.getEntries imported key).isEmpty
      then (table.getEntries env key).filter (viewer.declares ·.declName) else []
    table.ext.modifyState env fun state => { state with table := state.table.insert key (theirs ++ ours) }

private def isCoercion (entry : InstanceEntry) : Bool :=
  entry.keys[0]?.any fun
    | DiscrTree.Key.const (.str .anonymous name) _ => name.startsWith "Coe"
    | _ => false

/-- Coercions, default instances and hints leave no mark in the term, so a text is first read without the package's. -/
private def attemptsOf (viewer : Viewer) (imported env : Environment) (own : Array Nat) (instances : Array InstanceEntry) : Array Environment := Id.run do
  let coercions := instances.filterMap fun entry => if isCoercion entry then entry.globalName? else none
  let defaults := own.flatMap fun (id : Nat) => defaultInstanceExtension.getModuleEntries viewer.base id
  let hinted := own.any fun (id : Nat) => !(unificationHintExtension.ext.getModuleEntries viewer.base id).isEmpty
  if coercions.isEmpty && defaults.isEmpty && !hinted then return #[env]
  let keeping (keep : Name → Bool) :=
    let env := instanceExtension.modifyState env ((coercions.filter (!keep ·)).foldl Instances.eraseCore)
    let env := defaultInstanceExtension.setState env (defaultInstanceExtension.getState imported)
    (defaults.filter (keep ·.instanceName)).foldl defaultInstanceExtension.addEntry env
  let aboutOwnTypes (name : Name) := (env.find? name).any (·.type.getUsedConstants.any viewer.declares)
  let none := unificationHintExtension.ext.setState (keeping fun _ => false) (unificationHintExtension.ext.getState imported)
  let all := (coercions ++ defaults.map (·.instanceName)).all aboutOwnTypes
  return if all then #[none, env] else #[none, keeping aboutOwnTypes, env]

/-- Appends a module, and those whose private names `import all` gives it. -/
private partial def confidants (viewer : Viewer) (found : Array Nat) (id : Nat) : Array Nat :=
  if found.contains id then found else
  (viewer.base.header.moduleData[id]!.imports.filter (·.importAll) |>.map (viewer.moduleIds[·.module]!)).foldl viewer.confidants (found.push id)

/-- Appends a module, and those that it imports publicly. -/
private partial def exported (viewer : Viewer) (found : Std.HashSet Nat) (id : Nat) : Std.HashSet Nat :=
  if found.contains id then found else
  (viewer.base.header.moduleData[id]!.imports.filter (·.isExported) |>.map (viewer.moduleIds[·.module]!)).foldl viewer.exported (found.insert id)

/-- The package's instances that the module system keeps from a module: private ones, and those behind a private import. -/
private def unseenInstances (viewer : Viewer) (confidants own : Array Nat) : Array Name :=
  let visible := (confidants.flatMap (viewer.imports[·]!)).foldl viewer.exported {}
  (own.filter (!confidants.contains ·)).flatMap fun (id : Nat) =>
    let names := (instanceExtension.ext.getModuleEntries viewer.base id).filterMap (entryValue · |>.globalName?)
    if visible.contains id then names.filter isPrivateName else names

unsafe def view (viewer : Viewer) (prepare : Environment → Environment) (module : Name) : IO View := do
  if let some view := (← viewer.views.get)[module]? then return view
  let some id := viewer.moduleIds[module]? | throw (.userError s!"module {module} is not imported")
  let (sees, order) := viewer.importOrder (.replicate viewer.own.size false, #[]) id
  let (own, foreign) := order.partition viewer.isOwn
  let start@(_, imported) ← viewer.extendAll (0, viewer.base) foreign
  let mut env := (← viewer.extendAll start own).2
  unless viewer.guarded do
    env := viewer.importedFirst macroAttribute imported (viewer.importedFirst Term.termElabAttribute imported env own) own
  let confidants := viewer.confidants #[] id
  if viewer.base.header.moduleData[id]!.isModule then
    let unseen := viewer.unseenInstances confidants own
    env := instanceExtension.modifyState env (unseen.foldl Instances.eraseCore)
  env := prepare ((Compat.withPrivateAccess env confidants).setMainModule module)
  let instances := own.flatMap fun (id : Nat) => (instanceExtension.ext.getModuleEntries viewer.base id).map entryValue
  let entries ← viewer.entries.get
  let view ← Runtime.markPersistent {
    env, imported, sees, declares := viewer.declares, attempts := viewer.attemptsOf imported env own instances
    ownInstances := instances.foldl (fun names entry => entry.globalName?.elim names names.insert) {}
    ownParsers := unsafeCast (own.flatMap fun id => entries.getD (Parser.parserExtension.ext.name, id) #[]) : View }
  viewer.views.modify (·.insert module view)
  return view

end Viewer
end Formal.Reader
