import Formal.Reader.View
/-! An instance problem has in a text the answer that it has in the imports from outside the repository. -/
namespace Formal.Reader
open Lean Meta

def sameInstance (a b : Expr) : MetaM Bool := pure (a == b) <||> withDefault (withNewMCtxDepth (isDefEq a b))

def eraseInstances (names : Array Name) : MetaM Unit := do
  unless names.isEmpty do modifyEnv fun env => instanceExtension.modifyState env (names.foldl Instances.eraseCore)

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

/-- The package's instances that make `inst` differ from the imports' answer to its problem. -/
private def overridersIn (view : View) (inst : Expr) : MetaM (Array Name) := do
  let anywhere (e : Expr) := e.getUsedConstants.filter view.ownInstances.contains
  let atHead (e : Expr) := e.getAppFn.constName?.toArray.filter view.ownInstances.contains
  if (anywhere inst).isEmpty then return #[]
  forallTelescope (← whnfR (← inferType inst)) fun xs problem => withNewMCtxDepth do
    let (inst, problem) := (mkAppN inst xs, ← whnfR problem)
    unless ← pure (← isClass? problem).isSome <&&> isOutwardProblem view.declares problem do return #[]
    -- The imports answer `BEq (Option Role)` once the package has answered `BEq Role`.
    for unwanted in if problem.getUsedConstants.any view.declares then [atHead] else [anywhere, atHead] do
      if let some imported ← solveAvoiding unwanted problem inst then
        return if ← sameInstance inst imported then #[] else (unwanted inst).filter fun name => !(unwanted imported).contains name
    return #[]

/-- The package's instances in a term that change what the imports answer. -/
def overridingInstances (view : View) (term : Expr) : MetaM (Array Name) := do
  unless term.getUsedConstants.any view.ownInstances.contains do return #[]
  let instances := (instanceExtension.getState (← getEnv)).instanceNames
  let found ← IO.mkRef #[]
  discard <| transform term (skipConstInApp := true) fun e => do
    if e.getAppFn.constName?.any fun name => instances.contains name || view.ownInstances.contains name then
      let overriders ← overridersIn view e
      found.modify (· ++ overriders)
    else if ← isProof e then return .done e
    return .continue
  found.get

/-- Puts the package's instances for the imports' problems behind the imports', so that they cannot make a reading fail. -/
def demoteOwnInstances (view : View) : MetaM Unit := do
  let active := (instanceExtension.getState (← getEnv)).instanceNames
  let entries := (view.outwardInstances ++ view.ownCoercions).filterMap active.find?
  -- They keep their order, below `low`, which is 100.
  let demote (all : Instances) (entry : InstanceEntry) := addInstanceEntry all { entry with priority := min 99 (entry.priority / 101) }
  modifyEnv fun env => instanceExtension.modifyState env (entries.foldl demote)

/--
The package's coercions that start a chain between two types which the imports already connect.
A coercion leaves no mark in the term, so this is asked of the instances themselves.
-/
def overridingCoercions (view : View) : MetaM (Array Name) := withNewMCtxDepth do
  let problemOf (name : Name) : MetaM Expr := return (← forallMetaTelescopeReducing (← inferType (← mkConstWithFreshMVarLevels name))).2.2
  let overrides (name : Name) (problem : Expr) : MetaM Bool := do
    if (← solve problem view.ownCoercions) matches .none then return false
    let .some inst ← solve problem #[] | return true
    return inst.getUsedConstants.contains name
  view.ownCoercions.filterM fun name => do
    let problem ← problemOf name
    let some source := problem.getAppArgs[0]? | return true
    if ← isOwnType view.declares source then return false
    if problem.isAppOf ``CoeFun || problem.isAppOf ``CoeSort then return ← overrides name (← withOpenOutParams problem)
    view.ownCoercions.anyM fun last => do
      let some target := (← problemOf last).getAppArgs.back? | return false
      if ← pure (source == target) <||> isOwnType view.declares target <||> notM (isType target) then return false
      withLocalDeclD `x source fun x => do overrides name (mkApp3 (.const ``CoeT [← getLevel source, ← getLevel target]) source x target)

end Formal.Reader
