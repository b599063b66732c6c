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

def Scope.openDecls (scope : Scope) : List OpenDecl := scope.opens.toList.map (.simple · [])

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
  if node.isOfKind ``Term.syntheticHole || node.isOfKind ``Level.hole then throwError "a statement may hold no placeholder"
  for part in node.getArgs do
    let word := String.ofList (part.getAtomVal.toList.filter (!·.isWhitespace))
    if (word.endsWith "%" && word.front.isAlpha || ["by_elab", "include_str", "set_option", "unsafe", "idbg"].contains word) &&
        !isOwnNotation view node.getKind then
      throwError "a statement may not use `{word}`"
  return none

def inScope {α} (scope : Scope) (env : Environment) (action : MetaM α) : MetaM α := withEnv env do
  let enclosing := scope.namespace.components.foldl (fun names part => names.push (names.back?.getD .anonymous ++ part)) #[]
  for name in enclosing ++ scope.opens do activateScoped name
  withTheReader Core.Context ({ · with currNamespace := scope.namespace, openDecls := scope.openDecls }) action

/-- Whether any two instances of this type are equal. -/
def isImmaterialInstance (type : Expr) : MetaM Bool := do
  isProp type <||> forallTelescopeReducing type fun _ goal => pure (goal.isAppOf ``Decidable)

def sameInstance (a b : Expr) : MetaM Bool := pure (a == b) <||> withDefault (withNewMCtxDepth (isDefEq a b))

/-- What Lean picks among `instances`, passing over those of the package at the top. They may serve as arguments. -/
private partial def importedInstance? (view : View) (instances : Instances) (goal : MetaM Expr) : MetaM (Option Expr) := do
  resetSynthInstanceCache
  let found ← try withEnv (instanceExtension.modifyState (← getEnv) fun _ => instances) do trySynthInstance (← goal) catch _ => pure .none
  resetSynthInstanceCache
  let .some found := found | return none
  let found ← instantiateMVars found
  match found.getAppFn.constName?.filter fun name => view.ownInstances.contains name && !instances.erased.contains name with
  | some own => importedInstance? view (instances.eraseCore own) goal
  | none => return found

/-- Whether the imports give another instance for the goal that `inst` solves. -/
def overrides (view : View) (inst : Expr) : MetaM Bool := do
  let type ← whnfR (← inferType inst)
  let some className ← isClass? type | return false
  if type.isForall || (← isImmaterialInstance type) then return false
  let outParams := (getOutParamPositions? (← getEnv) className).getD #[]
  let goal := type.getAppArgs.size.foldM (init := type.getAppFn) fun i _ goal => do
    let domain := (← whnf (← inferType goal)).bindingDomain!
    return goal.app (← if outParams.contains i then mkFreshExprMVar domain else pure type.getAppArgs[i]!)
  let ownTypes ← type.getAppArgs.filterMapM fun argument => return (← whnfR argument).getAppFn.constName?.filter view.declares
  -- Lean gives each inductive type a size of its own.
  if className == ``SizeOf && ownTypes.any (inst.isAppOf <| · ++ `_sizeOf_inst) then return false
  -- The imports give `BEq (Option Role)` once the package gives `BEq Role`, but `BEq Role` is the package's to give.
  let instances := instanceExtension.getState (← if ownTypes.isEmpty then getEnv else pure view.imported)
  withNewMCtxDepth do
    let some theirs ← importedInstance? view instances goal | return false
    return !(← sameInstance inst theirs)

private def overridingInstances (view : View) (term : Expr) : MetaM (Array Name) := do
  unless term.getUsedConstants.any view.ownInstances.contains do return #[]
  let found ← IO.mkRef #[]
  discard <| transform term (skipConstInApp := true) fun e => do
    if ← isProof e then return .done e
    if let .const name _ := e.getAppFn then
      if ← pure (view.ownInstances.contains name) <&&> overrides view e then found.modify (·.push name)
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
  if overriding.isEmpty then return { form := ← Form.of view.isWritten #[term], term, env := ← getEnv }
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

private def parse (view : View) (scope : Scope) (text : String) (dropped : Array Name) : MetaM (Except String Syntax) :=
  attempt <| inScope scope (withoutNotations view dropped view.env) do
    disarm view (← ofExcept (runParserCategory (← getEnv) `term text "statement"))

/-- The package's notations without which the text still parses. -/
private partial def overloads (view : View) (scope : Scope) (text : String) (stx : Syntax) (dropped needed : Array Name := #[]) : MetaM (Array Name) := do
  let isOpen (kind : Name) := !dropped.contains kind && !needed.contains kind && isOwnNotation view kind
  let some node := stx.find? (isOpen ·.getKind) | return dropped
  match ← parse view scope text (dropped.push node.getKind) with
  | .ok stx => overloads view scope text stx (dropped.push node.getKind) needed
  | .error _ => overloads view scope text stx dropped (needed.push node.getKind)

private def sublists {α} : Nat → List α → List (List α)
  | 0, _ => [[]]
  | _, [] => []
  | size + 1, first :: rest => (sublists size rest).map (first :: ·) ++ sublists (size + 1) rest

/-- A text that needs more of the package's overloads than this beside the imported notation does not read. -/
private def mostOverloads := 4

private def readParsed (view : View) (scope : Scope) (stx : Syntax) : MetaM (Except String Reading) := do
  let mut result := .error ""
  for env in view.attempts do
    result ← attempt <| inScope scope env do
      let reading ← readSyntax view stx
      if let some name := reading.form.constants.find? view.isOutOfSight then
        throwError "unknown constant `{name}`"
      return reading
    if result.isOk then break
  return result

/-- Reads with as few of the package's overloads as the text needs. -/
def readIn (view : View) (scope : Scope) (text : String) : MetaM (Except String Reading) := do
  let whole ← match ← parse view scope text #[] with
    | .ok stx => pure stx
    | .error reason => return .error reason
  let overloads ← overloads view scope text whole
  for size in [:min overloads.size (mostOverloads + 1)] do
    for kept in sublists size overloads.toList do
      if let .ok stx ← parse view scope text (overloads.filter (!kept.contains ·)) then
        if let .ok reading ← readParsed view scope stx then return .ok reading
  let result ← readParsed view scope whole
  if result.isOk && overloads.size > mostOverloads then return .error s!"it needs more than {mostOverloads} notations that the package overloads"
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
