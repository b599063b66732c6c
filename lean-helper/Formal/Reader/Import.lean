import Lean.Meta.CoeAttr
import Lean.Meta.UnificationHint
import Lean.PrettyPrinter.Delaborator.Basic
import Lean.Elab.Tactic.Basic
import Lean.Compiler.InitAttr
import Formal.Loader
import Formal.Reader.OwnCode
/-!
One import serves the rows of many modules. The extensions that decide how text reads are left
empty by it, and are filled for each module from that module's own imports, so that no module's
notation or instances reach another's rows.

The import is finished up to twice. The guarded environment runs none of the package's code;
the full one is made only when a text needs them.
-/
namespace Formal.Reader
open Lean Elab Meta PrettyPrinter Delaborator

/-- Extensions that each module's view fills, and whose entries are only data. -/
private def dataViews : List Name :=
  [defaultInstanceExtension.name, aliasExtension.name, instanceExtension.ext.name, unificationHintExtension.ext.name, reducibilityExtraExt.ext.name]

/-- Those whose entries are notation: code that parses, expands, elaborates or prints. -/
def notationViews : List Name := [Parser.parserExtension.ext.name, macroAttribute.ext.ext.name, Term.termElabAttribute.ext.ext.name,
  delabAttribute.ext.ext.name, appUnexpanderAttribute.ext.ext.name, coeExt.ext.name]

/-- Extensions that only describe declarations, with the subject of an entry. The package's count where its module declares that. -/
private unsafe def descriptions : List (Name × (EnvExtensionEntry → Name)) :=
  [(classExtension.name, unsafeCast ClassEntry.name), (Match.Extension.extension.name, unsafeCast Match.Extension.Entry.name)]

structure Importer where
  /-- Modules of the package. Those of its dependencies and the toolchain are foreign. -/
  own : NameSet
  load : IO Environment
  guarded : IO.Ref Bool

/-- Puts a filter before each extension from `start` on. -/
private unsafe def filterExtensions (loader : Loader) (own : NameSet) (guarded : IO.Ref Bool) (start : Nat) : IO Unit := do
  let count := (← persistentEnvExtensionsRef.get).size
  let filteredCount ← IO.mkRef count
  let guardedStates ← IO.mkRef ({} : NameMap EnvExtensionState)
  persistentEnvExtensionsRef.modify <| Array.mapIdx fun index extension =>
    if index < start then extension else { extension with addImportedFn := fun entries => do
      loader.progress
      -- The initializers have run by now, and may have registered more.
      if extension.name == Parser.parserExtension.ext.name then
        filterExtensions loader own guarded (← filteredCount.swap (← persistentEnvExtensionsRef.get).size)
      let perModule := (dataViews ++ notationViews).contains extension.name
      let holdsElaborators := extension.name.toString.endsWith "ElabAttribute"
      let guarded ← guarded.get
      -- These start from Lean's built-in tables, to which the package's initializers may have added.
      if let (false, some state) := (guarded, (← guardedStates.get).find? extension.name) then return state
      let env := (← read).env
      let ownOnlyIf (keeps : Nat → EnvExtensionEntry → Bool) := entries.mapIdx fun id part =>
        if !part.isEmpty && env.header.modules[id]?.any (own.contains ·.module) then part.filter (keeps id) else part
      let entries :=
        if perModule || guarded && loader.isUnneeded extension.name then entries.map fun _ => #[]
        else if let some subject := descriptions.lookup extension.name then ownOnlyIf fun id entry => (env.getModuleIdxFor? (subject entry)).any (·.toNat == id)
        -- Of the package's elaborators, a view takes only those for its own terms.
        else if (!guarded || loader.isData extension.name) && !holdsElaborators then entries
        else ownOnlyIf fun _ _ => false
      let state ← extension.addImportedFn entries
      if perModule || holdsElaborators then guardedStates.modify (·.insert extension.name state)
      return state }

unsafe def Importer.new (loader : Loader) (own : NameSet) (roots : Array Name) (arts : NameMap ImportArtifacts) (preloaded : ImportState) : IO Importer := do
  let guarded ← IO.mkRef true
  filterExtensions loader own guarded 0
  let imports : Array Import := roots.map ({ module := · })
  let state ← imports.foldlM (init := preloaded) fun state root => do
    loader.progress
    return (← (importModulesCore #[root] (arts := arts)).run state).2
  -- Any level but `private` makes the environment a `module`, here one that has `import all` of everything. That slows each name down.
  let level : OLeanLevel := if loader.opensPrivateNames then .server else .private
  let finalize (state : ImportState) (imports : Array Import) (level : OLeanLevel) : IO Environment := do
    let state := if ← guarded.get then withoutCodeOf own state else state
    withImporting (finalizeImport state imports {} (leakEnv := true) (loadExts := true) (level := level))
  let load : IO Environment := do
    try finalize state imports level
    catch clash =>
      -- A `module` may reuse a name that a private import hides from it. Then only what it sees can be imported.
      let [root] := roots.toList | throw clash
      enableInitializersExecution
      let imports : Array Import := #[{ module := root, importAll := true }]
      try finalize (← (importModulesCore imports (globalLevel := .exported) (arts := arts)).run).2 imports .exported
      catch _ => throw clash
  return { own, load, guarded }

private def registerPrefixes (env : Environment) : Name → Environment
  | .str parent _ => if parent.isAnonymous || env.isNamespace parent then env else registerPrefixes (env.registerNamespace parent) parent
  | _ => env

unsafe def Importer.finish (importer : Importer) (guarded : Bool) : IO Environment := do
  importer.guarded.set guarded
  -- Lean runs no initializer of a module that it believes it has initialized.
  interpretedModInits.modify fun done => importer.own.foldl (if guarded then (·.insert ·) else (·.erase ·)) done
  enableInitializersExecution
  let env ← importer.load
  return (env.header.moduleNames.zip env.header.moduleData).foldl (init := env) fun env (module, data) =>
    if importer.own.contains module then data.constNames.foldl (fun env name => registerPrefixes env (privateToUserName name)) env else env

end Formal.Reader
