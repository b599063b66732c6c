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

/-- Whether a class or a type of the package decides this problem, so that the imports never met it. An output decides nothing. -/
def isOwnProblem (declares : Name → Bool) (problem : Expr) : MetaM Bool := do
  let outParams ← forallTelescopeReducing (← inferType problem.getAppFn) fun parameters _ => do
    (Array.range parameters.size).filterM fun i => return [``outParam, ``semiOutParam].any (← inferType parameters[i]!).isAppOf
  let isOwn (e : Expr) := Option.isSome <$> ownType? declares e
  isOwn problem <||> problem.getAppArgs.zipIdx.anyM fun (argument, i) => pure (!outParams.contains i) <&&> isOwn argument

/-- What an instance of the package can do to a reading. -/
inductive Role where
  /-- Nothing, where the text has no type of the package. -/
  | inward
  /-- It can only make a search fail, by leading it astray. -/
  | immaterial
  | outward
  /-- With the package's types that it leads from and to, where they are the package's. -/
  | coercion (source target : Option Name)
  deriving BEq

/-- In a chain of coercions, those of the first list come before the others, and only those can lead on to a function or a sort. -/
private def leadingClasses := [``CoeHead, ``CoeOut, ``CoeOTC, ``CoeFun, ``CoeSort]
private def followingClasses := [``Coe, ``CoeTC, ``CoeHTC, ``CoeTail, ``CoeHTCT, ``CoeDep, ``CoeT, ``MonadLift, ``MonadLiftT]

def roleOf (declares : Name → Bool) (name : Name) : MetaM Role := do
  forallTelescopeReducing (← getConstInfo name).type (whnfType := true) fun _ problem => do
    let «class» := problem.getAppFn.constName?.getD .anonymous
    if leadingClasses.contains «class» then
      return if (← ownType? declares problem.getAppArgs[0]!).isSome then .inward else .coercion none none
    if followingClasses.contains «class» then return .coercion (← ownType? declares problem.getAppArgs[0]!) (← ownType? declares problem.appArg!)
    if ← isOwnProblem declares problem then return .inward
    if ← isImmaterialInstance problem then return .immaterial
    -- The imports make coercions of `NatCast` and its like.
    return if «class».toString.endsWith "Cast" then .coercion none none else .outward

end Formal.Reader
