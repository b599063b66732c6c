import Lean.Meta.SynthInstance
import Lean.Meta.Match.MatcherInfo
/-! Sorts instance problems by whether the package's answer to one could change what the imports mean. -/
namespace Formal.Reader
open Lean Meta

def outParamsOf (problem : Expr) : MetaM (Array Nat) :=
  return (problem.getAppFn.constName?.bind (getOutParamPositions? (← getEnv))).getD #[]

/-- Whether any two answers are equal. A proof is not that if it chooses output parameters. -/
def isImmaterialInstance (type : Expr) : MetaM Bool := forallTelescopeReducing type fun _ problem => do
  pure (problem.isAppOf ``Decidable) <||> (isProp problem <&&> pure (← outParamsOf problem).isEmpty)

/-- The package's type that `e` is, if the search for an instance can unfold it to no other, whatever its variables become. -/
private def ownType? (declares : Name → Bool) (e : Expr) : MetaM (Option Name) := do
  let some head := (← whnfI e).getAppFn.constName?.filter declares | return none
  let (env, status) := (← getEnv, ← getReducibilityStatus head)
  let mayUnfold := match env.find? head with
    | some (.defnInfo _) => env.isProjectionFn head || isAuxRecursor env head || isMatcherCore env head || !(status matches .semireducible | .irreducible)
    | some (.recInfo _) => true
    | _ => false
  return if ← pure !mayUnfold <&&> isTypeFormer e then head else none

/-- Whether `e` is a type of the package, or an inductive type with one among its arguments, as `List Tag` is. -/
private partial def holdsOwnType (declares : Name → Bool) (e : Expr) : MetaM Bool := do
  let e ← whnfI e
  Option.isSome <$> ownType? declares e <||> e.getAppFn.constName?.elim (pure false) isInductive <&&> e.getAppArgs.anyM (holdsOwnType declares)

/-- Whether a class or a type of the package decides this problem, so that the imports never met it. An output decides nothing. With `nested`, `List Tag` counts too. -/
def isOwnProblem (declares : Name → Bool) (problem : Expr) (nested := false) : MetaM Bool := do
  let outParams ← forallTelescopeReducing (← inferType problem.getAppFn) fun parameters _ => do
    (Array.range parameters.size).filterM fun i => return [``outParam, ``semiOutParam].any (← inferType parameters[i]!).isAppOf
  let isOwn (e : Expr) := Option.isSome <$> ownType? declares e
  isOwn problem <||> problem.getAppArgs.zipIdx.anyM fun (argument, i) => pure (!outParams.contains i) <&&> if nested then holdsOwnType declares argument else isOwn argument

private def isCastClass («class» : Name) : Bool := «class».toString.endsWith "Cast" || [``MonadLift, ``MonadLiftT].contains «class»

/-- The constants of the package that are left once its abbreviations are unfolded. -/
private def ownConstants (declares : Name → Bool) (e : Expr) : MetaM (Array Name) := do
  let unfolded ← transform e fun part => if part.getUsedConstants.any declares then return .continue (← whnfR part) else pure (.done part)
  return unfolded.getUsedConstants.filter declares

def isOfImports (declares : Name → Bool) (e : Expr) : MetaM Bool := Array.isEmpty <$> ownConstants declares e

def isVariableType (type : Expr) : MetaM Bool := return (← whnfI type).getAppFn.isFVar

/-- Whether the imports make a coercion between imported types of an answer to this problem, as they do of `NatCast String`. -/
def castsImportedTypes (declares : Name → Bool) (problem : Expr) : MetaM Bool := do
  pure (problem.getAppFn.constName?.any isCastClass) <&&> isOfImports declares problem <&&> notM (problem.getAppArgs.anyM isVariableType)

/-- What an instance of the package can do to a reading. -/
inductive Role where
  /-- Nothing, where the text has no type of the package. -/
  | inward
  /-- A way to decide a proposition. Any two answers are equal, but it can lead a search astray, or give Lean a coercion to `Bool`. -/
  | decision
  | outward
  /-- With the package's types that it leads from and to, where they are the package's. The anonymous name stands for several. -/
  | coercion (source target : Option Name)
  /-- A coercion from a type of the package that can only start a chain. -/
  | leading
  deriving BEq

/-- In a chain of coercions, those of the first list come before the others, and only those can lead on to a function or a sort. -/
private def leadingClasses := [``CoeHead, ``CoeOut, ``CoeOTC, ``CoeFun, ``CoeSort]
private def followingClasses := [``Coe, ``CoeTC, ``CoeHTC, ``CoeTail, ``CoeHTCT, ``CoeDep, ``CoeT]

private def withConclusion {α} (name : Name) (action : Array Expr → Expr → MetaM α) : MetaM α := do
  forallTelescopeReducing (← getConstInfo name).type (whnfType := true) action

/-- As `ownType?`, or a variable that must be in a class of the package which only the package's types are in. -/
private def onlyOwnType? (declares : Name → Bool) (instances : Array Name) : (depth : Nat) → (hypotheses : Array Expr) → Expr → MetaM (Option Name)
  | 0, _, _ => return none
  | depth + 1, hypotheses, type => do
    unless type.isFVar do return ← ownType? declares type
    let isBound ← hypotheses.anyM fun hypothesis => do
      let required ← whnfR (← inferType hypothesis)
      let (some «class», some position) := (required.getAppFn.constName?.filter declares, required.getAppArgs.idxOf? type) | return false
      pure (← hypothesis.fvarId!.getBinderInfo).isInstImplicit <&&> instances.allM fun name => withConclusion name fun hypotheses given =>
        pure (!given.isAppOf «class») <||> Option.isSome <$> onlyOwnType? declares instances depth hypotheses given.getAppArgs[position]!
    return if isBound then some .anonymous else none

/-- Whether a search could unfold something in a type in more than one way, depending on the modules that it sees. -/
private def unfoldsUnevenly (declares isRetagged : Name → Bool) (type : Expr) : MetaM Bool := do
  let mut (pending, seen) := (type.getUsedConstants.toList, ({} : NameSet))
  repeat
    let name :: rest := pending | break
    pending := rest
    if seen.contains name || !declares name then continue
    seen := seen.insert name
    if isRetagged name then return true
    unless (← getReducibilityStatus name) matches .semireducible | .irreducible do
      if (← getEnv).contains (mkSmartUnfoldingNameFor name) then return true
      pending := ((← getConstInfo name).value?.elim [] (·.getUsedConstants.toList)) ++ pending
  return false

/-- `filedUnder` is the class for which a search tries the instance, if it is only one. `instances` are all those of the package. -/
def roleOf (declares isRetagged : Name → Bool) (instances : Array Name) (name filedUnder : Name) : MetaM Role := withConclusion name fun hypotheses problem => do
  if declares filedUnder then return .inward
  if ← pure !problem.isAppOf filedUnder <||> unfoldsUnevenly declares isRetagged (← getConstInfo name).type then
    let mayCoerce := filedUnder.isAnonymous || (leadingClasses ++ followingClasses).contains filedUnder || isCastClass filedUnder
    return if mayCoerce then .coercion none none else .outward
  -- A type such as `List Tag` or `Quotient s` goes by the first constant of the package in it.
  let own? (type : Expr) := OptionT.run <| OptionT.mk (onlyOwnType? (fun name => declares name && !isRetagged name) instances 4 hypotheses type) <|>
    OptionT.mk do if ← isVariableType type then return none else return (← ownConstants declares type)[0]?
  if leadingClasses.contains filedUnder then return if (← own? problem.getAppArgs[0]!).isSome then .leading else .coercion none none
  if followingClasses.contains filedUnder then return .coercion (← own? problem.getAppArgs[0]!) (← own? problem.appArg!)
  if ← isOwnProblem declares problem (nested := filedUnder == ``Decidable) then return .inward
  if ← castsImportedTypes declares problem then return .coercion none none
  return if filedUnder == ``Decidable then .decision else .outward

end Formal.Reader
