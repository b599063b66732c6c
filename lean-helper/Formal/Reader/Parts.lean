import Formal.Reader.Inert
import Formal.Reader.Overloads
/-! Each part of a text that reads with only the package's declarations must mean the same with more of the package. -/
namespace Formal.Reader
open Lean Elab Meta Term

def termContext : Term.Context := { declName? := some `_formal_statement, errToSorry := false }

def withoutCoercions (view : View) : MetaM Unit := eraseInstances (view.ownCoercions.map (·.1))

/-- Leaves of the package only its declarations, and the instances that cannot change what the imports mean. -/
def declarationsOnly (view : View) : MetaM Unit := do
  withoutHints view *> withoutCoercions view *> eraseInstances view.outwardInstances
  modifyEnv fun env => defaultInstanceExtension.setState (Lean.aliasExtension.setState env (Lean.aliasExtension.getState view.imported))
    (defaultInstanceExtension.getState view.imported)

def complete (term : Expr) : TermElabM Expr := do
  synthesizeSyntheticMVarsNoPostponing
  if let some error := (← Core.getMessageLog).toList.find? (·.severity == .error) then throwError error.data
  instantiateMVars term

/-- The kind of a node that stands for a part whose term is given. -/
private def givenKind : Name := .num `given 0

private def isAt (stx : Syntax) (part : TermInfo) := stx.getKind == part.stx.getKind && stx.getRange?.isSome && stx.getRange? == part.stx.getRange?

/-- The syntax of a part with `given` marked, and with only the imported meaning of each other overload. -/
private partial def plainly (given : Array TermInfo) (stx : Syntax) : Syntax := Id.run <| stx.replaceM fun node =>
  if given.any (isAt node) then some (mkNode givenKind #[node]) else if node.isOfKind overloadKind then some (plainly given node[0]) else none

/-- A given term, over the variables that are now in the places of its own. -/
private def elabGiven (given : Array TermInfo) : TermElab := fun stx _ => do
  let here ← getLCtx
  let some part := given.find? fun part => isAt stx[0] part && part.lctx.numIndices == here.numIndices | throwError "it is under other variables"
  let pairs := (Array.range here.numIndices).filterMap fun i => return ((← part.lctx.getAt? i).toExpr, (← here.getAt? i).toExpr)
  let term := part.expr.replaceFVars (pairs.map (·.1)) (pairs.map (·.2))
  check term
  return term

def hasPatterns (env : Environment) (term : Expr) : Bool := term.getUsedConstants.any (isMatcherCore env)

/-- What the parts of a reading are held against. -/
structure Baseline where
  view : View
  scope : Scope
  /-- The instances of the scope, before a stage erased or demoted any. -/
  instances : Instances
  hidden : Array LocalInstance

/--
Whether a part means the same with only the package's declarations, if it reads so once `given` have their terms in their places.
`isTypeOpen` says that the part may have chosen the type that is expected of it.
-/
private def agreesPlainly (baseline : Baseline) (part : TermInfo) (isTypeOpen : Bool) (given : Array TermInfo) : MetaM (Option Bool) := do
  let (view, stx) := (baseline.view, plainly given part.stx)
  let variables := (part.lctx.decls.toList.filterMap id).filter fun bound => !baseline.hidden.any (·.fvar == bound.toExpr)
  let tryPlainly (agrees : TermElabM Bool) := withLCtx part.lctx #[] <| withLocalInstances variables <| [#[], view.decisionInstances].eraseDups.findSomeM? fun erased =>
    Except.toOption <$> attempt (TermElabM.run' (ctx := termContext) do
      modifyEnv fun env => prepend termElabAttribute givenKind (elabGiven given) (instanceExtension.modifyState env fun _ => baseline.instances)
      declarationsOnly view *> eraseInstances erased
      enableInfoTree (hasPatterns (← getEnv) part.expr)
      let result ← agrees
      (← notesIn (← getResetInfoTrees)).forM (refuseConstructorAsVariable view baseline.scope ·)
      return result)
  let byItself := tryPlainly do
    let begun ← elabTerm stx none <* synthesizeSyntheticMVars
    if (← instantiateMVars (← inferType begun)).hasExprMVar then return true
    let plainer ← complete begun
    pure (plainer.hasExprMVar || plainer.occurs part.expr) <||> (isDefEq (← inferType plainer) (← inferType part.expr) <&&> sameMeaning view plainer part.expr)
  let some expected := part.expectedType? | byItself
  let atItsType ← tryPlainly do
    let plainer ← complete (← elabTerm stx expected)
    if plainer.hasExprMVar || !(← isDefEq (← inferType plainer) (← inferType part.expr)) then throwError "it is undetermined"
    sameMeaning view plainer part.expr
  -- At a type of the package, the imports had no meaning to keep.
  let hasOwnType := expected.getUsedConstants.anyM fun name => pure (view.declares name) <&&> (mkConstWithLevelParams name >>= isOwnProblem view.declares)
  if ← pure (atItsType.isNone && isTypeOpen) <&&> notM hasOwnType then return (← byItself).filter not else return atItsType

/--
Refuses a reading if one of its parts has another meaning with less of the package, which one part may need and another not.
Returns the smallest parts that do need more.
-/
partial def refuseChangedParts (baseline : Baseline) : InfoTree → MetaM (Array TermInfo)
  | .context _ tree => refuseChangedParts baseline tree
  | .hole id => do (← getInfoState).assignment[id].elim (pure #[]) (refuseChangedParts baseline)
  | .node info children => do
    let inChildren := children.toArray.flatMapM (refuseChangedParts baseline)
    let .ofTermInfo part := info | inChildren
    let isTypeOpen := part.expectedType?.any (·.hasExprMVar)
    let part := { part with expr := ← instantiateMVars part.expr, expectedType? := ← part.expectedType?.mapM instantiateMVars }
    if part.elaborator.isAnonymous || part.expr.hasExprMVar || part.expectedType?.any (·.hasExprMVar) then return ← inChildren
    let reads (given : Array TermInfo) : MetaM Bool := do
      let agrees ← agreesPlainly baseline part isTypeOpen given
      if agrees == some false then withLCtx part.lctx #[] <| throwError "`{part.expr}` means something else in the imports"
      return agrees.isSome
    -- A hidden instance is in force again wherever its own binder is read.
    if ← reads #[] then return ← (if part.expectedType?.isNone || !baseline.hidden.isEmpty then inChildren else pure #[])
    let needy ← inChildren
    return if ← pure !needy.isEmpty <&&> reads needy then needy else #[part]

end Formal.Reader
