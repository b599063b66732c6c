import Lean.PrettyPrinter
import Formal.Reader.Read
/-! Prints statements, finds what a printing hides, and finds text that reads back. -/
namespace Formal.Reader
open Lean Meta PrettyPrinter Delaborator SubExpr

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

/-- Statements of more subterms than this, counted without sharing, are printed in part and never matched as text. -/
def printLimit := 50000

/-- What is left of `budget` after one unit for each subterm. -/
private def spend (e : Expr) : Nat → Nat
  | 0 => 0
  | budget + 1 => match e with
    | .app a b | .lam _ a b _ | .forallE _ a b _ => spend b (spend a budget)
    | .letE _ a b c _ => spend c (spend b (spend a budget))
    | .mdata _ a | .proj _ _ a => spend a budget
    | _ => budget

def isPrintable (e : Expr) : Bool := spend e printLimit > 0

/-- Prints with the named options switched, and with the applications at `explicit` written out in full. -/
def print (e : Expr) (style : List (Name × Bool) := []) (explicit : Array Pos := #[]) : MetaM String := do
  let limits (options : Options) := if isPrintable e then (options.set `pp.maxSteps (10 * printLimit)).set `pp.deepTerms true else options
  withOptions (fun options => style.foldl (fun options (name, value) => options.set name value) (limits options)) do
    let stx ← delab e (explicit.foldl (fun marks pos => marks.insertAt pos `pp.explicit true) {})
    let format ← ppTerm stx
    let text := format.pretty 100
    -- Indentation grows with the square of the nesting.
    return if text.utf8ByteSize > 100000 then format.pretty (10 * text.utf8ByteSize) else text

/-- Whether the last of `xs` before `later` shows in the type of an explicit argument, of an instance, or of the result. -/
private def isInferred (x : Expr) (later : Array Expr) (result : Expr) : MetaM Bool :=
  pure (result.containsFVar x.fvarId!) <||> later.anyM fun y => do
    let declared ← y.fvarId!.getDecl
    return declared.type.containsFVar x.fvarId! && (declared.binderInfo.isExplicit || declared.binderInfo.isInstImplicit)

/-- Whether a reader who fills in the implicit argument as Lean would could be misled. -/
private def misleads (view : View) (parameter argument : Expr) (later : Array Expr) (result : Expr) : MetaM Bool := do
  let info ← parameter.fvarId!.getBinderInfo
  if ← pure info.isExplicit <||> isProof argument then return false
  let type ← inferType argument
  if info.isInstImplicit then
    if ← isImmaterialInstance type then return false
    let .some picked ← (try trySynthInstance type catch _ => pure .none) | return true
    return !(← sameInstance argument (← instantiateMVars picked)) || !(← overridingInstances view argument).isEmpty
  if ← isInferred parameter later result then return false
  forallTelescopeReducing type fun _ sort => return !sort.isSort || sort.isProp

/-- The applications whose printing hides more than types and proofs, each with what it hides. -/
partial def hidden (view : View) (statement : Expr) : MetaM (Array (Pos × String)) := do
  return (← visit .root statement |>.run #[]).2
where
  visit (pos : Pos) (e : Expr) : StateRefT (Array (Pos × String)) MetaM Unit := do
    if ← isProof e then return
    match e with
    | .mdata _ inner => visit pos inner
    | .proj _ _ inner => visit pos.pushProj inner
    | .lam name type body info | .forallE name type body info =>
      visit pos.pushBindingDomain type
      withLocalDecl name info type fun x => visit pos.pushBindingBody (body.instantiate1 x)
    | .letE name type value body _ =>
      visit pos.pushLetVarType type
      visit pos.pushLetValue value
      withLetDecl name type value fun x => visit pos.pushLetBody (body.instantiate1 x)
    | .app .. =>
      let arguments := e.getAppArgs
      let suspects ← forallBoundedTelescope (← inferType e.getAppFn) arguments.size fun parameters result =>
        parameters.mapIdxM fun i parameter => do
          -- The parameters are only for their types; they must not serve as instances.
          let outer := (← getLocalInstances).filter (!parameters.contains ·.fvar)
          withLCtx (← getLCtx) outer (misleads view parameter arguments[i]! (parameters.extract (i + 1)) result)
      if let some i := suspects.findIdx? id then
        let text ← print arguments[i]!
        modify (·.push (pos, text))
      visit (pos.pushNaryFn arguments.size) e.getAppFn
      for argument in arguments, i in [:arguments.size] do visit (pos.pushNaryArg arguments.size i) argument
    | _ => return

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

private def on (names : List Name) := names.map (`pp ++ ·, true)
private def off (names : List Name) := names.map (`pp ++ ·, false)

/-- Annotations that add types and change nothing else. -/
private def typeAnnotations := on [`funBinderTypes, `numericTypes, `coercions.types, `letVarTypes, `structureInstanceTypes]

/-- Ways to print, the most readable first. -/
private def styles : List (List (Name × Bool)) :=
  let binders := on [`funBinderTypes]
  [[], binders, on [`numericTypes], on [`coercions.types], binders ++ on [`coercions.types], binders ++ on [`numericTypes],
   typeAnnotations, binders ++ off [`fieldNotation], on [`analyze], binders ++ on [`analyze], typeAnnotations ++ on [`motives.all],
   typeAnnotations ++ on [`analyze, `proofs], typeAnnotations ++ on [`universes],
   typeAnnotations ++ on [`analyze, `natLit] ++ off [`fieldNotation, `coercions, `structureInstances],
   typeAnnotations ++ on [`explicit, `natLit], typeAnnotations ++ on [`explicit, `natLit, `universes] ++ off [`structureInstances],
   on [`all] ++ off [`proofs], on [`all]]

/-- The most readable text, from style number `first` on, that reads and has not been tried, with its style. -/
def nextOffer (setting : Setting) (statement : Expr) (plain : String) (first : Nat) (tried : Array String) : MetaM (Option (Nat × String × Reading)) := do
  let root := setting.root
  let mut tried := tried
  let mut explicit : Option (Array Pos) := none
  for (style, number) in styles.zipIdx.drop first do
    for (view, index) in setting.views.reverse.zipIdx do
      for marked in [false, true] do
        if marked && explicit.isNone then
          explicit := some ((← attempt (inScope root setting.view.env (hidden setting.view statement))).toOption.getD #[] |>.map (·.1))
        let marks := if marked then explicit.getD #[] else #[]
        if marked && marks.isEmpty then continue
        let printing := if number + index == 0 && !marked then pure plain else inScope root view.env (print statement style marks)
        let .ok text ← attempt printing | continue
        -- A private name is printed with a dagger outside its module.
        let text := text.replace "✝" ""
        unless tried.contains text do
          tried := tried.push text
          if let .ok reading ← read setting text then return some (number, text, reading)
  return none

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
        inScope scope view.env do
          refuseCaptures view scope text statement (isPrinted := true)
          if let some (name : Name) := (← overridingInstances view statement).back? then throwError "its printing hides `{name}`"
          refuseMisleadingParts view scope statement
        if index > 0 then return ← unlessTyped "the package's own printer does not show all of it"
        if let some name ← inScope scope view.env (oddName? statement) then return ← unlessTyped s!"`{name}` in it is one name"
        let some word ← shadowed? setting view scope plain | return {}
        unlessTyped s!"only in the namespace `{scope.namespace}`, where `{word}` means something else"
      found := found.push (match printing with | .ok printing => printing | .error objection => { objection })
      if found.any (·.objection.isEmpty) then return found
  return found

/-- Prints two terms in the plainest way that tells them apart. -/
def contrast (scope : Scope) (expected : Reading) (env : Environment) (actual : Expr) : MetaM (Option (String × String)) := do
  for style in [[], on [`funBinderTypes], typeAnnotations, on [`explicit], on [`explicit, `universes, `natLit], on [`all]] do
    let .ok before ← attempt (withEnv expected.env (print expected.term style)) | continue
    let .ok after ← attempt (inScope scope env (print actual style)) | continue
    if tokens before != tokens after then return (before, after)
  return none

end Formal.Reader
