import Formal.Reader.View
/-! A name or a field means in a text what it means in the imports from outside the repository. -/
namespace Formal.Reader
open Lean Meta

def View.isImported (view : View) (name : Name) : Bool := view.env.contains name && !view.declares name && !view.isUnimported name

def parentsOf (env : Environment) (name : Name) : Array Name :=
  (getStructureInfo? env name).elim #[] (·.parentInfo.map (·.structName))

def lambdaBody : Expr → Expr | .lam _ _ inner _ => lambdaBody inner | e => e

/-- The types in whose namespace Lean may look next for a field of `name`, or of what `name` returns. -/
def receiversOf (env : Environment) (name : Name) : Array Name := Id.run do
  let some info := env.find? name | return #[]
  let head (e : Expr) := e.getAppFn.constName?.toArray
  let result := info.type.getForallBody
  unless result.isSort do return head result
  return (info.value?.map lambdaBody).elim #[] (fun body => if body.isForall then #[`Function] else head body) ++ parentsOf env name

/-- Whether Lean could find an imported field behind `type`. One such as `Id` unfolds to its argument, which may be any of `arguments`. -/
def inheritsField (view : View) (field : String) (arguments : Array Name) : (depth : Nat) → (type : Name) → Bool
  | 0, _ => false
  | depth + 1, type =>
    let isGeneric := ((view.env.find? type).bind (·.value?)).any fun value => (lambdaBody value).getAppFn matches .bvar _ | .proj .. | .letE ..
    let has (arguments : Array Name) (next : Name) := view.isImported (next.str field) || inheritsField view field arguments depth next
    (receiversOf view.env type).any (has arguments) || isGeneric && (arguments.push `Function).any (has #[])

/-- Whether the imports give a constant this field. `Nat.double` is no field of `Nat`, but `Nat.zero.succ` is one of `Nat.zero`. -/
private def hasField (view : View) (field : String) (name : Name) : Bool := (view.env.find? name).any fun info =>
  let result := info.type.getForallBody
  info.type.isForall && (!result.isSort || result.isProp) && view.isImported (.str `Function field) ||
    !result.isSort && inheritsField view field info.type.getUsedConstants 16 name

/-- What an identifier would mean if the package declared and exported nothing: constants, each with the fields that follow it. -/
def importedMeaning (view : View) (scope : Scope) (id : Name) (fields : List String := []) : List (Name × List String) :=
  match id with
  | .str parent last =>
    let within (space : Name) : List Name :=
      let name := (space ++ id).replacePrefix rootNamespace .anonymous
      let aliases := getAliases view.imported name (skipProtected := id.isAtomic)
      if view.isImported name && !(id.isAtomic && isProtected view.env name) then name :: aliases else aliases
    let atRoot := within .anonymous
    let found := ((scope.enclosing.toList.reverse.map within).find? (!·.isEmpty)).getD <|
      if !id.isAtomic && !atRoot.isEmpty then atRoot else atRoot ++ scope.opens.toList.flatMap within
    if found.isEmpty then importedMeaning view scope parent (last :: fields)
    else (found.eraseDups.filter fun name => fields.head?.all (hasField view · name)).map (·, fields)
  | _ => []

private def resolvedAs (meanings : List (Name × List String)) : Syntax → Syntax
  | .ident info raw name _ => .ident info raw name (meanings.map fun (name, fields) => .decl name fields)
  | other => other

/-- The kind of a node that means its first child, and only if that has no meaning, a later one. No source can spell it. -/
def overloadKind : Name := .num `overload 0

/-- Ties each name of the imports to its meaning there. With `overloads`, a namesake of the package is applied where that fails. -/
partial def bindImportedNames (view : View) (scope : Scope) (overloads : Bool) (stx : Syntax) : MetaM Syntax := go stx
where
  namesakes (id : Syntax) : MetaM (List (Name × List String)) := do
    let imported := if id.isIdent then importedMeaning view scope id.getId else []
    if imported.isEmpty then return []
    return (← resolveGlobalName id.getId).filter (!imported.contains ·)
  go : Syntax → MetaM Syntax
    | .node info kind parts => do
      let node := Syntax.node info kind (← parts.mapM go)
      let own ← if overloads && kind == ``Parser.Term.app then namesakes parts[0]! else pure []
      return if own.isEmpty then node else mkNode overloadKind #[node, node.setArg 0 (resolvedAs own parts[0]!)]
    | leaf => do
      unless (← namesakes leaf).isEmpty do return resolvedAs (importedMeaning view scope leaf.getId) leaf
      -- The portable helper's import opens more private names than the module has.
      let meanings ← if leaf.isIdent then resolveGlobalName leaf.getId else pure []
      let (closed, usable) := meanings.partition fun (name, _) =>
        isPrivateName name && (view.env.getModuleIdxFor? name).any (!view.importedAll.contains ·.toNat)
      return if closed.isEmpty then leaf else resolvedAs usable leaf

end Formal.Reader
