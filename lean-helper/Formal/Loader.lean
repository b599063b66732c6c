import Lean.Environment
import Lean.Util.Path
import Formal.Wire
namespace Formal
open Lean

/-- How modules are found and imported. The defaults need only Lean's public API; the fast layer overrides them. -/
structure Loader where
  /-- The files of the modules of a request, where they are not to be searched for. -/
  artifacts : Array Json → IO (NameMap ImportArtifacts) := fun _ => pure {}
  /-- Whether an import of one module alone opens the private names of all modules. Lean's public API cannot open those of only some. -/
  opensPrivateNames := true
  /-- Extensions that reading does not need. -/
  isUnneeded : Name → Bool := fun _ => false
  /-- Further extensions whose entries run no code. -/
  isData : Name → Bool := fun _ => false
  /-- Is called between the steps of an import. -/
  progress : IO Unit := pure ()

/-- Makes the modules of a request ready to import. -/
def Loader.locate (loader : Loader) (params : Json) : IO (NameMap ImportArtifacts) := do
  let modules : Array Json ← field params "modules"
  let folders ← modules.foldlM (init := []) fun folders module => do
    let file : System.FilePath := ⟨← field module "path"⟩
    let folder := (← field module "name" : Name).components.foldl (fun path _ => path.parent.getD path) file
    return folders.insert folder
  searchPathRef.set (folders.reverse ++ [⟨← field params "library"⟩])
  loader.artifacts modules

end Formal
