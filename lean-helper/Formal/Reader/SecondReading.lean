import Formal.Reader.Overloads
import Formal.Reader.Plain
/-!
An instance can change a meaning without taking the place of another: Lean's `+` asks which instances exist before it chooses a type.
So a text that needs more than the package's names is read a second time, with the rest in force only at the nodes that fail plainly.
Both readings must agree. Where this one departs from Lean's order of work, it can therefore only refuse.
-/
namespace Formal.Reader
open Lean Elab Meta Term

/-- The ways to elaborate one node, in the order in which they are tried. Its children choose for themselves. -/
private inductive Way where
  | plainly
  /-- Plainly, and without the problems that wait outside the node, since one of those may be what fails. -/
  | apart
  | fully
  deriving BEq

private structure Control where
  /-- The environments that the two modes take their instances and hints from. -/
  (plain full : Environment)
  hidden : HiddenInstances
  /-- Makes a `sorry` of a node that fails in every way. -/
  recovers : Bool
  isPlain : IO.Ref Bool
  /-- Says that the next node is for Lean's own elaborator. -/
  passesOn : IO.Ref Bool
  /-- The ways that are left for nodes that had to try several. Without this, the time would double with each level of nesting. -/
  ways : IO.Ref (Std.HashMap UInt64 (List Way))

namespace Control

private def switch (control : Control) (isPlain : Bool) : MetaM Bool := do
  let wasPlain ← control.isPlain.swap isPlain
  if wasPlain != isPlain then
    let source := if isPlain then control.plain else control.full
    modifyEnv fun env => defaultInstanceExtension.setState env (defaultInstanceExtension.getState source)
      |> (instanceExtension.modifyState · fun _ => instanceExtension.getState source)
      |> (unificationHintExtension.modifyState · fun _ => unificationHintExtension.getState source)
    resetCache
  return wasPlain

private def locals (control : Control) (isPlain : Bool) : MetaM LocalInstances :=
  if control.hidden.isEmpty then getLocalInstances else localInstancesWithout (if isPlain then control.hidden else #[])

private def inMode {α} (control : Control) (isPlain : Bool) (action : TermElabM α) : TermElabM α := do
  let wasPlain ← control.switch isPlain
  try withLCtx (← getLCtx) (← control.locals isPlain) action finally discard (control.switch wasPlain)

/-- A problem that waits has its own list of the variables that are instances. -/
private def setLocalsOf (control : Control) (isPlain : Bool) (problems : List MVarId) : MetaM Unit := problems.forM fun problem => do
  let localInstances ← problem.withContext (control.locals isPlain)
  problem.modifyDecl ({ · with localInstances })

/-- Solves some waiting problems as far as default instances go, and returns those that are left. -/
private def applyDefaults (control : Control) (isPlain : Bool) (problems : List MVarId) : TermElabM (List MVarId) := do
  let others ← modifyGet fun state => (state.pendingMVars, { state with pendingMVars := problems })
  control.setLocalsOf isPlain problems
  control.inMode isPlain synthesizeSyntheticMVarsUsingDefault
  throwLoggedError
  modifyGet fun state => (state.pendingMVars, { state with pendingMVars := others })

end Control

/-- Runs `action`, and undoes it if it fails. A postponement is no failure. -/
private def orUndo {α} (action : TermElabM α) : TermElabM (Option α) := do
  let saved ← Term.saveState
  try some <$> action catch failure =>
    if let .internal id _ := failure then
      if id == postponeExceptionId then throw failure
    saved.restore *> return none

private def unknownsInScope : MetaM (Array MVarId) := do (← getLCtx).foldlM (fun found bound => return found ++ (← getMVars bound.type)) #[]

/-- The groups of problems that share unknowns with each other, and none with `outside`. Tactics decide nothing, and are left out. -/
private def closedGroups (problems : List MVarId) (outside : Array MVarId) : TermElabM (List (List MVarId)) := do
  let mut groups : List (Array MVarId) := []
  for problem in problems do
    let some { kind, .. } ← getSyntheticMVarDecl? problem | continue
    let more ← match kind with
      | .typeClass .. => pure #[]
      | .coe _ _ coerced .. => problem.withContext do getMVars (← inferType coerced)
      | .postponed .. => problem.withContext unknownsInScope
      | _ => continue
    let unknowns := (← getMVars (← problem.getType)).push problem ++ more
    let (joined, others) := groups.partition (·.any unknowns.contains)
    groups := joined.foldl (· ++ ·) unknowns :: others
  return (groups.filter (!·.any outside.contains)).map fun group => problems.filter group.contains

/-- Elaborates a node, and applies default instances to what nothing outside it can decide, plainly if that works. Returns the problems that it leaves. -/
private def elabNode (control : Control) (way : Way) (stx : Syntax) (expected? : Option Expr) : TermElabM (Expr × List MVarId) := do
  let waiting := (← get).pendingMVars
  if way == .apart then modify ({ · with pendingMVars := [] })
  let term ← control.inMode (way != .fully) do
    control.passesOn.set true
    elabTerm stx expected? (catchExPostpone := false) (implicitLambda := false)
  throwLoggedError
  let (outer, own) := (← get).pendingMVars.partition waiting.contains
  let mut own := own
  unless own.isEmpty do
    let outside := (← unknownsInScope) ++ (← (expected?.toArray.push (← inferType term)).flatMapM (getMVars ·))
    for group in ← closedGroups own outside do
      let left ← (← orUndo (control.applyDefaults true group)).elim (control.applyDefaults false group) pure
      own := left.filter (!own.contains ·) ++ own.filter fun problem => left.contains problem || !group.contains problem
  control.setLocalsOf (← control.isPlain.get) own
  modify ({ · with pendingMVars := own ++ if way == .apart then waiting else outer })
  return (term, own)

/-- The same for a node each time that the macros around it are expanded. -/
private partial def fingerprint : Syntax → UInt64
  | .node _ kind parts => parts.foldl (mixHash · <| fingerprint ·) (hash kind)
  | .ident info _ name meanings => hash (name.eraseMacroScopes, info.getPos?.map (·.byteIdx), meanings.map fun | .decl name _ | .namespace name => name)
  | leaf => hash (leaf.getPos?.map (·.byteIdx))

/-- Elaborates a node in the first way that works, and whose problems can be solved. If those of no way can, they may only lack a type that comes later. -/
private def elabSparingly (control : Control) : TermElab := fun stx expected? => do
  if ← control.passesOn.swap false then throwUnsupportedSyntax
  let types := (← getLCtx).foldl (·.push ·.type) expected?.toArray
  let key := mixHash (fingerprint stx) (hash (← types.mapM fun type => Expr.getUsedConstants <$> instantiateMVars type))
  let hasWaiting := !(← get).pendingMVars.isEmpty
  -- An overload tries its own meanings in turn.
  let all := [Way.plainly, .apart, .fully].filter fun way => way == .fully || !stx.isOfKind overloadKind && (way == .plainly || hasWaiting)
  let known := (← control.ways.get)[key]?
  let before ← Term.saveState
  let mut (ways, chosen) := (known.getD all, none)
  while !ways.isEmpty do
    if let some (term, problems) ← orUndo (elabNode control (ways.headD .fully) stx expected?) then
      let result := some (ways, term, ← Term.saveState)
      if ← pure (problems.isEmpty || known.isSome) <||> Option.isSome <$> orUndo (control.applyDefaults false problems) then
        chosen := result
        break
      chosen := chosen <|> result
      before.restore
    ways := ways.drop 1
  if ways != all then control.ways.modify (·.insert key (chosen.elim [] (·.1)))
  if let some (_, term, after) := chosen then
    after.restore
    return term
  unless control.recovers do throwError "it does not read"
  mkSorry (← expected?.elim mkFreshTypeMVar pure) (synthetic := true)

/-- Runs `elaborate` with the package in force only where a node needs that. -/
def sparingly {α} (view : View) (hidden : HiddenInstances) (recovers : Bool) (elaborate : TermElabM α) : MetaM α := do
  let control : Control := {
    full := ← getEnv, plain := ← withoutModifyingEnv (makePlain view *> getEnv), hidden, recovers
    isPlain := ← IO.mkRef false, passesOn := ← IO.mkRef false, ways := ← IO.mkRef {} }
  let rule : TermElab := fun stx expected? => do
    -- What has failed elsewhere is not this node's failure.
    let logged ← modifyGetThe Core.State fun state => (state.messages, { state with messages := {} })
    try elabSparingly control stx expected? finally Core.setMessageLog logged
  modifyEnv fun env => (termElabAttribute.ext.getState env).table.fold (fun env kind _ => prepend termElabAttribute kind rule env) env
  elaborate.run' termContext

/-- Refuses `term` unless `elaborate` also gives it sparingly. -/
def confirmReading (view : View) (hidden : HiddenInstances) (elaborate : TermElabM Expr) (term : Expr) : MetaM Unit := do
  let outcome ← attempt <| sparingly view hidden (recovers := false) do
    let second ← elaborate
    if ← sameMeaning view second term then return none else return some (toString (← withOptions (·.set `pp.numericTypes true) (ppExpr second)))
  match outcome with
  | .ok none => return
  | .ok (some second) => throwError "the package changes what a part of it means in the imports; it would be `{second}`"
  | .error _ => throwError "it only reads if the package changes what a part of it means in the imports"

end Formal.Reader
