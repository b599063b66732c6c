import Formal.Reader.View
/-! A name or a field means in a text what it means in the imports from outside the repository. -/
namespace Formal.Reader
open Lean Meta

def View.isImported (view : View) (name : Name) : Bool := view.env.contains name && !view.declares name && !view.isUnimported name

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
    -- `Nat.double` is no field of `Nat`, but `Nat.zero.succ` is one of `Nat.zero`.
    let hasField (name : Name) := fields.head?.all fun field =>
      ((view.env.find? name).bind (·.type.getForallBody.getAppFn.constName?)).any fun type => view.isImported (type.str field)
    if found.isEmpty then importedMeaning view scope parent (last :: fields) else (found.eraseDups.filter hasField).map (·, fields)
  | _ => []

private def resolvedAs (meanings : List (Name × List String)) : Syntax → Syntax
  | .ident info raw name _ => .ident info raw name (meanings.map fun (name, fields) => .decl name fields)
  | other => other

/-- The kind of a node that means its first child, and only if that has no meaning, a later one. No source can spell it. -/
def overloadKind : Name := .num `overload 0

/-- Ties each name of the imports to its meaning there. With `overloads`, a namesake of the package is applied where that fails. -/
partial def bindImportedNames (view : View) (scope : Scope) (overloads : Bool) (stx : Syntax) : MetaM Syntax := do
  let mut scope := scope
  for node in stx.topDown do
    if node.isOfKind ``Parser.Term.open then
      for part in node[1].topDown do
        if part.isIdent then scope := { scope with opens := scope.opens.push part.getId }
  withTheReader Core.Context ({ · with openDecls := scope.openDecls }) (go scope stx)
where
  namesakes (scope : Scope) (id : Syntax) : MetaM (List (Name × List String)) := do
    let imported := if id.isIdent then importedMeaning view scope id.getId else []
    if imported.isEmpty then return []
    return (← resolveGlobalName id.getId).filter (!imported.contains ·)
  go (scope : Scope) : Syntax → MetaM Syntax
    | .node info kind parts => do
      let node := Syntax.node info kind (← parts.mapM (go scope))
      let own ← if overloads && kind == ``Parser.Term.app then namesakes scope parts[0]! else pure []
      return if own.isEmpty then node else mkNode overloadKind #[node, node.setArg 0 (resolvedAs own parts[0]!)]
    | leaf => do
      unless (← namesakes scope leaf).isEmpty do return resolvedAs (importedMeaning view scope leaf.getId) leaf
      -- The portable helper's import opens more private names than the module has.
      let (closed, usable) := (← if leaf.isIdent then resolveGlobalName leaf.getId else pure []).partition fun (name, _) =>
        isPrivateName name && (view.env.getModuleIdxFor? name).any (!view.importedAll.contains ·.toNat)
      return if closed.isEmpty then leaf else resolvedAs usable leaf

def parentsOf (env : Environment) (name : Name) : Array Name :=
  (getStructureInfo? env name).elim #[] (·.parentInfo.map (·.structName))

/-- The types in whose namespace Lean may look next for a field of `name`, or of what `name` returns. -/
def receiversOf (env : Environment) (name : Name) : Array Name := Id.run do
  let some info := env.find? name | return #[]
  let head (e : Expr) := e.getAppFn.constName?.toArray
  let result := info.type.getForallBody
  unless result.isSort do return head result
  let rec body : Expr → Expr | .lam _ _ inner _ => body inner | e => e
  return info.value?.elim #[] (head ∘ body) ++ parentsOf env name

private def inheritsField (view : View) (field : String) : (depth : Nat) → (type : Name) → Bool
  | 0, _ => false
  | depth + 1, type => (receiversOf view.env type).any fun next => view.isImported (next.str field) || inheritsField view field depth next

/-- A constant that the package put in an imported type's namespace, and that took the place of a field which the type inherits. -/
def capturedField? (view : View) (isSpelt : Name → Bool) (constants : Array Name) : Option Name :=
  constants.find? fun constant => match privateToUserName constant with
    | name@(.str type field) =>
      view.declares constant && view.isImported type && (view.env.find? type).any (·.type.getForallBody.isSort) &&
        inheritsField view field 16 type && !isSpelt name
    | _ => false

end Formal.Reader
