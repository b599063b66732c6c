import Lean.Meta.SynthInstance
/-! Sorts instance problems by whether the package's answer to one could change what the imports mean. -/
namespace Formal.Reader
open Lean Meta

def outParamsOf (problem : Expr) : MetaM (Array Nat) :=
  return (problem.getAppFn.constName?.bind (getOutParamPositions? (← getEnv))).getD #[]

/-- Whether any two answers are equal. A proof is not that if it chooses output parameters. -/
def isImmaterialInstance (type : Expr) : MetaM Bool := forallTelescopeReducing type fun _ problem => do
  pure (problem.isAppOf ``Decidable) <||> (isProp problem <&&> pure (← outParamsOf problem).isEmpty)

/-- The package's type that `e` is, as far as the search for an instance unfolds it. -/
private def ownType? (declares : Name → Bool) (e : Expr) : MetaM (Option Name) := do
  let some head := (← whnfI e).getAppFn.constName?.filter declares | return none
  return if ← isTypeFormer e then head else none

/-- Whether the imports could meet this problem, and its answer matters. They never meet one that a class or a type of the package decides. -/
def isOutwardProblem (declares : Name → Bool) (problem : Expr) : MetaM Bool := do
  let outParams ← outParamsOf problem
  let isOwn (e : Expr) := Option.isSome <$> ownType? declares e
  notM <| isImmaterialInstance problem <||> isOwn problem <||> problem.getAppArgs.zipIdx.anyM fun (argument, i) => pure (!outParams.contains i) <&&> isOwn argument

/-- What an instance of the package can do to a reading. -/
inductive Role where
  | inward
  | outward
  /-- With the package's types that it leads from and to, where they are the package's. -/
  | coercion (source target : Option Name)
  /-- A coercion that lets a value of a type which is not the package's be applied. -/
  | call
  deriving BEq

private def coercionClasses := [``Coe, ``CoeTC, ``CoeOut, ``CoeOTC, ``CoeHead, ``CoeHTC, ``CoeTail, ``CoeHTCT, ``CoeDep, ``CoeT, ``CoeFun, ``CoeSort]

def roleOf (declares : Name → Bool) (name : Name) : MetaM Role := do
  forallTelescopeReducing (← getConstInfo name).type (whnfType := true) fun _ problem => do
    let «class» := problem.getAppFn.constName?.getD .anonymous
    if coercionClasses.contains «class» then
      let source ← ownType? declares problem.getAppArgs[0]!
      unless «class» == ``CoeFun do return .coercion source (← ownType? declares problem.appArg!)
      return if source.isNone && (problem.appArg! matches .lam _ _ (.forallE ..) _) then .call else .coercion source none
    unless ← isOutwardProblem declares problem do return .inward
    -- The imports make a coercion of an instance of `NatCast` and its like.
    return if «class».toString.endsWith "Cast" then .coercion none none else .outward

end Formal.Reader
