import Formal.Reader.Instances
/-! Elaborating *plainly*: with nothing of the package in force that could change what the imports mean. -/
namespace Formal.Reader
open Lean Elab Meta Term

def termContext : Term.Context := { declName? := some `_formal_statement, errToSorry := false }

def withoutCoercions (view : View) : MetaM Unit := eraseInstances (view.ownCoercions.map (·.1))

def withoutAliases (view : View) : MetaM Unit := modifyEnv (Lean.aliasExtension.setState · (Lean.aliasExtension.getState view.imported))

/-- Leaves of the package only its names, and the instances that cannot change what the imports mean. -/
def makePlain (view : View) (keepsDecisions := false) : MetaM Unit := do
  withoutHints view *> withoutCoercions view *> eraseInstances view.outwardInstances
  unless keepsDecisions do eraseInstances view.decisionInstances
  modifyEnv (defaultInstanceExtension.setState · (defaultInstanceExtension.getState view.imported))

/-- Variables that Lean takes for instances, though the text does not name their class. Each has its place, name and class, which are the same in any reading. -/
abbrev HiddenInstances := Array (Nat × Name × Name)

def HiddenInstances.entry (bound : LocalDecl) («class» : Name) := (bound.index, bound.userName.eraseMacroScopes, «class»)

/-- The variables in scope that are instances, but for some hidden ones. -/
def localInstancesWithout (hidden : HiddenInstances) : MetaM LocalInstances := do
  let context ← getLCtx
  withLCtx context #[] <| withLocalInstances (context.decls.toList.filterMap id) do
    (← getLocalInstances).filterM fun inst => return !hidden.contains (HiddenInstances.entry (← inst.fvar.fvarId!.getDecl) inst.className)

/-- Lean only logs the failure of a problem that had to wait. -/
def throwLoggedError : CoreM Unit := do
  if let some error := (← Core.getMessageLog).toList.find? (·.severity == .error) then throwError error.data

def complete (term : Expr) : TermElabM Expr := do
  synthesizeSyntheticMVarsNoPostponing
  throwLoggedError
  instantiateMVars term

end Formal.Reader
