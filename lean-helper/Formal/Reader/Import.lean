import Lean.Meta.CoeAttr
import Lean.Meta.UnificationHint
import Lean.PrettyPrinter.Delaborator.Basic
import Lean.Elab.Tactic.Basic
import Formal.Compat
/-!
One import serves the rows of many modules. The extensions that decide how text reads are left
empty by it, and are filled for each module from that module's own imports, so that no module's
notation or instances reach another's rows.

The import is finished up to twice. The guarded environment runs none of the package's initializers,
macros, elaborators or printers; the full one is made only when a text needs them.
-/
namespace Formal.Reader
open Lean Elab Meta PrettyPrinter Delaborator

/-- Per-module extensions that have no scopes. -/
def plainViews : List Name := [defaultInstanceExtension.name, aliasExtension.name, classExtension.name]

/-- Per-module extensions that hold only data, so that the package's entries are safe to load. -/
def dataViews : List Name := [instanceExtension.ext.name, unificationHintExtension.ext.name, reducibilityExtraExt.ext.name]

def codeViews : List Name := [Parser.parserExtension.ext.name, macroAttribute.ext.ext.name, Term.termElabAttribute.ext.ext.name,
  delabAttribute.ext.ext.name, appUnexpanderAttribute.ext.ext.name, coeExt.ext.name]

structure Importer where
  /-- Modules of the package. Those of its dependencies and the toolchain are foreign. -/
  own : NameSet
  roots : Array Import
  state : ImportState
  guarded : IO.Ref Bool

/-- Puts a filter before each extension from `start` on. -/
private partial def filterExtensions (own : NameSet) (guarded : IO.Ref Bool) (start : Nat) : IO Unit := do
  let count := (← persistentEnvExtensionsRef.get).size
  let filteredCount ← IO.mkRef count
  persistentEnvExtensionsRef.modify <| Array.mapIdx fun index extension =>
    if index < start then extension else { extension with addImportedFn := fun entries => do
      -- The initializers have run by now, and may have registered more.
      if extension.name == Parser.parserExtension.ext.name then
        filterExtensions own guarded (← filteredCount.swap (← persistentEnvExtensionsRef.get).size)
      let short := Compat.shortName extension.name
      let perModule := (plainViews ++ dataViews ++ codeViews).contains extension.name
      let guarded ← guarded.get
      let modules := (← read).env.header.modules
      let entries :=
        if perModule || guarded && Compat.tacticExtensions.contains short then entries.map fun _ => #[]
        else if !guarded || Compat.dataExtensions.contains short then entries
        else entries.mapIdx fun id part => if !part.isEmpty && own.contains modules[id]!.module then #[] else part
      extension.addImportedFn entries }

def Importer.new (own : NameSet) (roots : Array Import) (artifacts : NameMap ImportArtifacts) (preloaded : ImportState) : IO Importer := do
  let guarded ← IO.mkRef true
  filterExtensions own guarded 0
  let (_, state) ← (importModulesCore roots (arts := artifacts)).run preloaded
  return { own, roots, state, guarded }

unsafe def Importer.finish (importer : Importer) (guarded : Bool) : IO Environment := do
  importer.guarded.set guarded
  -- Lean runs no initializer of a module that it believes it has initialized.
  interpretedModInits.modify fun done => importer.own.foldl (if guarded then (·.insert ·) else (·.erase ·)) done
  enableInitializersExecution
  withImporting (finalizeImport importer.state importer.roots {} (leakEnv := true) (loadExts := true))

end Formal.Reader
