import Lean.Meta.SynthInstance
/-! Sorts instance problems by whether the package's answer to one could change what the imports mean. -/
namespace Formal.Reader
open Lean Meta

def outParamsOf (problem : Expr) : MetaM (Array Nat) :=
  return (problem.getAppFn.constName?.bind (getOutParamPositions? (← getEnv))).getD #[]

/-- Whether any two answers are equal. A proof is not that if it chooses output parameters. -/
def isImmaterialInstance (type : Expr) : MetaM Bool := forallTelescopeReducing type fun _ problem => do
  pure (problem.isAppOf ``Decidable) <||> (isProp problem <&&> pure (← outParamsOf problem).isEmpty)

def isOwnType (declares : Name → Bool) (e : Expr) : MetaM Bool := do
  pure ((← whnfR e).getAppFn.constName?.any declares) <&&> isTypeFormer e

/-- Whether the imports could meet this problem, and its answer matters. They never meet one that a class or a type of the package decides. -/
def isOutwardProblem (declares : Name → Bool) (problem : Expr) : MetaM Bool := do
  let outParams ← outParamsOf problem
  notM <| isImmaterialInstance problem <||> isOwnType declares problem <||>
    problem.getAppArgs.zipIdx.anyM fun (argument, i) => pure (!outParams.contains i) <&&> isOwnType declares argument

end Formal.Reader
