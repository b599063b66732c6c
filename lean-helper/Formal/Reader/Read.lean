import Formal.Reader.Capture
import Formal.Reader.Notation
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
  home : Option Scope

def Setting.views (setting : Setting) := setting.guarded.toArray.push setting.view
def Setting.scopes (setting : Setting) := #[setting.root] ++ setting.home.toArray

/-- Proofs are not compared, so `⋯` stands for any proof, and for nothing else. -/
private def elabProof : TermElab := fun _ expected? => do
  tryPostponeIfNoneOrMVar expected?
  let some expected := expected? | throwError "`⋯` and `by` stand only for proofs"
  unless ← isProp expected do
    tryPostpone
    throwError "`⋯` and `by` stand only for proofs"
  return mkApp (mkConst ``lcProof) expected

private def refusePlaceholder : TermElab := fun stx _ => do
  if (← read).inPattern || !stx.getHeadInfo matches .original .. then throwUnsupportedSyntax
  throwError "a statement may hold no placeholder"

private def anyProof : Syntax := Unhygienic.run `(tactic| exact ⋯)

private def prepend {γ} (table : KeyedDeclsAttribute γ) (key : Name) (value : γ) (env : Environment) : Environment :=
  -- Lean 4.24 lacks the last field.
  table.ext.addLocalEntry env (by first | exact { key, declName := key, value, isBuiltin := true } | exact { key, declName := key, value })

/-- Puts the rules above before Lean's own. -/
def withReadingRules (env : Environment) : Environment :=
  env |> prepend termElabAttribute ``Term.omission elabProof
    |> prepend termElabAttribute ``Term.hole refusePlaceholder
    |> prepend macroAttribute ``tacticGet_elem_tactic (fun _ => pure anyProof)

/-- Replaces tactic blocks, and refuses the terms that run code or look up a type. -/
private def disarm (view : View) (stx : Syntax) : CoreM Syntax := stx.replaceM fun node => do
  if node.isOfKind ``Tactic.tacticSeq then return some (mkNode ``Tactic.tacticSeq #[mkNode ``Tactic.tacticSeq1Indented #[mkNullNode #[anyProof]]])
  if node.isOfKind ``Term.syntheticHole || node.isOfKind ``Level.hole then throwError "a statement may hold no placeholder"
  if node.isOfKind ``Term.open then throwError "`open` may stand only at the start of a statement, and before whole namespaces"
  for part in node.getArgs do
    let word := stringOf (part.getAtomVal.toList.filter (!·.isWhitespace))
    if (word.endsWith "%" && word.front.isAlpha || ["by_elab", "include_str", "set_option", "unsafe", "idbg"].contains word) &&
        (ownCategory? view node.getKind).isNone then
      throwError "a statement may not use `{word}`"
  return none

private def context : Term.Context := { declName? := some `_formal_statement, errToSorry := false }

private def runElab {α} (view : View) (context : Term.Context) (action : TermElabM α) : MetaM α := do
  modifyEnv (prepend termElabAttribute ``Term.explicit (refuseLeadingConstructor view) ∘ prepend termElabAttribute overloadKind (elabOverload view))
  action.run' context

/-- Universe names bind freely; every other name must be known. -/
private def elabStatement (stx : Syntax) : TermElabM Expr := do
  let mut names := #[]
  for node in stx.topDown do
    if [``Term.type, ``Term.sort, ``Term.explicitUniv].contains node.getKind then
      for part in (mkNullNode (node.getArgs.extract 1)).topDown do
        if part.isIdent && !names.contains part.getId then names := names.push part.getId
  setLevelNames names.toList
  elabType stx

private def withoutHints (view : View) : MetaM Unit := do
  if view.hasOwnHints then modifyEnv fun env => unificationHintExtension.modifyState env fun _ => unificationHintExtension.getState view.imported

private def withoutCoercions (view : View) : MetaM Unit := eraseInstances (view.ownCoercions.map (·.1))

/-- Leaves of the package only its declarations, and the instances that cannot change what the imports mean. -/
private def declarationsOnly (view : View) : MetaM Unit := do
  withoutHints view *> withoutCoercions view *> eraseInstances view.outwardInstances
  modifyEnv fun env => defaultInstanceExtension.setState (Lean.aliasExtension.setState env (Lean.aliasExtension.getState view.imported))
    (defaultInstanceExtension.getState view.imported)

private def complete (term : Expr) : TermElabM Expr := do
  synthesizeSyntheticMVarsNoPostponing
  if let some error := (← Core.getMessageLog).toList.find? (·.severity == .error) then throwError error.data
  instantiateMVars term

/-- The syntax of a part with the terms of `given` in their places, and with only the imported meaning of each other overload. -/
private partial def plainly (part : TermInfo) (given : Array TermInfo) (stx : Syntax) : TermElabM Syntax := stx.replaceM fun node => do
  let isHere (inner : TermInfo) :=
    node.getKind == inner.stx.getKind && node.getRange?.isSome && node.getRange? == inner.stx.getRange? && inner.lctx.numIndices == part.lctx.numIndices
  if let some inner := given.find? isHere then return some (← exprToSyntax inner.expr).raw
  if node.isOfKind overloadKind then some <$> plainly part given node[0] else return none

/-- Whether a part means the same with only the package's declarations, if it reads so once `given` have their terms in their places. -/
private def agreesPlainly (view : View) (part : TermInfo) (given : Array TermInfo) : MetaM (Except String Bool) :=
  withLCtx part.lctx #[] <| withLocalInstances (part.lctx.decls.toList.filterMap id) <| attempt <| TermElabM.run' (ctx := context) do
    declarationsOnly view *> eraseInstances view.immaterialInstances
    let stx ← plainly part given part.stx
    let some expected := part.expectedType? | elabTerm stx none *> synthesizeSyntheticMVars *> return true
    let plainer ← complete (← elabTerm stx expected)
    if plainer.hasExprMVar || !(← isDefEq (← inferType plainer) (← inferType part.expr)) then throwError "it is undetermined"
    isDefEq plainer part.expr

/--
Refuses a reading if one of its parts has another meaning with less of the package, which one part may need and another not.
That includes a name which a macro wrote, and which the package has too. Returns the smallest parts that do need more.
-/
private partial def refuseChangedParts (view : View) (scope : Scope) (usesMore : Bool) : InfoTree → TermElabM (Array TermInfo)
  | .context _ tree => refuseChangedParts view scope usesMore tree
  | .hole id => do (← getInfoState).assignment[id].elim (pure #[]) (refuseChangedParts view scope usesMore)
  | .node info children => do
    let inChildren (usesMore : Bool) := children.toArray.flatMapM (refuseChangedParts view scope usesMore)
    let .ofTermInfo part := info | inChildren usesMore
    let part := { part with expr := ← instantiateMVars part.expr, expectedType? := ← part.expectedType?.mapM instantiateMVars }
    if part.stx.isIdent && !part.stx.getHeadInfo matches .original .. then
      let meant := (importedMeaning view scope part.stx.getId).map (·.1)
      if part.expr.constName?.any fun name => !meant.isEmpty && !meant.contains name && (view.declares name || view.ownAliases.contains name) then
        throwError "the package's `{part.expr}` takes the place of an imported name"
    if !usesMore || part.elaborator.isAnonymous || part.expr.hasExprMVar || part.expectedType?.any (·.hasExprMVar) then return ← inChildren usesMore
    let reads (given : Array TermInfo) : TermElabM Bool := do
      let agrees ← agreesPlainly view part given
      if agrees matches .ok false then withLCtx part.lctx #[] <| throwError "`{part.expr}` means something else in the imports"
      return agrees.isOk
    if ← reads #[] then return ← inChildren part.expectedType?.isNone
    let needy ← inChildren true
    return if ← pure !needy.isEmpty <&&> reads needy then needy else #[part]

/-- `usesMore` says that more of the package is in force than its declarations. -/
private def elaborate (view : View) (scope : Scope) (usesMore : Bool) (stx : Syntax) : MetaM Expr := runElab view context do
  enableInfoTree (usesMore || !scope.namespace.isAnonymous)
  let term ← instantiateMVars (← levelMVarToParam (← complete (← elabStatement stx)))
  if term.hasMVar || term.hasFVar || term.hasSyntheticSorry then throwError "the text leaves a part of the statement undetermined"
  let trees ← getResetInfoTrees
  enableInfoTree false
  trees.forM (discard <| refuseChangedParts view scope usesMore ·)
  return term

/-- A term, and the environment that holds what elaborating it declared. -/
structure Reading where
  term : Expr
  env : Environment

/-- Elaborates until no instance of the package overrides the imports, unless the text names it. -/
private partial def readSyntax (view : View) (scope : Scope) (usesMore : Bool) (stx : Syntax) (erased : Array Name := #[]) : MetaM Reading := withoutModifyingEnv do
  let env ← getEnv
  let term ← elaborate view scope usesMore stx
  if let some name := term.getUsedConstants.find? view.isUnimported then throwError "unknown constant `{name}`"
  let overriding := (← overridingInstances view term).filter (!erased.contains ·)
  if overriding.isEmpty then return { term, env := ← getEnv }
  setEnv env
  eraseInstances overriding
  readSyntax view scope usesMore stx (erased ++ overriding)

/-- Tries the text with ever more of the package: its declarations, then its aliases and instances, its coercions, its unification hints, and last its overloads. -/
private def readIn (view : View) (scope : Scope) (text : String) : MetaM (Except String Reading) := attempt do
  let (plain, overloaded) ← parse view scope text
  inScope scope view.env do
    let plain ← bindImportedNames view scope (overloads := false) (← disarm view plain)
    -- Behind the imports' instances, the package's cannot make a reading fail.
    let demote := demoteInstances (view.outwardInstances ++ view.immaterialInstances)
    let mut outcome ← attempt (declarationsOnly view *> readSyntax view scope false plain)
    unless outcome.isOk || view.immaterialInstances.isEmpty do
      outcome ← attempt (declarationsOnly view *> eraseInstances view.immaterialInstances *> readSyntax view scope false plain)
    let addsMore := !view.ownInstances.isEmpty || !view.ownAliases.isEmpty || view.hasOwnDefaults
    let base := withoutHints view *> withoutCoercions view
    let coercing := (coercionChoices view).map (withoutHints view *> ·)
    for stage in (if addsMore then [base] else []) ++ coercing ++ if view.hasOwnHints then [withoutCoercions view] else [] do
      for prepare in if view.outwardInstances.isEmpty then [stage] else [stage, stage *> demote] do
        unless outcome.isOk do outcome ← attempt (prepare *> readSyntax view scope true plain)
    if let .ok reading := outcome then return reading
    let overloaded ← bindImportedNames view scope (overloads := true) (← disarm view overloaded.get)
    if (overloaded.find? (·.isOfKind overloadKind)).isSome then
      refuseSpoilers view scope text plain
      for stage in base :: coercing do
        unless outcome.isOk do outcome ← attempt (stage *> demote *> readSyntax view scope true overloaded)
    ofExcept outcome

/-- Moves each leading `open … in` from a text to its scope. A name there stands for every namespace that it could mean. -/
private partial def withOpens (env : Environment) (scope : Scope) (text : String) : Scope × String :=
  match text.toList.splitBy (·.isWhitespace == ·.isWhitespace) |>.map stringOf |>.dropWhile (·.front.isWhitespace) with
  | "open" :: rest =>
    let words := (rest.takeWhile (· != "in")).filter (!·.front.isWhitespace)
    let add (scope : Scope) (word : String) :=
      let found := ((#[Name.anonymous] ++ scope.enclosing ++ scope.opens).map (· ++ word.toName)).filter env.isNamespace
      if words.contains "scoped" then { scope with activated := scope.activated ++ found } else { scope with opens := scope.opens ++ found.filter (!scope.opens.contains ·) }
    if !rest.contains "in" || words.any fun word => wordsOf word != [word] || word == "hiding" then (scope, text)
    else withOpens env (words.foldl add scope) (String.join ((rest.dropWhile (· != "in")).drop 1))
  | _ => (scope, text)

/-- The first reading that there is, else an error of the last view. The package's code takes part only if the text has its notation. -/
def read (setting : Setting) (text : String) : MetaM (Except String Reading) := do
  let scopes := setting.scopes.map fun scope => if (text.splitOn "open").length > 1 then withOpens setting.view.env scope text else (scope, text)
  let mut errors := #[]
  for (view, index) in setting.views.zipIdx do
    unless ← pure (index == 0) <||> scopes.anyM (fun (scope, text) => usesOwnNotation view scope text) do continue
    errors := #[]
    for (scope, text) in scopes do
      match ← readIn view scope text with
      | .ok reading => return ← attempt (inScope scope view.env (refuseCaptures view scope text reading.term) *> pure reading)
      | .error reason => errors := errors.push reason
  -- Where a name is unknown at the root, the constant's namespace has the error that matters.
  return .error ((errors.find? fun error => (error.splitOn "nknown identifier").length == 1).getD errors[0]!)

/-- As much of a text as Lean can determine. The rest stays a metavariable or a `sorry`. -/
def readInPart (view : View) (scope : Scope) (text : String) : MetaM Expr := do
  let plain ← bindImportedNames view scope (overloads := false) (← disarm view (← parse view scope text).1)
  withoutHints view *> withoutCoercions view *> demoteInstances (view.outwardInstances ++ view.immaterialInstances)
  runElab view { context with errToSorry := true } do
    let term ← elabStatement plain
    synthesizeSyntheticMVarsNoPostponing (ignoreStuckTC := true)
    instantiateMVars term

end Formal.Reader
