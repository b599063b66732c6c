import Lean.Elab.Term.TermElabM
import Lean.Util.CollectAxioms
import Lean.Compiler.ImplementedByAttr
import Formal.Wire
/-! All that depends on Lean's internals and file layout. A new release is ported here. -/
namespace Formal.Compat
open Lean

/-- `s` with `change` applied to one field, even where the structure's constructor is private. -/
local elab "map_field% " s:term:max name:ident change:term:max : term => do
  let s ← Elab.Term.elabTerm s none
  let some type := (← Meta.whnf (← Meta.inferType s)).getAppFn.constName? | throwError "not a structure"
  let fields ← (getStructureFields (← getEnv) type).mapIdxM fun i fieldName => do
    let old := mkProj type i s
    let fieldType ← Meta.inferType old
    if fieldName == name.getId then return (← Elab.Term.elabTermEnsuringType change (← mkArrow fieldType fieldType)).beta #[old] else pure old
  Meta.mkAppM (getStructureCtor (← getEnv) type).name fields

local macro "set_field% " s:term:max name:ident value:term:max : term => `(map_field% $s $name (fun _ => $value))

def withConstants (env : Kernel.Environment) (constants : ConstMap) : Kernel.Environment :=
  set_field% env constants constants

/-- Changes what the kernel sees of `env`, and what `env.constants` lists. Lookups by name are not affected. -/
def withKernelConstants (env : Environment) (constants : ConstMap) : Environment :=
  let checked := Task.pure (withConstants env.toKernelEnv constants)
  set_field% env checked checked

private def modifyBase (env : Environment) (change : Kernel.Environment → Kernel.Environment) : Environment :=
  map_field% env base (fun both => map_field% both «private» change)

/-- Changes what lookups by name find. -/
def withNamedConstants (env : Environment) (constants : ConstMap) : Environment := modifyBase env (withConstants · constants)

def withHeader (env : Environment) (header : EnvironmentHeader) : Environment := modifyBase env fun base => set_field% base header header

/-- Gives access to the private names and fields of some modules, as `import all` does. -/
def withPrivateAccess (env : Environment) (ids : Array Nat) : Environment :=
  let modules := env.header.modules.mapIdx fun id module => { module with importAll := ids.contains id }
  withHeader env (set_field% (set_field% (set_field% env.header isModule true) modules modules) importAllModules (ids.map (modules[·]!)))

/-- Options under which the kernel has no limit of its own. -/
def unlimited : Options := (({} : Options).set `maxHeartbeats (0 : Nat)).set `maxRecDepth (0 : Nat)

def freshSuffix := `_formal_replay

/-- The declaration under a name that nothing has, since the environment already holds its own. -/
def asFreshDeclaration (info : ConstantInfo) : Option Declaration :=
  let name := info.name ++ freshSuffix
  match info with
  | .thmInfo v => some (.thmDecl { v with name })
  | .defnInfo v => some (.defnDecl { v with name })
  | .opaqueInfo v => some (.opaqueDecl { v with name })
  | .axiomInfo v => some (.axiomDecl { v with name })
  | _ => none

/-- The files of a module. Under the module system only the last holds the proofs. -/
def oleanParts (olean : String) (isModule : Bool) : Array String :=
  if isModule then #[olean, olean ++ ".server", olean ++ ".private"] else #[olean]

def importArtifacts (olean : String) (isModule : Bool) : ImportArtifacts :=
  let ir := if isModule then #["ir.sig", "ir"].map (System.FilePath.withExtension olean) else #[]
  .ofArrays #[(oleanParts olean isModule).map (⟨·⟩), ir]

def artifactsOf (modules : Array Json) : IO (NameMap ImportArtifacts) :=
  modules.foldlM (init := {}) fun all module =>
    return all.insert (← field module "name") (importArtifacts (← field module "path") (← field module "isModule"))

private def entriesOf (data : ModuleData) (extension : Name) : Array EnvExtensionEntry :=
  (data.entries.find? (·.1 == extension)).elim #[] (·.2)

/-- Reads an extension's entry as stored, so that no extension has to be loaded. -/
private unsafe def entry? (α : Type) (data : ModuleData) (extension name : Name) : Option α :=
  let entries : Array (Name × Unit) := unsafeCast (entriesOf data extension)
  (entries.binSearch (name, ()) (·.1.quickLt ·.1)).map fun entry => (unsafeCast entry : Name × α).2

unsafe def ranges? (data : ModuleData) (name : Name) := entry? DeclarationRanges data declRangeExt.name name
unsafe def implementedBy? (data : ModuleData) (name : Name) := entry? Name data Compiler.implementedByAttr.ext.name name
unsafe def isExtern (data : ModuleData) (name : Name) := (entry? Unit data externAttr.ext.name name).isSome

/-- Whether someone gave the declaration its name, or other code to run. Its spelling alone does not tell. -/
def isWritten (data : ModuleData) (name : Name) : Bool := unsafe
  !name.hasMacroScopes && (ranges? data name).isSome || (implementedBy? data name).isSome || isExtern data name

def shortName (extension : Name) : String := extension.components.getLast?.elim "" toString

/-- Returns what leaves an environment only the namespaces of the modules `seen`. -/
def keepingNamespaces (env : Environment) (seen : Array Bool) : IO (Environment → Environment) := do
  let some extension := (← persistentEnvExtensionsRef.get).find? (shortName ·.name == "namespacesExt") | return id
  let entries := seen.mapIdx fun id kept => if kept then extension.getModuleEntries env id else #[]
  let state ← extension.addImportedFn entries { env, opts := {} }
  return (extension.setState · state)

/-- Extensions that hold no code, and that reading a statement needs. -/
def dataExtensions := ["namespacesExt", "extension", "reducibilityCore", "structureExt"]

/-- Extensions that are slow to load and serve only tactics and the compiler. -/
def tacticExtensions := ["simpExtension", "sevalSimpExtension", "grindExt", "specCacheExt", "specExtension"]

end Formal.Compat
