import Formal.Reader.Print
/-! A text that does not read may still be how the statement prints. This finds what could be said against that. -/
namespace Formal.Reader
open Lean Meta PrettyPrinter

/-- A type that a text read in part determines, and the other one that the statement has in its place. -/
private partial def typeClash? (read actual : Expr) : MetaM (Option (Expr × Expr)) := do
  match read.consumeMData, actual.consumeMData with
  | .lam _ type body _, .lam name type' body' info | .forallE _ type body _, .forallE name type' body' info =>
    typeClash? type type' <||> withLocalDecl name info type' fun x => typeClash? (body.instantiate1 x) (body'.instantiate1 x)
  | .letE _ type value body _, .letE name type' value' body' _ =>
    typeClash? type type' <||> typeClash? value value' <||> withLetDecl name type' value' fun x => typeClash? (body.instantiate1 x) (body'.instantiate1 x)
  | .proj _ _ inner, .proj _ _ inner' => typeClash? inner inner'
  | read, actual =>
    if ← pure (read.getAppFn.isMVar || read.isAppOf ``sorryAx) <||> isProof actual then return none
    let isAlike := read.getAppNumArgs == actual.getAppNumArgs && read.isApp
    if ← pure (!isAlike || read.getAppFn.constName? != actual.getAppFn.constName?) <&&> isTypeFormer actual <&&> notM (isPredicate actual) then
      return if ← isDefEqGuarded read actual then none else some (read, actual)
    -- Beside a value that did not read, Lean has only guessed the types.
    unless ← pure isAlike <&&> (pure !read.hasSyntheticSorry <||> actual.getAppArgs.anyM isPredicate) do return none
    typeClash? read.getAppFn actual.getAppFn <||> (read.getAppArgs.zip actual.getAppArgs).findSomeM? fun (a, b) => typeClash? a b
where
  isPredicate (e : Expr) : MetaM Bool := do forallTelescopeReducing (← inferType e) fun _ sort => return sort.isProp

/-- Refuses a statement if some proposition in it prints as a text that means something else, as far as Lean can read it. -/
private def refuseMisleadingParts (view : View) (scope : Scope) (statement : Expr) : MetaM Unit :=
  discard <| transform statement (skipConstInApp := true) fun part => do
    if ← isProof part then return .done part
    let isConnective := part.isArrow || [``And, ``Or, ``Iff, ``Not].any part.isAppOf
    if ← pure (!isConnective && !part.isFVar) <&&> (pure (part == statement) <||> isProp part) then
      -- A variable that is shadowed, or that a macro made, has no name that reads.
      let context := (← getLCtx).foldl (fun (named : LocalContext) x => named.setUserName x.fvarId (.mkSimple s!"x'{x.index}")) (← getLCtx)
      let fault? ← withoutModifyingEnv <| withLCtx context (← getLocalInstances) do
        let read ← resetCache *> readInPart view scope ((← print part).replace "✝" "")
        if let some (meant, actual) ← typeClash? read part then return some s!"`{← print actual}`, where the text means `{← print meant}`"
        -- What a quantifier binds is read again with its type, further down.
        let isQuantifier ← match part with
          | .app (.app (.const ..) type) (.lam ..) => isType type
          | _ => pure (part.isForall || part.isLet)
        if isQuantifier && (read.hasExprMVar || read.hasSyntheticSorry) then return none
        return if ← withAssignableSyntheticOpaque (isDefEqGuarded read part) then none else some "what a part of it means"
      if let some fault := fault? then throwError "its printing hides {fault}"
    return .continue

/-- A name that is more than a word. Lean prints some of those without quotes, so that they look like formulas. -/
private def oddName? (statement : Expr) : MetaM (Option Name) := do
  let isOdd (name : Name) :=
    name.eraseMacroScopes.components.any fun | .str _ text => text.toList.any fun c => !isIdRest c && c != '✝' | _ => false
  return ((← delab statement).raw.find? fun node => node.isIdent && isOdd node.getId).map (·.getId)

/-- Whether `annotated` is `plain` with nothing added but brackets and `: type`. -/
private partial def annotates (annotated plain : List String) : Bool :=
  match annotated with
  | [] => plain.isEmpty
  | token :: rest =>
    if plain.head? == some token then annotates rest plain.tail
    else if token == "(" || token == ")" then annotates rest plain
    -- Binders with types are not always joined.
    else if token == "," && rest.head? == some "∃" then annotates rest.tail plain
    else token == ":" && annotates (skipType 0 rest) plain
where
  skipType (depth : Nat) : List String → List String
    | [] => []
    | all@(token :: rest) =>
      if ["(", "{", "[", "⟨"].contains token then skipType (depth + 1) rest
      else if [")", "}", "]", "⟩"].contains token then (if depth == 0 then all else skipType (depth - 1) rest)
      else if depth == 0 && (token == ":" && rest.head? == some "=" || token == "/" && rest.head? == some "/" || token == ",") then all
      else skipType depth rest

/-- A word of the text that means one thing at the root namespace, or in the imports, and another in `scope`. -/
private def shadowed? (setting : Setting) (view : View) (scope : Scope) (text : String) : MetaM (Option String) :=
  (tokens text).findM? fun token => do
    unless isIdFirst token.front || token.front == '«' do return false
    let atRoot ← inScope setting.root view.env (resolveGlobalName token.toName)
    let here ← inScope scope view.env (resolveGlobalName token.toName)
    return [atRoot, importedMeaning view scope token.toName].any fun meant => !meant.isEmpty && !here.all meant.contains

/-- A way in which a statement prints as some text. -/
structure Printing where
  /-- Why it may mislead, if it may. -/
  objection : String := ""
  /-- Readings of it with types added. One that is the statement answers the objection. -/
  typed : Array Reading := #[]

/-- The ways in which the statement prints as a text that does not read, up to the first with no objection. -/
def printingsAs (setting : Setting) (statement : Expr) (text : String) : MetaM (Array Printing) := do
  unless isPrintable statement do return #[]
  -- A private name is printed with a dagger outside its module.
  let privateParts := (statement.getUsedConstants.filter isPrivateName).toList.flatMap fun name => partsOf (privateToUserName name).toString
  let wanted := (tokens text).map fun token =>
    if isIdFirst token.front && (partsOf token).all fun part => !part.contains '✝' || privateParts.contains (part.replace "✝" "") then token.replace "✝" "" else token
  let mut found : Array Printing := #[]
  for (view, index) in setting.views.zipIdx do
    for scope in setting.scopes do
      let printed (style : List (Name × Bool)) := attempt (inScope scope view.env (print statement style))
      let .ok plain ← printed [] | continue
      unless tokens plain == wanted || tokens plain == tokens text do continue
      let unlessTyped (objection : String) : MetaM Printing := do
        let typed ← #[on [`funBinderTypes], typeAnnotations].filterMapM fun style => do
          let .ok annotated ← printed style | return none
          unless annotates (tokens annotated).toList (tokens plain).toList do return none
          return (← read setting annotated).toOption
        return { objection, typed }
      let printing : Except String Printing ← attempt do
        if let some (_, part) := (← inScope scope view.env (hidden view statement))[0]? then throwError "its printing hides `{part}`"
        let odd? := (← inScope scope view.env (oddName? statement)).map fun name => s!"`{name}` in it is one name"
        let doubt? := odd? <|> (← shadowed? setting view scope plain).map fun word => s!"only in the namespace `{scope.namespace}`, where `{word}` means something else"
        inScope scope view.env do
          refuseCaptures view scope text statement (isPrinted := true)
          if let some (name : Name) := (← overridingInstances view statement).back? then throwError "its printing hides `{name}`"
          try refuseMisleadingParts view scope statement catch fault => doubt?.elim (throw fault) fun reason => throwError reason
        if index > 0 then return ← unlessTyped "the package's own printer does not show all of it"
        doubt?.elim (pure {}) unlessTyped
      found := found.push (match printing with | .ok printing => printing | .error objection => { objection })
      if found.any (·.objection.isEmpty) then return found
  return found

end Formal.Reader
