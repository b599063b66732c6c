import Lean.Structure
/-! Tables for finding the names that could capture a field. Few texts need them, so each is made on first use. -/
namespace Formal.Reader
open Lean

structure NameIndex where
  /-- The package's constants in any module, by the last part of their names. -/
  own : Thunk (Std.HashMap String (List Name))
  /-- The private constants of all other modules, by the names that they were given. -/
  privateImports : Thunk (Std.HashMap Name (List Name))
  /-- The structures of those modules, by each of their ancestors. -/
  heirs : Thunk (Std.HashMap Name (List Name))

private def indexBy {κ} [BEq κ] [Hashable κ] (names : Array Name) (keys : Name → List κ) : Std.HashMap κ (List Name) :=
  names.foldl (fun index name => (keys name).foldl (fun index key => index.insert key (name :: index.getD key [])) index) {}

def lastPart? (name : Name) : Option String := match name.eraseMacroScopes with | .str _ last => some last | _ => none

def parentsOf (env : Environment) (name : Name) : Array Name :=
  (getStructureInfo? env name).elim #[] (·.parentInfo.map (·.structName))

private partial def ancestorsOf (env : Environment) (pending : List Name) (found : List Name := []) : List Name :=
  match pending with
  | [] => found
  | name :: rest => if found.contains name then ancestorsOf env rest found else ancestorsOf env ((parentsOf env name).toList ++ rest) (name :: found)

/-- `own` says of each module whether it is the package's. -/
def NameIndex.new (env : Environment) (own : Array Bool) : NameIndex :=
  let collect (ofPackage : Bool) (names : ModuleData → Array Name) := (own.zip env.header.moduleData).flatMap fun (own, data) => if own == ofPackage then names data else #[]
  { own := .mk fun _ => indexBy (collect true (·.constNames)) (lastPart? · |>.toList)
    privateImports := .mk fun _ => indexBy (collect false (·.constNames)) (privateToUserName? · |>.toList)
    heirs := .mk fun _ => indexBy (collect false (·.constants.filterMap fun | .inductInfo info => some info.name | _ => none)) fun name =>
      ancestorsOf env (parentsOf env name).toList }

end Formal.Reader
