import Formal.Reader.Elaborate
import Formal.Reader.Opens
/-!
Reads a row's text as one term. The text runs no tactic and no command, and is never unified with
the statement that it is to be compared with.

One rule keeps the package from choosing the meaning: what a name, a notation or an instance problem means in the
imports from outside the repository, it means in the text. The package only adds meanings where there were none.
-/
namespace Formal.Reader
open Lean Elab Meta Term Parser

/-- All the ways in which one row's text may be read, in order. -/
structure Setting where
  /-- The guarded view, unless it is `view` itself. -/
  guarded : Option View
  view : View
  root : Scope

def Setting.views (setting : Setting) := setting.guarded.toArray.push setting.view
def Setting.scopes (setting : Setting) := if setting.root.home.isAnonymous then #[setting.root] else #[setting.root, setting.root.atHome]

/-- A term, and the environment that holds what elaborating it declared. -/
structure Reading where
  term : Expr
  env : Environment

/-- The term, with the value of each matcher that reading it declared. -/
private partial def Reading.closed (view : View) (reading : Reading) : Expr := reading.term.replace fun
  | .const name levels => do
    guard (!view.env.contains name)
    let declared@(.defnInfo _) ← reading.env.find? name | none
    return closed view { reading with term := declared.instantiateValueLevelParams! levels }
  | _ => none

/-- Elaborates until no instance of the package overrides the imports, unless the text names it. Without `confirms`, only a hidden instance makes it check the parts. -/
private partial def readSyntax (view : View) (scope : Scope) (confirms : Bool) (stx : Syntax) (erased : Array Name := #[]) : MetaM Reading := withoutModifyingEnv do
  let env ← getEnv
  let { term, hasHiddenInstances, confirm } ← elaborate view scope (isPlain := !confirms) stx
  if let some name := term.getUsedConstants.find? view.isUnimported then throwError "unknown constant `{name}`"
  let overriding := (← overridingInstances view term).filter (!erased.contains ·)
  if overriding.isEmpty then
    if confirms || hasHiddenInstances then
      if let .error reason ← attempt confirm then view.noteChange reason *> throwError reason
    return { term, env := ← getEnv }
  setEnv env
  eraseInstances overriding *> eraseDefaultInstances overriding
  readSyntax view scope confirms stx (erased ++ overriding)

/-- The first of these that succeeds, or else the last error. -/
private def firstReading (ways : List (MetaM Reading)) : MetaM (Except String Reading) :=
  ways.foldlM (init := .error "") fun outcome way => if outcome.isOk then pure outcome else attempt way

/-- The sets of the package's instances that are put behind the imports', in turn. -/
private def demotions (view : View) := [view.outwardInstances, view.outwardInstances ++ view.decisionInstances].eraseDups

/-- Reads with the package's instances behind the imports'. Lean's own order may find the same instances by another path, and then that is taken. -/
private def readWithInstances (view : View) (scope : Scope) (stx : Syntax) : MetaM Reading := do
  let reading ← ofExcept (← firstReading ((demotions view).map (demoteInstances · *> readSyntax view scope true stx)))
  -- A pattern keeps no instance to compare.
  if hasPatterns reading.env reading.term || !reading.term.getUsedConstants.any view.outwardInstances.contains then return reading
  let .ok inOrder ← attempt (readSyntax view scope false stx) | return reading
  return if ← pure !hasPatterns inOrder.env inOrder.term <&&> sameMeaning view reading.term inOrder.term then inOrder else reading

/-- A part may lack its imported meaning only until a later type is known. So the package's must be one that the whole text cannot do without. -/
private partial def readOverloaded (view : View) (scope : Scope) (stages : List (MetaM Unit)) (stx : Syntax) : MetaM (Except String Reading) := do
  let places ← IO.mkRef #[]
  let noting := { view with noteOverload := fun node => places.modify fun all => if all.contains node.getRange? then all else all.push node.getRange? }
  let outcome ← firstReading (stages.map (· *> readWithInstances noting scope stx))
  let used ← places.get
  let without (drops : Syntax → Bool) := stx.rewriteBottomUp fun node => if node.isOfKind overloadKind && drops node then node[0] else node
  let reads (stx : Syntax) := stages.anyM fun stage => (demotions view).anyM fun names =>
    Except.isOk <$> attempt (stage *> demoteInstances names *> readSyntax view scope false stx)
  -- One that was never used may still have upset the order of work.
  let unused := if outcome.isOk then #[] else #[without (!used.contains ·.getRange?)]
  for fewer in used.map (fun place => without (·.getRange? == place)) ++ unused do
    if ← pure (!fewer.structEq stx) <&&> reads fewer then return ← readOverloaded view scope stages fewer
  return outcome

/-- Reads with the package's declarations alone. If that decides a proposition, Lean would have taken the package's way to do so, which is equal. -/
private def readPlainly (view : View) (scope : Scope) (stx : Syntax) : MetaM Reading := do
  let readWith (decisions : Bool) := withoutModifyingEnv (makePlain view decisions *> withoutAliases view *> readSyntax view scope false stx)
  let reading ← readWith false
  let decides (name : Name) := (reading.env.find? name).any (·.type.getUsedConstants.any [``Decidable, ``DecidableEq, ``DecidableRel, ``DecidablePred].contains)
  unless !view.decisionInstances.isEmpty && reading.term.getUsedConstants.any decides do return reading
  let .ok other ← attempt (readWith true) | return reading
  return if ← sameMeaning view (other.closed view) (reading.closed view) then other else reading

private def prepare (view : View) (scope : Scope) (overloads : Bool) (stx : Syntax) : MetaM Syntax := do
  bindImportedNames view scope overloads (← disarm (fun node => (ownCategory? view node.getKind).isSome || !node.getHeadInfo matches .original ..) stx)

/-- Tries the text with ever more of the package: its declarations, then its aliases and instances, its coercions, its unification hints, and last its overloads. -/
private def readIn (view : View) (scope : Scope) (text : String) : MetaM (Except String Reading) := attempt do
  if let some name := view.impostors.find? (!view.isUnimported ·) then throwError "the package poses as an imported declaration, or as a part of one: `{name}`"
  let (parsed, overloads) ← parse view scope text
  inScope scope view do
    let plain ← prepare view scope false parsed
    let addsMore := !view.ownInstances.isEmpty || !view.ownAliases.isEmpty
    let withHints := withoutCoercions view :: coercionChoices view
    let stages := withHints.map (withoutHints view *> ·)
    let outcome ← firstReading <| readPlainly view scope plain ::
      ((if addsMore then stages else []) ++ if view.hasOwnHints then withHints else []).map (· *> readWithInstances view scope plain)
    if let .ok reading := outcome then return reading
    let overloaded := withoutOverloadedPatterns (← prepare view scope true (← (withOverloads overloads parsed).run'))
    if (overloaded.find? (·.isOfKind overloadKind)).isNone then return ← ofExcept outcome
    ofExcept (← readOverloaded view scope stages overloaded)

/-- Lean opens the constant's namespace, and a reading does not. A text may not read as something else with the imports' scoped instances and notation there. -/
private def refuseOtherReadingAtHome (view : View) (scope : Scope) (text : String) (reading : Reading) : MetaM Unit := do
  let closed := scope.atHome.enclosing.filter (!scope.activated.contains ·)
  let opened := { scope with activated := closed ++ scope.activated, dormant := #[] }
  let parsed (scope : Scope) := return (← attempt (parse view scope text)).toOption.map (·.1)
  unless ← pure (closed.any (view.hasScoped instanceExtension)) <||> pure (closed.any (changesOtherSyntax view)) <||>
    pure (closed.any (view.hasScoped parserExtension)) <&&> return (← parsed opened) != (← parsed scope) do return
  if (← parsed opened).isNone then return
  let other ← ofExcept ((← readIn view opened text).mapError (s!"it does not read with the scoped instances and notation of `{scope.home}`: {·}"))
  unless ← inScope scope view (sameMeaning view (other.closed view) (reading.closed view)) do
    throwError "it means something else with the scoped instances and notation of `{scope.home}`; open that namespace, or say which is meant"

/-- What a text that does not read determines by itself. -/
def readInPart (view : View) (scope : Scope) (text : String) : MetaM (List Expr) := do
  let parsed := (← parse view scope text).1
  inScope scope view do
    let plain ← prepare view scope false parsed
    withoutHints view *> withoutCoercions view *> demoteInstances (view.outwardInstances ++ view.decisionInstances)
    elaborateInPart view plain

/--
The first reading that there is, else an error of the last view. The package's code takes part only if the text has its notation.
It throws if the package captures a name in any attempt, changes a part of a text that then does not read, or uses up the heartbeats,
since a failure that the package caused must not lead to another reading.
-/
def read (setting : Setting) (text : String) : MetaM (Except String Reading) := withCurrHeartbeats do
  let (root, text) := withOpens setting.view setting.root text
  if let some word := root.unknownOpen then throwError "unknown namespace `{word}`"
  let scopes := { setting with root }.scopes
  let (captured, changed, ambiguous) := (← IO.mkRef none, ← IO.mkRef none, ← IO.mkRef none)
  let mut errors := #[]
  for (view, index) in setting.views.zipIdx do
    unless ← pure (index == 0) <||> scopes.anyM (usesOwnNotation view · text) do continue
    errors := #[]
    for scope in ← withNeededNamespaces view scopes text do
      let view := { view with noteCapture := captured.set ∘ some, noteChange := changed.set ∘ some, noteAmbiguity := ambiguous.set ∘ some }
      let outcome ← readIn view scope text
      if let .ok reading := outcome then
        refuseOtherReadingAtHome { view with noteChange := view.noteCapture } scope text reading
      Core.checkMaxHeartbeats "reading"
      if let some (reason : String) ← captured.get then throwError reason
      match outcome with
      | .ok reading => return .ok reading
      | .error reason =>
        if let some (change : String) ← changed.get then throwError change
        errors := errors.push reason
  if let some (reason : String) ← ambiguous.get then throwError reason
  -- Where a name is unknown at the root, the constant's namespace has the error that matters.
  return .error ((errors.find? fun error => (error.splitOn "nknown identifier").length == 1).getD errors[0]!)

end Formal.Reader
