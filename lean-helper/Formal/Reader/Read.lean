import Lean.Elab.SyntheticMVars
import Lean.Elab.Command
import Formal.Form
import Formal.Reader.View
/-!
Reads a row's text as one term. The text runs no tactic and no command, and is never unified with
the statement that it is to be compared with. Of two readings, the one that needs less of the package wins.
-/
namespace Formal.Reader
open Lean Elab Meta Term Parser

/-- Where a text is read. -/
structure Scope where
  «namespace» : Name := .anonymous
  opens : Array Name := #[]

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
  table.ext.addLocalEntry env { key, declName := key, value, isBuiltin := true }

/-- Puts the rules above before Lean's own. It also hides the list of all constants, which Lean
would search for a hint each time that it cannot yet resolve a field: most of the time of reading. -/
def withReadingRules (env : Environment) : Environment :=
  Compat.withKernelConstants env ({} : ConstMap).switch
    |> prepend termElabAttribute ``Term.omission elabProof
    |> prepend termElabAttribute ``Term.hole refusePlaceholder
    |> prepend macroAttribute ``tacticGet_elem_tactic (fun _ => pure anyProof)

def isOwnNotation (view : View) (kind : Name) : Bool :=
  view.ownParsers.any fun entry => match entryValue entry with
    | .parser _ name .. => name == kind
    | _ => false

/-- Replaces tactic blocks, and refuses the terms that run code or look up a type. -/
private def disarm (view : View) (stx : Syntax) : CoreM Syntax := stx.replaceM fun node => do
  if node.isOfKind ``Tactic.tacticSeq then return some (mkNode ``Tactic.tacticSeq #[mkNode ``Tactic.tacticSeq1Indented #[mkNullNode #[anyProof]]])
  for part in node.getArgs do
    let word := String.ofList (part.getAtomVal.toList.filter (!·.isWhitespace))
    if (word.endsWith "%" && word.front.isAlpha || ["by_elab", "include_str", "set_option", "unsafe", "idbg"].contains word) &&
        !isOwnNotation view node.getKind then
      throwError "a statement may not use `{word}`"
  return none

def inScope {α} (scope : Scope) (env : Environment) (action : MetaM α) : MetaM α := withEnv env do
  let enclosing := scope.namespace.components.foldl (fun names part => names.push (names.back?.getD .anonymous ++ part)) #[]
  for name in enclosing ++ scope.opens do activateScoped name
  withTheReader Core.Context ({ · with currNamespace := scope.namespace, openDecls := scope.opens.toList.map (.simple · []) }) action

/-- Whether the instance decides nothing about a statement's meaning, or is Lean's own doing. -/
def isImmaterialInstance (type : Expr) : MetaM Bool := do
  isProp type <||> forallTelescopeReducing type fun _ goal => pure (goal.isAppOf ``Decidable || goal.isAppOf ``SizeOf)

def sameInstance (a b : Expr) : MetaM Bool := pure (a == b) <||> withDefault (withNewMCtxDepth (isDefEq a b))

/-- Whether the imports give another instance for the goal that `inst` solves. -/
def overrides (view : View) (inst : Expr) : MetaM Bool := do
  let type ← inferType inst
  let some className ← isClass? type | return false
  if type.isForall || (← isImmaterialInstance type) then return false
  let outParams := (getOutParamPositions? (← getEnv) className).getD #[]
  withEnv (instanceExtension.ext.setState (← getEnv) (instanceExtension.ext.getState view.imported)) <| withNewMCtxDepth do
    let type ← whnfR type
    let goal ← type.getAppArgs.size.foldM (init := type.getAppFn) fun i _ goal => do
      let domain := (← whnf (← inferType goal)).bindingDomain!
      return goal.app (← if outParams.contains i then mkFreshExprMVar domain else pure type.getAppArgs[i]!)
    resetSynthInstanceCache
    let found ← try trySynthInstance goal catch _ => pure .none
    resetSynthInstanceCache
    let .some theirs := found | return false
    return !(← sameInstance inst (← instantiateMVars theirs))

private def overridingInstances (view : View) (term : Expr) : MetaM (Array Name) := do
  unless term.getUsedConstants.any view.ownInstances.contains do return #[]
  let found ← IO.mkRef #[]
  discard <| transform term (skipConstInApp := true) fun e => do
    if ← isProof e then return .done e
    if let .const name _ := e.getAppFn then
      if view.ownInstances.contains name && (← overrides view e) then found.modify (·.push name)
    return .continue
  found.get

private def elaborate (stx : Syntax) : MetaM Expr := do
  let context := { declName? := some `_formal_statement, errToSorry := false }
  TermElabM.run' (ctx := context) do
    -- Universe names bind freely; every other name must be known.
    setLevelNames (levelNames stx).toList
    let term ← elabType stx
    synthesizeSyntheticMVarsNoPostponing
    let term ← instantiateMVars (← levelMVarToParam (← instantiateMVars term))
    if let some error := (← Core.getMessageLog).toList.find? (·.severity == .error) then throwError error.data
    if term.hasMVar || term.hasFVar || term.hasSyntheticSorry then throwError "the text leaves a part of the statement undetermined"
    return term
where
  levelNames (stx : Syntax) : Array Name := Id.run do
    let mut names := #[]
    for node in stx.topDown do
      if [``Term.type, ``Term.sort, ``Term.explicitUniv].contains node.getKind then
        for part in (mkNullNode (node.getArgs.extract 1)).topDown do
          if part.isIdent && !names.contains part.getId then names := names.push part.getId
    return names

/-- Runs `action`, keeping only its answer or the text of its error. -/
def attempt {α} (action : MetaM α) : MetaM (Except String α) := do
  let saved ← Meta.saveState
  try
    resetCache
    withCurrHeartbeats <| tryCatchRuntimeEx (.ok <$> action) fun error => .error <$> error.toMessageData.toString
  finally saved.restore

/-- The result of reading: the form, and the term written out, which is printed only where needed. -/
structure Reading where
  form : Form
  term : Expr
  env : Environment

private partial def readSyntax (view : View) (stx : Syntax) (erased : Array Name := #[]) : MetaM Reading := do
  let env ← getEnv
  let term ← elaborate stx
  let overriding := (← overridingInstances view term).filter (!erased.contains ·)
  if overriding.isEmpty then return { form := ← Form.of #[term], term, env := ← getEnv }
  setEnv (instanceExtension.modifyState env (overriding.foldl Instances.eraseCore))
  resetCache
  readSyntax view stx (erased ++ overriding)

/-- `env` without some of the package's notations, and without the tokens that only those bring. -/
private def withoutNotations (view : View) (dropped : Array Name) (env : Environment) : Environment :=
  if dropped.isEmpty then env else
  let kept := view.ownParsers.flatMap fun entry =>
    let like (value : ParserExtension.Entry) : ScopedEnvExtension.Entry _ := match entry with
      | .global _ => .global value | .scoped scope _ => .scoped scope value
    match entryValue entry with
    | .token _ => #[]
    | .parser _ name _ parser _ =>
      if dropped.contains name then #[] else ((parser.info.collectTokens []).toArray.map (like <| .token ·)).push entry
    | _ => #[entry]
  addEntries parserExtension (parserExtension.ext.setState env (parserExtension.ext.getState view.imported)) kept

partial def readIn (view : View) (scope : Scope) (text : String) (dropped : Array Name := #[]) : MetaM (Except String Reading) := do
  let within {α} (env : Environment) (action : MetaM α) := attempt (inScope scope (withoutNotations view dropped env) action)
  let stx ← match ← within view.env do disarm view (← ofExcept (runParserCategory (← getEnv) `term text "statement")) with
    | .ok stx => pure stx
    | .error reason => return .error reason
  let mut used := #[]
  for node in stx.topDown do
    if !used.contains node.getKind && !dropped.contains node.getKind && isOwnNotation view node.getKind then used := used.push node.getKind
  for kind in used do
    if let .ok reading ← readIn view scope text (dropped.push kind) then return .ok reading
  let mut result := .error ""
  for env in view.attempts do
    result ← attempt <| inScope scope env do
      let reading ← readSyntax view stx
      if let some name := reading.form.constants.find? fun name => (env.getModuleIdxFor? name).any (!view.sees.contains ·.toNat) then
        throwError "unknown constant `{name}`"
      return reading
    if result.isOk then break
  return result

/-- The first reading that there is, else the first error of the last view. -/
def read (setting : Setting) (text : String) : MetaM (Except String Reading) := do
  let mut errors := #[]
  for view in setting.views do
    errors := #[]
    for scope in setting.scopes do
      match ← readIn view scope text with
      | .ok reading => return .ok reading
      | .error reason => errors := errors.push reason
  return .error errors[0]!

end Formal.Reader
