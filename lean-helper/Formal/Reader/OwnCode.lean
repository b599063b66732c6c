import Lean.Compiler.IR.CompilerM
import Lean.Elab.Term
import Std.Data.HashMap.AdditionalOperations
/-!
Lean runs compiled code in places that no table lists: to reduce `Lean.reduceBool`, or to get the tactic of an optional argument.
So the guarded environment is imported without the package's code, but for what only builds syntax.
-/
namespace Formal.Reader
open Lean Meta

/-- A function that applies `change` to each `ModuleData` in a value of this type, with the name that a map has it under, if there can be any. -/
private partial def moduleDataMapper? (change module type : Expr) : MetaM (Option Expr) := OptionT.run do
  let within (module type : Expr) := OptionT.mk (moduleDataMapper? change module type)
  let type ← whnfR type
  let .const name _ := type.getAppFn | failure
  if name == ``ModuleData then return change.app module
  withLocalDeclD `value type fun value => do
    let mapped ← if [``Array, ``Option].contains name then mkAppM (name ++ `map) #[← within module type.appArg!, value]
      else if name == ``Std.HashMap then withLocalDeclD `key (mkConst ``Name) fun key => do
        mkAppM ``Std.HashMap.map #[← mkLambdaFVars #[key] (← within key type.getAppArgs[1]!), value]
      else
        guard (isStructure (← getEnv) name)
        let old := (getStructureFields (← getEnv) name).mapIdx fun i _ => mkProj name i value
        let new ← old.mapM fun field => (return (← within module (← inferType field)).beta #[field]) <|> pure field
        guard (new != old)
        mkAppM (getStructureCtor (← getEnv) name).name new
    mkLambdaFVars #[value] mapped

/-- The fields of an `ImportState` are private, and differ between releases. This needs none of their names. -/
local elab "map_module_data% " change:term:max : term => do
  let some mapper ← moduleDataMapper? (← Elab.Term.elabTerm change none) (mkConst ``Name.anonymous) (mkConst ``ImportState) | throwError "found no module data"
  return mapper

private def isSyntaxBuilder : Name → Bool
  | function@(.str parent last) =>
    [``Array.push, ``Array.mkEmpty, ``Array.emptyWithCapacity, ``mkAtom, ``String.utf8ByteSize, ``Name.str, ``Name.num].contains function ||
      parent == ``Name && last.startsWith "mkStr" || ["_override", "_redArg"].contains last && isSyntaxBuilder parent
  | _ => false

/-- Whether a body only puts literals and other constants together. -/
private partial def buildsData : IR.FnBody → Bool
  | .ret _ => true
  | .vdecl _ _ (.fap function arguments) rest => (arguments.isEmpty || isSyntaxBuilder function) && buildsData rest
  | .vdecl _ _ (.ctor ..) rest | .vdecl _ _ (.lit _) rest | .vdecl _ _ (.box ..) rest => buildsData rest
  | body => (body matches .inc .. | .dec ..) && buildsData body.body

private unsafe def withoutCode (data : ModuleData) : ModuleData :=
  let isData (entry : EnvExtensionEntry) := match (unsafeCast entry : IR.Decl) with
    | .fdecl (xs := #[]) (body := body) .. => buildsData body
    | _ => false
  { data with entries := data.entries.map fun (extension, entries) => (extension, if extension == IR.declMapExt.name then entries.filter isData else entries) }

unsafe def withoutCodeOf (modules : NameSet) : ImportState → ImportState :=
  let change (module : Name) (data : ModuleData) := if modules.contains module then withoutCode data else data
  map_module_data% change

end Formal.Reader
