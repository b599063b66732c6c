import Lean.Elab.Term
import Formal.Loader
/-! All that depends on Lean's private fields, the names of its extensions and its file layout. It serves speed alone. -/
namespace Formal.Fast
open Lean

/-- `s` with `change` applied to one field, even where the structure's constructor is private. -/
local elab "map_field% " s:term:max name:ident change:term:max : term => do
  let s ← Elab.Term.elabTerm s none
  let some type := (← Meta.whnf (← Meta.inferType s)).getAppFn.constName? | throwError "not a structure"
  let names := getStructureFields (← getEnv) type
  unless names.contains name.getId do throwError "`{type}` has no field `{name}`"
  let fields ← names.mapIdxM fun i fieldName => do
    let old := mkProj type i s
    let fieldType ← Meta.inferType old
    if fieldName == name.getId then return (← Elab.Term.elabTermEnsuringType change (← mkArrow fieldType fieldType)).beta #[old] else pure old
  Meta.mkAppM (getStructureCtor (← getEnv) type).name fields

private def withConstants (constants : ConstMap) (env : Kernel.Environment) : Kernel.Environment :=
  map_field% env constants (fun _ => constants)

/-- Hides the list of all constants, which Lean would search for a hint each time that it cannot yet resolve a field. -/
def withoutConstantList (env : Environment) : Environment :=
  let checked := Task.pure (withConstants ({} : ConstMap).switch env.toKernelEnv)
  map_field% env checked (fun _ => checked)

/-- Changes what lookups by name find. -/
def withNamedConstants (env : Environment) (constants : ConstMap) : Environment :=
  map_field% env base (fun both => map_field% both «private» (withConstants constants))

/-- Opens the private names and fields of some modules, as `import all` does. -/
def withPrivateAccess (ids : Array Nat) (env : Environment) : Environment :=
  let modules := env.header.modules.mapIdx fun id module => { module with importAll := ids.contains id }
  let header := map_field% (map_field% (map_field% env.header isModule (fun _ => true)) modules (fun _ => modules)) importAllModules (fun _ => ids.map (modules[·]!))
  map_field% env base (fun both => map_field% both «private» (fun base => map_field% base header (fun _ => header)))

private def shortName (extension : Name) : String := extension.components.getLast?.elim "" toString

/-- Returns what leaves an environment only the namespaces of the modules `seen`. -/
def keepingNamespaces (env : Environment) (seen : Array Bool) : IO (Environment → Environment) := do
  let some extension := (← persistentEnvExtensionsRef.get).find? (shortName ·.name == "namespacesExt") | throw (.userError "found no table of namespaces")
  let entries := seen.mapIdx fun id kept => if kept then extension.getModuleEntries env id else #[]
  let state ← extension.addImportedFn entries { env, opts := {} }
  return (extension.setState · state)

private def artifactsOf (olean : String) (isModule : Bool) : ImportArtifacts :=
  if isModule then .ofArrays #[#[⟨olean⟩, ⟨olean ++ ".server"⟩, ⟨olean ++ ".private"⟩], #["ir.sig", "ir"].map (System.FilePath.withExtension olean)]
  else .ofArrays #[#[⟨olean⟩], #[]]

def loader : Loader where
  opensPrivateNames := false
  artifacts modules := modules.foldlM (init := {}) fun all module =>
    return all.insert (← field module "name") (artifactsOf (← field module "path") (← field module "isModule"))
  -- These are slow to load, and serve only tactics and the compiler.
  isUnneeded name := ["simpExtension", "sevalSimpExtension", "grindExt", "specCacheExt", "specExtension"].contains (shortName name)
  isData name := ["namespacesExt", "exportedAxiomsExt"].contains (shortName name)

end Formal.Fast
