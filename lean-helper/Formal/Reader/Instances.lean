import Formal.Reader.Names
/-! An instance problem has in a text the answer that it has in the imports from outside the repository. -/
namespace Formal.Reader
open Lean Meta

/-- Leaves the imports' unification hints, those of the open namespaces included. -/
def withoutHints (view : View) : MetaM Unit := do
  unless view.hasOwnHints do return
  let imported := match (unificationHintExtension.ext.getState (← getEnv)).stateStack with
    | [_, below] => below.state
    | _ => unificationHintExtension.getState view.imported
  modifyEnv (unificationHintExtension.modifyState · fun _ => imported)

/-- The same term, with each proposition decided in the classical way. -/
private def decidedClassically (term : Expr) : MetaM Expr := transform term (skipConstInApp := true) fun e => do
  unless e.isApp || e.isConst || e.isFVar do return .continue
  if ← isProof e then return .done e
  forallTelescopeReducing (← inferType e) fun xs type => do
    let_expr Decidable p := type | return .continue
    return .continue (← mkLambdaFVars xs (.app (.const ``Classical.propDecidable []) p))

/-- Equality by the definitions themselves. A hint or a `_sunfold` is only the package's word for what they come to. -/
def sameMeaning (view : View) (a b : Expr) : MetaM Bool := pure (a == b) <||> withoutModifyingEnv do
  withoutHints view *> resetCache
  withOptions (·.set `smartUnfolding false) <| withDefault do
    isDefEq a b <||> do isDefEq (← decidedClassically a) (← decidedClassically b)

def sameInstance (view : View) (a b : Expr) : MetaM Bool := withNewMCtxDepth (sameMeaning view a b)

def eraseInstances (names : Array Name) : MetaM Unit := do
  unless names.isEmpty do modifyEnv (instanceExtension.modifyState · (names.foldl Instances.eraseCore)) *> resetCache

/-- A default instance applies whether or not it is erased. -/
def eraseDefaultInstances (names : Array Name) : MetaM Unit := modifyEnv fun env => defaultInstanceExtension.modifyState env fun all =>
  let without (table : NameMap (List (Name × Nat))) («class» : Name) (defaults : List (Name × Nat)) := table.insert «class» (defaults.filter (!names.contains ·.1))
  { all with defaultInstances := all.defaultInstances.foldl without {} }

def lambdaBody : Expr → Expr | .lam _ _ inner _ => lambdaBody inner | e => e

private def withOpenOutParams (problem : Expr) : MetaM Expr := do
  let outParams ← outParamsOf problem
  problem.getAppArgs.zipIdx.foldlM (init := problem.getAppFn) fun applied (argument, i) => do
    if outParams.contains i then return applied.app (← mkFreshExprMVar (← whnf (← inferType applied)).bindingDomain!)
    return applied.app argument

private def solve (problem : Expr) (erased : Array Name) : MetaM (LOption Expr) := withoutModifyingEnv do
  eraseInstances erased
  try
    let found ← trySynthInstance problem
    let .some inst := found | return found
    return .some (← instantiateMVars inst)
  catch _ => return .none

/-- Solves a problem again and again, without what `unwanted` finds in the last answer, until it finds nothing. -/
private partial def solveAvoiding (unwanted : Expr → Array Name) (problem last : Expr) (erased : Array Name := #[]) : MetaM (Option Expr) := do
  let more := (unwanted last).filter (!erased.contains ·)
  if more.isEmpty then return last
  let .some next ← solve (← withOpenOutParams problem) (erased ++ more) | return none
  solveAvoiding unwanted problem next (erased ++ more)

/-- The package's instances that make `inst` differ from the imports' answer to the problem that was posed. -/
private def overridersIn (view : View) (inst posed : Expr) : MetaM (Array Name) := do
  let anywhere (e : Expr) := e.getUsedConstants.filter view.ownInstances.contains
  let outward (e : Expr) := e.getUsedConstants.filter fun name => view.outwardInstances.contains name || view.ownCoercions.any (·.1 == name)
  let atHead (e : Expr) := e.getAppFn.constName?.toArray.filter view.ownInstances.contains
  if (anywhere inst).isEmpty then return #[]
  forallTelescope (← whnfR posed) fun xs problem => withNewMCtxDepth do
    let (inst, problem) := (inst.beta xs, ← whnfR problem)
    if ← pure (← isClass? problem).isNone <||> isImmaterialInstance problem <||> isOwnProblem view.declares problem then return #[]
    if ← castsImportedTypes view.declares problem then
      if (← solve problem view.ownInstances.toArray) matches .none then return anywhere inst
    -- The imports answer `BEq (Option Role)` once the package has answered `BEq Role`.
    for unwanted in if (← withOpenOutParams problem).getUsedConstants.any view.declares then [outward, atHead] else [anywhere, atHead] do
      if let some imported ← solveAvoiding unwanted problem inst then
        return if ← sameInstance view inst imported then #[] else (unwanted inst).filter fun name => !(unwanted imported).contains name
    return #[]

/-- Calls `judge` on each instance in a term, outside its proofs, with the problem that was posed for it. -/
private def forEachInstance (term : Expr) (judge : Expr → Expr → MetaM Unit) : MetaM Unit := do
  let instances := (instanceExtension.getState (← getEnv)).instanceNames
  let isInstance (e : Expr) : MetaM Bool := do
    let head := (lambdaBody e).getAppFn
    return head.constName?.any instances.contains || (← getLocalInstances).any (·.fvar == head)
  if ← isInstance term then judge term (← inferType term)
  discard <| transform term (skipConstInApp := true) fun e => do
    if ← notM (isInstance e) <&&> isProof e then return .done e
    if let .proj _ _ inner := e then
      if ← isInstance inner then judge inner (← inferType inner)
    if ← e.getAppArgs.anyM isInstance then
      discard <| e.getAppArgs.foldlM (init := ← inferType e.getAppFn) fun type argument => do
        let .forallE _ posed rest _ ← whnfD type | throwError "`{e}` has too many arguments"
        if ← isInstance argument then judge argument posed
        return rest.instantiate1 argument
    return .continue

/-- The package's instances in a term that change what the imports answer. -/
def overridingInstances (view : View) (term : Expr) : MetaM (Array Name) := do
  unless term.getUsedConstants.any view.ownInstances.contains do return #[]
  let found ← IO.mkRef #[]
  forEachInstance term fun inst posed => do
    let overriders ← overridersIn view inst posed
    found.modify (· ++ overriders)
  found.get

/-- Refuses a term in which a variable of one of these classes changes the answer to a problem, with the instances that are in force or with all. -/
def refuseOverridingVariables (view : View) (scope : Scope) (classes : Array Name) (term : Expr) : MetaM Unit := forEachInstance term fun inst posed => do
  let (suspect, others) := (← getLocalInstances).partition (classes.contains ·.className)
  let some used := suspect.find? (inst.containsFVar ·.fvar.fvarId!) | return
  unless ← pure (← isClass? posed).isNone <||> isImmaterialInstance posed do
    let all ← inScope scope view (instanceExtension.getState <$> getEnv)
    let answer := withLCtx (← getLCtx) others (withNewMCtxDepth do solve (← withOpenOutParams (← whnfR posed)) #[])
    let withAll := withoutModifyingEnv (modifyEnv (instanceExtension.modifyState · fun _ => all) *> resetCache *> answer <* resetCache)
    if let some answer ← [answer, withAll].findSomeM? (LOption.toOption <$> ·) then
      unless ← sameInstance view inst answer do throwError "`{used.fvar}` is used as an instance, though the text does not name its class"

/-- Puts some of the package's instances behind all others. They keep their order, below `low`, which is 100. A class with lower ones is raised. -/
def demoteInstances (names : Array Name) : MetaM Unit := do
  if names.isEmpty then return
  let all := instanceExtension.getState (← getEnv)
  let entries := names.filterMap all.instanceNames.find?
  let classes := (entries.toList.map (·.keys[0]?)).eraseDups
  let others := all.instanceNames.foldl (init := #[]) fun found name entry => if classes.contains entry.keys[0]? && !names.contains name then found.push entry else found
  let withLow := (others.filter (·.priority < 100)).map (·.keys[0]?)
  let raised := (others.filter (withLow.contains ·.keys[0]?)).map fun entry => { entry with priority := entry.priority + 100 }
  let demoted := entries.map fun entry => { entry with priority := min 99 (entry.priority / 101) }
  modifyEnv fun env => instanceExtension.modifyState env ((raised ++ demoted).foldl addInstanceEntry)

end Formal.Reader
