import Formal.Reader.Print
/-!
A text that does not read may still be how the statement prints, with types left out. Then it is read with the fewest
of those types that make it read. So the statement supplies a type only where the text gives it no other.
-/
namespace Formal.Reader
open Lean Meta PrettyPrinter SubExpr

/-- The options that make the printer show one type. -/
private abbrev Annotation := Array (Pos × Name)

/-- Whether a type has no value in it but variables, or is that of a variable. -/
private partial def isEvident (type : Expr) : MetaM Bool := do
  if type.isFVar || (← getLCtx).any (·.type == type) then return true
  if type.isForall || type.isLambda then
    return ← isEvident type.bindingDomain! <&&> withLocalDeclD .anonymous type.bindingDomain! (isEvident <| type.bindingBody!.instantiate1 ·)
  isProof type <||> (return (← isClass? (← inferType type)).isSome) <||> (isTypeFormer type <&&> type.getAppArgs.allM isEvident)

/-- What a printing leaves out at an application: its type, if its arguments may not give that, and a type argument that nothing gives. -/
private def annotationsOfApplication (pos : Pos) (e : Expr) : MetaM (Array Annotation) := do
  let arguments := e.getAppArgs
  let (isOpen, unshown) ← forallBoundedTelescope (← inferType e.getAppFn) arguments.size fun parameters result => do
    let implicit ← parameters.zipIdx.filterM fun (x, _) => return (← x.fvarId!.getBinderInfo) matches .implicit | .strictImplicit
    let explicit ← parameters.filterM fun x => return (← x.fvarId!.getBinderInfo).isExplicit
    let unshown ← implicit.filterM fun (x, _) => notM (isInferred x explicit (mkSort .zero))
    return (unshown.any (result.containsFVar ·.1.fvarId!), (unshown.filter (!result.containsFVar ·.1.fvarId!)).map (·.2))
  let named ← unshown.filterM fun i => isTypeFormer arguments[i]! <&&> isEvident arguments[i]!
  let ascribed ← (pure isOpen <||> isConstructorApp e) <&&> (inferType e >>= isEvident)
  return (if ascribed then #[#[(pos, `pp.analysis.needsType)]] else #[]) ++ named.map fun i => #[(pos.pushNaryArg arguments.size i, `pp.analysis.namedArg)]

/-- The types that a printing may leave out, those of variables first. A class is not among them, since it would make its variable an instance. -/
private def annotationsOf (statement : Expr) : MetaM (Array Annotation × Array Annotation) := do
  let (variables, others) := (← IO.mkRef #[], ← IO.mkRef #[])
  forEachPart (e := statement) fun pos e => do
    match e with
    | .lam _ type .. | .letE _ type .. =>
      -- A notation that binds a variable may look at the options of its own place.
      let places := if pos.isRoot || e.isLet then #[pos] else #[pos, pos.tail]
      if ← (return (← isClass? type).isNone) <||> isImmaterialInstance type then
        variables.modify (·.push (places.map (·, if e.isLet then `pp.letVarTypes else `pp.funBinderTypes)))
    | .app .. =>
      let found ← annotationsOfApplication pos e
      others.modify (· ++ found)
    | _ => return
  return (← variables.get, ← others.get)

/-- Drops from `kept ++ doubtful` those of `doubtful` that `suffices` can do without, the later ones first. -/
private partial def withoutNeedless {α} («suffices» : Array α → MetaM Bool) (kept doubtful : Array α) : MetaM (Array α) := do
  if ← pure doubtful.isEmpty <||> «suffices» kept then return #[]
  if doubtful.size == 1 then return doubtful
  let (early, late) := (doubtful.extract 0 (doubtful.size / 2), doubtful.extract (doubtful.size / 2))
  let late ← withoutNeedless «suffices» (kept ++ early) late
  return (← withoutNeedless «suffices» (kept ++ late) early) ++ late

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

/-- A way in which a statement prints as some text. -/
structure Printing where
  /-- What is wrong with it, unless `reading` is the statement. -/
  objection : String
  /-- It with the types that it needs, and what that reads as. -/
  typed : String := ""
  reading : Option Reading := none

private def withNeededTypes (setting : Setting) (view : View) (scope : Scope) (statement : Expr) (plain : String) : MetaM Printing := do
  let printWith (annotations : Array Annotation) : MetaM String := return (← inScope scope view (print statement [] annotations.flatten)).replace "✝" ""
  let reads (annotations : Array Annotation) : MetaM Bool := return (← read setting (← printWith annotations)).isOk
  let (variables, others) ← inScope scope view (annotationsOf statement)
  let needsOthers ← pure !others.isEmpty <&&> notM (reads variables)
  let mut needed := if needsOthers then variables ++ others else variables
  discard <| ofExcept ((← read setting (← printWith needed)).mapError (s!"it does not read with its types either: {·}"))
  repeat
    let count := needed.size
    needed ← withoutNeedless reads #[] needed
    if needed.size == count then break
  let typed ← printWith needed
  if setting.guarded.isSome && view.hasOwnNotation && !annotates (tokens typed).toList (tokens (plain.replace "✝" "")).toList then
    throwError "the package's own printer does not show all of it"
  return { objection := s!"`{typed}` reads as something else", typed, reading := ← ofExcept (← read setting typed) }

/-- The ways in which the statement prints as a text that does not read. -/
def printingsAs (setting : Setting) (statement : Expr) (text : String) : MetaM (Array Printing) := do
  unless isPrintable statement do return #[]
  -- A private name is printed with a dagger outside its module.
  let privateParts := (statement.getUsedConstants.filter isPrivateName).toList.flatMap fun name => partsOf (privateToUserName name).toString
  let wanted := (tokens text).map fun token =>
    if isIdFirst token.front && (partsOf token).all fun part => !part.contains '✝' || privateParts.contains (part.replace "✝" "") then token.replace "✝" "" else token
  let mut found : Array Printing := #[]
  for view in setting.views do
    let mut tried := #[]
    for scope in setting.scopes do
      let .ok plain ← attempt (inScope scope view (print statement)) | continue
      if tokens plain != wanted && tokens plain != tokens text || tried.contains plain then continue
      tried := tried.push plain
      let printing ← match ← attempt (withNeededTypes setting view scope statement plain) with
        | .ok printing => pure printing
        | .error objection => pure { objection }
      let hiddenPart := (← attempt (inScope scope view (hidden view statement))).toOption.bind (·[0]?)
      found := found.push (hiddenPart.elim printing fun (_, part) => { printing with objection := s!"its printing hides `{part}`" })
  return found

end Formal.Reader
