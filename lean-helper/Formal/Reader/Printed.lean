import Formal.Reader.Annotations
/-!
A text that does not read may still be how the statement prints, with types left out. Then it is read with the fewest
of those types that make it read. So the statement supplies a type only where the text gives it no other.
-/
namespace Formal.Reader
open Lean Meta

/-- Drops from `kept ++ doubtful` those of `doubtful` that `suffices` can do without, the later ones first. -/
private partial def withoutNeedless {α} («suffices» : Array α → MetaM Bool) (kept doubtful : Array α) : MetaM (Array α) := do
  if ← pure doubtful.isEmpty <||> «suffices» kept then return #[]
  if doubtful.size == 1 then return doubtful
  let (early, late) := (doubtful.extract 0 (doubtful.size / 2), doubtful.extract (doubtful.size / 2))
  let late ← withoutNeedless «suffices» (kept ++ early) late
  return (← withoutNeedless «suffices» (kept ++ late) early) ++ late

/-- A type that a text read in part determines, and the other one that the statement has in its place. With `isGuessed`, only those of variables count. -/
private partial def typeClash? (read actual : Expr) (isGuessed := false) : MetaM (Option (Expr × Expr)) := do
  match read, actual with
  | .lam _ type body _, .lam name type' body' info | .forallE _ type body _, .forallE name type' body' info =>
    typeClash? type type' (isGuessed && actual.isForall) <||>
      withLocalDecl name info type' fun x => typeClash? (body.instantiate1 x) (body'.instantiate1 x) (isGuessed && actual.isForall)
  | .letE _ type value body _, .letE name type' value' body' _ =>
    typeClash? type type' <||> typeClash? value value' <||> withLetDecl name type' value' fun x => typeClash? (body.instantiate1 x) (body'.instantiate1 x)
  | .proj _ _ inner, .proj _ _ inner' => typeClash? inner inner' isGuessed
  | read, actual =>
    if ← pure (read.getAppFn.isMVar || read.isAppOf ``sorryAx) <||> isProof actual then return none
    let isAlike := read.getAppNumArgs == actual.getAppNumArgs && read.isApp
    let isMatch := isMatcherAppCore (← getEnv) actual
    if ← pure (!isMatch && (!isAlike || read.getAppFn.constName? != actual.getAppFn.constName?)) <&&> isTypeFormer actual <&&> notM (isPredicate actual) then
      -- A synonym is another type, since it has other instances.
      return if ← pure isGuessed <||> withReducible (isDefEqGuarded read actual) then none else some (read, actual)
    unless isAlike || isMatch do return none
    -- Beside a value that did not read, Lean has only guessed the types.
    let isGuessed ← pure (isGuessed || read.hasSyntheticSorry) <&&> notM (actual.getAppArgs.anyM isPredicate)
    -- A matcher has as many parameters as its types need.
    let arguments := (read.getAppArgs.reverse.zip actual.getAppArgs.reverse).extract 0 (actual.getAppNumArgs - ((← getMatcherInfo? actual.getAppFn.constName).elim 0 (·.numParams)))
    (if isMatch then pure none else typeClash? read.getAppFn actual.getAppFn) <||> arguments.reverse.findSomeM? fun (a, b) => typeClash? a b isGuessed
where
  isPredicate (e : Expr) : MetaM Bool := do forallTelescopeReducing (← inferType e) fun _ sort => return sort.isProp

/-- A type that is filled in may not decide one that the text has by default. -/
private def refuseOtherTypes (view : View) (scope : Scope) (text : String) (statement : Expr) : MetaM Unit := inScope scope view do
  let readings ← readInPart view scope text
  withoutHints view
  if let some (meant, actual) ← readings.findSomeM? fun read => typeClash? (withoutMData read) statement then
    throwError "its printing hides `{← print actual}`, where the text means `{← print meant}`"

/-- A way in which a statement prints as some text. -/
structure Printing where
  /-- What is wrong with it, unless `reading` is the statement. -/
  objection : String
  /-- It with the types that it needs, and what that reads as. -/
  typed : String := ""
  reading : Option Reading := none

/-- Reads the text that `write` makes of the fewest types, and of no `others` if those of `variables` are enough. -/
private def withNeededTypes {α} (setting : Setting) (write : Array α → MetaM String) (variables others : Array α)
    (confirm : Array α → Expr → MetaM Unit := fun _ _ => pure ()) : MetaM Printing := do
  let readWith (types : Array α) := do read setting (withoutDaggers (← write types))
  let reads (types : Array α) := Except.isOk <$> readWith types
  let needsOthers ← pure !others.isEmpty <&&> notM (reads variables)
  let mut needed := if needsOthers then variables ++ others else variables
  discard <| ofExcept ((← readWith needed).mapError (s!"it does not read with its types either: {·}"))
  repeat
    let count := needed.size
    needed ← withoutNeedless reads #[] needed
    if needed.size == count then break
  let typed := withoutDaggers (← write needed)
  let reading ← ofExcept (← readWith needed)
  withEnv reading.env (confirm needed reading.term)
  return { objection := s!"`{typed}` reads as something else", typed, reading }

/-- A variable of a `fun` or an `∃` that has no type in a text. `separator` sets it apart from the one before. -/
private structure Untyped where
  name : Syntax
  separator : String

private def untypedIn (node : Syntax) : Array Untyped :=
  if node.isOfKind ``Parser.Term.basicFun && node[1].isNone then (node[0].getArgs.filter (·.isIdent)).map (⟨·, ""⟩)
  else if node[1][0].isOfKind ``unbracketedExplicitBinders && node[1][0][1].isNone then
    node[1][0][0].getArgs.mapIdx fun i binder => ⟨binder[0], if i == 0 then "" else s!", {node[0].getAtomVal} "⟩
  else #[]

/-- The package's printers could add more than types. So where they made the text, the types of its variables are put into the text itself. -/
private def withTypesInserted (setting : Setting) (guarded : View) (scope : Scope) (statement : Expr) (text : String) : MetaM Printing := do
  let types ← IO.mkRef #[]
  inScope scope guarded <| forEachPart (e := statement) fun _ e => do
    if let .lam name type .. := e then
      let printed ← print type [(`pp.funBinderTypes, true)]
      if ← mayBeFilledIn type then types.modify (·.push (name.eraseMacroScopes, printed))
  let mut variables : Array Untyped := #[]
  for node in (← parse setting.view scope text).1.topDown do variables := variables ++ untypedIn node
  let start (x : Untyped) := (x.name.getPos?.getD default).byteIdx
  let ordered := (variables.filter (·.name.isIdent)).qsort (start · < start ·)
  let typeOf (i : Nat) (x : Untyped) : MetaM (Option String) := do
    let namesakesBefore := ((ordered.extract 0 i).filter (·.name.getId == x.name.getId)).size
    return (((← types.get).filter (·.1 == x.name.getId))[namesakesBefore]?).map (·.2)
  let write (typed : Array Nat) : MetaM String := do
    let slice (first last : Nat) := String.fromUTF8! (text.toUTF8.extract first last)
    let mut (written, done) := ("", 0)
    for x in ordered, i in [:ordered.size] do
      let stop := (x.name.getTailPos?.getD default).byteIdx
      let type? := (← typeOf i x).filter fun _ => typed.contains i
      written := written ++ slice done (start x - x.separator.length.min 1) ++ x.separator ++ type?.elim (slice (start x) stop) (s!"({slice (start x) stop} : {·})")
      done := stop
    return written ++ slice done text.utf8ByteSize
  -- A type was judged where the statement has it, and may mean a class here.
  withNeededTypes setting write (Array.range ordered.size) #[] fun typed term => forEachPart (e := term) fun _ e => do
    let .lam name type .. := e | return
    if ← pure (typed.any (ordered[·]?.any (·.name.getId == name))) <&&> notM (mayBeFilledIn type) then throwError "its printing hides the class of `{name}`"

/-- The ways in which the statement prints as a text that does not read. -/
def printingsAs (setting : Setting) (statement : Expr) (text : String) : MetaM (Array Printing) := do
  unless isPrintable statement do return #[]
  -- A private name is printed with a dagger outside its module.
  let privateParts := (statement.getUsedConstants.filter isPrivateName).toList.flatMap fun name => partsOf (privateToUserName name).toString
  let wanted := (tokens text).map fun token =>
    if isIdFirst token.front && (partsOf token).all fun part => !part.contains '✝' || privateParts.contains (part.replace "✝" "") then token.replace "✝" "" else token
  let mut found : Array Printing := #[]
  let mut tried := #[]
  for ((view, index), scope) in setting.views.zipIdx.flatMap fun view => setting.scopes.map (view, ·) do
    let .ok plain ← attemptAlone (inScope scope view (print statement)) | continue
    if tokens plain != wanted && tokens plain != tokens text || tried.contains plain then continue
    tried := tried.push plain
    let outcome ← attemptAlone do
      if let some name := nameWithTwin? text then throwError "only its dagger tells `{name}` from another name"
      let parsed (text : String) := return (← parse view scope (withoutDaggers text)).1
      unless (← parsed text).structEq (← parsed plain) do throwError "its white space gives it another meaning"
      ofExcept (← attemptAlone (refuseOtherTypes view scope (withoutDaggers plain) statement))
      if index > 0 then return ← withTypesInserted setting (setting.guarded.getD view) scope statement (withoutDaggers plain)
      let (variables, others) ← inScope scope view (annotationsOf statement)
      withNeededTypes setting (fun shown => inScope scope view (print statement [] shown.flatten)) variables others
    let printing := match outcome with | .ok printing => printing | .error objection => { objection }
    let hiddenPart := (← attemptAlone (inScope scope view (hidden view statement))).toOption.bind (·[0]?)
    found := found.push (hiddenPart.elim printing fun (_, part) => { printing with objection := s!"its printing hides `{part}`" })
  return found

end Formal.Reader
