import Formal.Reader.View
/-! A name or a field means in a text what it means in the imports from outside the repository. -/
namespace Formal.Reader
open Lean Meta

def View.isImported (view : View) (name : Name) : Bool := view.env.contains name && !view.declares name && !view.isUnimported name

def parentsOf (env : Environment) (name : Name) : Array Name :=
  (getStructureInfo? env name).elim #[] (·.parentInfo.map (·.structName))

private def lambdaBody : Expr → Expr | .lam _ _ inner _ => lambdaBody inner | e => e

/-- The types in whose namespace Lean may look next for a field of `name`, or of what `name` returns. -/
def receiversOf (env : Environment) (name : Name) : Array Name := Id.run do
  let some info := env.find? name | return #[]
  let head (e : Expr) := e.getAppFn.constName?.toArray
  let result := info.type.getForallBody
  unless result.isSort do return head result
  return (info.value?.map lambdaBody).elim #[] (fun body => if body.isForall then #[`Function] else head body) ++ parentsOf env name

private def inheritsField (view : View) (field : String) : (depth : Nat) → (type : Name) → Bool
  | 0, _ => false
  | depth + 1, type =>
    -- A type such as `Id` unfolds to its argument, and so may inherit any field.
    ((view.env.find? type).bind (·.value?)).any (fun value => (lambdaBody value).getAppFn matches .bvar _ | .proj .. | .letE ..) ||
    (receiversOf view.env type).any fun next => view.isImported (next.str field) || inheritsField view field depth next

/-- Whether the imports give a constant this field. `Nat.double` is no field of `Nat`, but `Nat.zero.succ` is one of `Nat.zero`. -/
private def hasField (view : View) (field : String) (name : Name) : Bool := (view.env.find? name).any fun info =>
  let result := info.type.getForallBody
  info.type.isForall && (!result.isSort || result.isProp) && view.isImported (.str `Function field) ||
    !result.isSort && inheritsField view field 16 name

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
partial def bindImportedNames (view : View) (scope : Scope) (overloads : Bool) (stx : Syntax) : MetaM Syntax := go scope stx
where
  namesakes (scope : Scope) (id : Syntax) : MetaM (List (Name × List String)) := do
    let imported := if id.isIdent then importedMeaning view scope id.getId else []
    if imported.isEmpty then return []
    return (← resolveGlobalName id.getId).filter (!imported.contains ·)
  opened (scope : Scope) (stx : Syntax) : MetaM Scope := do
    if stx.isOfKind ``Parser.Command.openScoped then return scope
    unless stx.isOfKind ``Parser.Command.openSimple do throwError "a statement may open only whole namespaces"
    return stx[0].getArgs.foldl (init := scope) fun scope id =>
      { scope with opens := scope.opens ++ (#[Name.anonymous] ++ scope.enclosing ++ scope.opens).map (· ++ id.getId) }
  go (scope : Scope) : Syntax → MetaM Syntax
    | .node info kind parts => do
      if kind == ``Parser.Term.open then
        let inner ← opened scope parts[1]!
        let body ← withTheReader Core.Context ({ · with openDecls := inner.openDecls }) (go inner parts.back!)
        return .node info kind (parts.pop.push body)
      let node := Syntax.node info kind (← parts.mapM (go scope))
      let own ← if overloads && kind == ``Parser.Term.app then namesakes scope parts[0]! else pure []
      return if own.isEmpty then node else mkNode overloadKind #[node, node.setArg 0 (resolvedAs own parts[0]!)]
    | leaf => do
      unless (← namesakes scope leaf).isEmpty do return resolvedAs (importedMeaning view scope leaf.getId) leaf
      -- The portable helper's import opens more private names than the module has.
      let (closed, usable) := (← if leaf.isIdent then resolveGlobalName leaf.getId else pure []).partition fun (name, _) =>
        isPrivateName name && (view.env.getModuleIdxFor? name).any (!view.importedAll.contains ·.toNat)
      return if closed.isEmpty then leaf else resolvedAs usable leaf

/-- Whether the name is in an imported type's namespace, in the place of a field which the type inherits. -/
private def hidesField (view : View) : Name → Bool
  | .str type field => view.isImported type && (view.env.find? type).any (·.type.getForallBody.isSort) && inheritsField view field 16 type
  | _ => false

/-- Words, literals and symbols, without the white space between them. -/
partial def tokens (text : String) : Array String := go text.toList #[]
where
  isWordPart (c : Char) := isIdRest c || c == '.' || c == '✝'
  quoted (close : Char) (token : String) : List Char → String × List Char
    | '\\' :: c :: rest => quoted close ((token.push '\\').push c) rest
    | c :: rest => if c == close then (token.push c, rest) else quoted close (token.push c) rest
    | [] => (token, [])
  go : List Char → Array String → Array String
    | [], found => found
    | c :: rest, found =>
      if c.isWhitespace then go rest found else
      let (token, rest) :=
        if c == '"' || c == '\'' && (rest[1]? == some '\'' || rest[0]? == some '\\') then quoted c c.toString rest
        else if c == '«' then quoted '»' "«" rest
        else if isWordPart c then (stringOf (c :: rest.takeWhile isWordPart), rest.dropWhile isWordPart)
        else (c.toString, rest)
      go rest (found.push token)

/-- The name, and what is left of it without each of the namespaces around it, paired with those. -/
private def splits (name : Name) : List (Name × Name) :=
  let join := List.foldl (· ++ ·) Name.anonymous
  (List.range name.getNumParts).map fun count => (join (name.components.take count), join (name.components.drop count))

/-- A constant that the package declared or exported under a name where Lean would look for an imported one: a field, or a name that a macro writes. -/
private def capturedConstant? (view : View) (scope : Scope) (words : Array String) (term : Expr) : Option Name :=
  term.getUsedConstants.find? fun constant =>
    let name := privateToUserName constant
    let names := (if view.declares constant then [name] else []) ++ view.ownAliases.getD constant []
    names.any fun own => (splits own).any fun (space, rest) =>
      let last := toString (rest.components.getLast?.getD .anonymous)
      if scope.enclosing.contains space && view.isImported rest then !view.ownInstances.contains constant && !words.any ((·.splitOn "." |>.contains last)) else
      (space.isAnonymous || scope.opens.contains space || words.contains "open") && hidesField view rest &&
        let (spelt, others) := words.partition fun word => (name :: names).any (toString · == word)
        spelt.isEmpty || others.any fun word => (word.splitOn s!".{last}").length > 1

/--
A word that one of `patterns` could be, where the imports make it a variable or an inherited constructor.
A pattern leaves no name in the term, so any such word counts if the term has a `match`.
-/
private def capturedPattern? (view : View) (scope : Scope) (words : Array String) (term : Expr) (isPrinted : Bool) : MetaM (Option String) := do
  let isMatcher : Name → Bool | .str _ last => last.startsWith "match_" | _ => false
  unless term.getUsedConstants.any (isMatcher ·.eraseMacroScopes) do return none
  words.findM? fun word => do
    let name := (stringOf (word.toList.dropWhile (· == '.'))).toName
    unless name.isAtomic && !name.isAnonymous do return false
    let patterns := view.ownPatterns.filter (·.components.getLast? == some name)
    if word.startsWith "." then return patterns.any fun pattern => (splits pattern).any (hidesField view ·.2)
    unless (importedMeaning view scope name).isEmpty do return false
    let meanings ← resolveGlobalName name
    if patterns.isEmpty then return isPrinted && meanings.any (view.env.find? ·.1 matches some (.ctorInfo _))
    return words.contains "open" || !meanings.isEmpty

/-- Refuses a term for a text, read or printed, in which the package may have taken the place of what the imports mean. -/
def refuseCaptures (view : View) (scope : Scope) (text : String) (term : Expr) (isPrinted := false) : MetaM Unit := do
  if let some name := view.impostor then throwError "the package's `{name}` poses as a part of an imported declaration"
  let words := tokens (stringOf (text.toList.filter (!['«', '»', '✝'].contains ·)))
  if let some name := capturedConstant? view scope words term then throwError "the package's `{name}` takes the place of an imported name or field"
  if let some word ← capturedPattern? view scope words term isPrinted then
    throwError "in a pattern, `{word}` could name a constant of the package; rename the variable, or write the constant in full"

/-- A bare word in a pattern is a constructor of the package only where that type is already expected. Elsewhere it would choose the type. -/
def refuseLeadingConstructor (view : View) : Elab.Term.TermElab := fun stx expected? => do
  if (← read).inPattern && stx[1].isIdent && stx[1].getId.isAtomic then
    for (name, _) in ← resolveGlobalName stx[1].getId do
      let some (.ctorInfo info) := view.env.find? name | continue
      if view.declares name && (importedMeaning view {} stx[1].getId).isEmpty then
        unless (← whnf (expected?.getD default)).isAppOf info.induct do throwError "in a pattern, `{stx[1]}` could be a variable; write `{name}` in full"
  Elab.throwUnsupportedSyntax

end Formal.Reader
