import Formal.Reader.View
/-! A name or a field means in a text what it means in the imports from outside the repository. -/
namespace Formal.Reader
open Lean Meta

def View.isImported (view : View) (name : Name) : Bool := view.env.contains name && !view.declares name && !view.isUnimported name

/-- The constants that a name would mean if the package declared and exported nothing. The namespace only serves a name that has none at the root. -/
def importedConstants (view : View) (scope : Scope) (id : Name) : List Name :=
  let within (space : Name) : List Name :=
    let name := (space ++ id).replacePrefix rootNamespace .anonymous
    let aliases := getAliases view.imported name (skipProtected := id.isAtomic)
    let spellings := name :: view.importedAll.toList.map fun id => mkPrivateNameCore view.env.header.modules[id]!.module name
    spellings.filter (fun name => view.isImported name && !(id.isAtomic && isProtected view.env name)) ++ aliases
  let atRoot := within .anonymous
  let opened := if !id.isAtomic && !atRoot.isEmpty then atRoot else atRoot ++ scope.opens.toList.flatMap within
  (((opened :: scope.enclosing.toList.reverse.map within).find? (!·.isEmpty)).getD []).eraseDups

/-- Stands for namespaces that depend on what Lean passes for a parameter. -/
def anyNamespace : Name := .num `any 0

/-- The namespaces in which Lean looks, one after the other, for a field of a term of this type, or with `isDotted`, for a `.name` of it. -/
partial def fieldNamespaces (isDotted : Bool) (type : Expr) (omitted : Array Expr := #[]) : MetaM (List Name) := do
  let (env, type) := (← getEnv, ← whnfCore (← instantiateMVars type))
  if let .forallE name domain result info := type then
    let behind ← match domain.getOptParamDefault?.filter fun _ => info.isExplicit with
      | some value => fieldNamespaces isDotted (result.instantiate1 value) omitted
      | none => if !isDotted && info.isExplicit then pure [] else
        withLocalDeclD name domain fun x => fieldNamespaces isDotted (result.instantiate1 x) (if isDotted then omitted else omitted.push x)
    return if isDotted then behind else behind ++ [`Function]
  let head := type.getAppFn.constName?
  let here ← head.elim (pure []) fun name => if isStructure env name then Array.toList <$> getStructureResolutionOrder name else pure [name]
  if let some unfolded ← unfoldDefinition? type then return here ++ (← fieldNamespaces isDotted unfolded omitted)
  let isStuck := head.all fun name => env.find? name matches some (.defnInfo _) | some (.recInfo _)
  return if isStuck && omitted.any (type.containsFVar ·.fvarId!) then here ++ [anyNamespace] else here

/-- Whether the imports have this field in any namespace. -/
def isImportedField (view : View) (field : String) : Bool := view.env.header.moduleData.any fun data =>
  data.constNames.any fun name => lastPart? name == some field && !name.eraseMacroScopes.isAtomic && view.isImported name

/-- The name under which Lean looks for a field in a namespace. -/
def fieldName (space : Name) (field : String) : Name := privateToUserName space ++ .mkSimple field

def importedFields (view : View) (scope : Scope) (space : Name) (field : String) : List Name :=
  let projection := if view.isImported space then getProjFnForField? view.env space (.mkSimple field) else none
  (importedConstants view { opens := scope.opens } (fieldName space field) ++ projection.toList).eraseDups

def hasImportedField (view : View) (scope : Scope) (field : String) (space : Name) : Bool :=
  if space == anyNamespace then isImportedField view field else !(importedFields view scope space field).isEmpty

/-- Whether the imports give a constant this field. `Nat.zero.succ` is one of `Nat.zero`, but `List.comp` is not taken for one of `List`. -/
private def hasField (view : View) (scope : Scope) (field : String) (name : Name) : MetaM Bool := do
  let type := (← getConstInfo name).type
  if type.getForallBody.isSort && !type.getForallBody.isProp then return false
  return (← fieldNamespaces false type).any (hasImportedField view scope field)

/-- What an identifier would mean if the package declared and exported nothing: constants, each with the fields that follow it. -/
private def importedMeaning (view : View) (scope : Scope) (id : Name) (fields : List String := []) : MetaM (List (Name × List String)) :=
  match id, importedConstants view scope id with
  | .str parent last, [] => importedMeaning view scope parent (last :: fields)
  | _, found => return (← found.filterM fun name => fields.head?.elim (pure true) (hasField view scope · name)).map (·, fields)

/-- The same, but what the imports have in the constant's namespace also comes before a namesake of the package at the root. -/
def importedName (view : View) (scope : Scope) (id : Name) : MetaM (List (Name × List String)) := do
  let here ← importedMeaning view scope id
  unless here.isEmpty && scope.namespace != scope.home do return here
  if (← resolveGlobalName id).isEmpty then return [] else importedMeaning view scope.atHome id

/-- The constants that Lean tries for an identifier that is no variable, each with the fields that follow it. -/
def meaningsOf (stx : Syntax) : MetaM (List (Name × List String)) := do
  let .ident _ _ name bound := stx | return []
  let meanings := bound.filterMap fun | .decl name fields => some (name, fields) | _ => none
  if meanings.isEmpty then resolveGlobalName name else return meanings

def resolvedAs (meanings : List (Name × List String)) : Syntax → Syntax
  | .ident info raw name _ => .ident info raw name (meanings.map fun (name, fields) => .decl name fields)
  | other => other

/-- The kind of a node that means its first child, and only if that has no meaning, a later one. No source can spell it. -/
def overloadKind : Name := .num `overload 0

/-- Whether the syntax around a term gives a meaning to each `·` or `←` in it, so that a second copy would count again. -/
private partial def hasLooseMark (stx : Syntax) : Bool :=
  let isAction (node : Syntax) := ["←", "<-"].contains node[0].getAtomVal && node.getNumArgs == 2
  stx.isOfKind ``Parser.Term.cdot || (stx.find? isAction).isSome ||
    ![``Parser.Term.paren, ``Parser.Term.typeAscription, ``Parser.Term.tuple].contains stx.getKind && stx.getArgs.any hasLooseMark

def mkOverload (imported : Syntax) (own : Array Syntax) : Syntax :=
  if own.isEmpty || hasLooseMark imported then imported else .node (.fromRef imported) overloadKind (#[imported] ++ own)

/-- A pattern has only the imported meanings, since Lean takes it apart before it elaborates it. -/
def withoutOverloadedPatterns : Syntax → Syntax := Syntax.rewriteBottomUp fun node =>
  if node.isOfKind ``Parser.Term.matchAlt then node.modifyArg 1 (·.rewriteBottomUp fun part => if part.isOfKind overloadKind then part[0] else part) else node

/-- The variables of a binder `(a b)`. Lean would take it for a pattern if any of them named a constant. -/
private def variablesOf (view : View) (scope : Scope) (binder : Syntax) : Array Syntax :=
  let words := if binder[1].isOfKind ``Parser.Term.app then #[binder[1][0]] ++ binder[1][1].getArgs else #[binder[1]]
  let isVariable (word : Syntax) := word.isIdent && word.getId.isAtomic && (importedConstants view scope word.getId).isEmpty
  if binder.isOfKind ``Parser.Term.paren && words.all isVariable then words else #[binder]

/-- The application that Lean makes of a pipe. -/
private def unpiped? (node : Syntax) : Option Syntax := do
  guard ([``«term_<|_», ``«term_$__», ``«term_|>_»].contains node.getKind)
  let (function, argument) := if node.isOfKind ``«term_|>_» then (node[2], node[0]) else (node[0], node.getArgs.back!)
  let (head, earlier) := if function.isOfKind ``Parser.Term.app then (function[0], function[1].getArgs) else (function, #[])
  return .node (.fromRef node) ``Parser.Term.app #[head, mkNullNode (earlier.push argument)]

/-- Ties each name of the imports to its meaning there. With `overloads`, a namesake is applied where that fails. -/
partial def bindImportedNames (view : View) (scope : Scope) (overloads : Bool) (stx : Syntax) : MetaM Syntax := go stx
where
  imported (id : Syntax) : MetaM (List (Name × List String)) := do
    unless id.isIdent do return []
    let whole ← importedName view scope id.getId
    unless whole.isEmpty do return whole
    -- The fields that follow an imported name may be the package's.
    let (_, fields@(_ :: _)) :: _ ← resolveGlobalName id.getId | return []
    return (← importedName view scope (fields.foldl (fun name _ => name.getPrefix) id.getId)).map fun (name, first) => (name, first ++ fields)
  namesakes (id : Syntax) : MetaM (List (Name × List String)) := do
    let meanings ← imported id
    if meanings.isEmpty then return [] else return (← resolveGlobalName id.getId).filter (!meanings.contains ·)
  go : Syntax → MetaM Syntax
    | whole@(.node info kind parts) => do
      if let (true, some applied) := (overloads, unpiped? whole) then return ← go applied
      let node := Syntax.node info kind (← parts.mapM go)
      if kind == ``Parser.Term.basicFun then return node.modifyArg 0 (·.modifyArgs (·.flatMap (variablesOf view scope)))
      let own ← if overloads && kind == ``Parser.Term.app then namesakes parts[0]! else pure []
      return if own.isEmpty then node else mkOverload node #[node.setArg 0 (resolvedAs own parts[0]!)]
    | leaf => do
      let meanings ← imported leaf
      unless meanings.isEmpty do return resolvedAs meanings leaf
      -- The portable helper's import opens more private names than the module has.
      let meanings ← if leaf.isIdent then resolveGlobalName leaf.getId else pure []
      let (closed, usable) := meanings.partition fun (name, _) =>
        isPrivateName name && (view.env.getModuleIdxFor? name).any (!view.importedAll.contains ·.toNat)
      return if closed.isEmpty then leaf else resolvedAs usable leaf

end Formal.Reader
