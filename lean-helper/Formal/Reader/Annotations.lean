import Formal.Reader.Print
/-! The types that Lean's printer leaves out, and that a printed text may get from its statement. -/
namespace Formal.Reader
open Lean Meta SubExpr

/-- The options that make the printer show one type. -/
abbrev Annotation := Array (Pos × Name)

/-- Whether a type has no value in it but variables, or is that of a variable. -/
private partial def isEvident (type : Expr) : MetaM Bool := do
  if type.isFVar || (← getLCtx).any (·.type == type) then return true
  if type.isForall || type.isLambda then
    return ← isEvident type.bindingDomain! <&&> withLocalDeclD .anonymous type.bindingDomain! (isEvident <| type.bindingBody!.instantiate1 ·)
  isProof type <||> (return (← isClass? (← inferType type)).isSome) <||> (isTypeFormer type <&&> type.getAppArgs.allM isEvident)

/-- What a printing leaves out at an application: its type, if its arguments may not give that, and a type argument that nothing gives. -/
private def annotationsOfApplication (pos : Pos) (e : Expr) : MetaM (Array Annotation) := do
  let arguments := e.getAppArgs
  let (isOpen, unshown) ← forallBoundedTelescope (← inferType e.getAppFn) arguments.size fun parameters result => do
    let implicit ← parameters.zipIdx.filterM fun (x, _) => return (← x.fvarId!.getBinderInfo) matches .implicit | .strictImplicit
    let explicit ← parameters.filterM fun x => return (← x.fvarId!.getBinderInfo).isExplicit
    let unshown ← implicit.filterM fun (x, _) => notM (isInferred x explicit (mkSort .zero))
    return (unshown.any (result.containsFVar ·.1.fvarId!), (unshown.filter (!result.containsFVar ·.1.fvarId!)).map (·.2))
  let named ← unshown.filterM fun i => isTypeFormer arguments[i]! <&&> isEvident arguments[i]!
  let ascribed ← (pure isOpen <||> isConstructorApp e) <&&> (inferType e >>= isEvident)
  return (if ascribed then #[#[(pos, `pp.analysis.needsType)]] else #[]) ++ named.map fun i => #[(pos.pushNaryArg arguments.size i, `pp.analysis.namedArg)]

/-- A class is never filled in, since it would make its variable an instance. -/
def mayBeFilledIn (type : Expr) : MetaM Bool := (return (← isClass? type).isNone) <||> isImmaterialInstance type

/-- The types that a printing may leave out: those of variables, and the others. -/
def annotationsOf (statement : Expr) : MetaM (Array Annotation × Array Annotation) := do
  let (variables, others) := (← IO.mkRef #[], ← IO.mkRef #[])
  forEachPart (e := statement) fun pos e => do
    match e with
    | .lam _ type .. | .letE _ type .. =>
      -- A notation that binds a variable may look at the options of its own place.
      let places := if pos.isRoot || e.isLet then #[pos] else #[pos, pos.tail]
      if ← mayBeFilledIn type then
        variables.modify (·.push (places.map (·, if e.isLet then `pp.letVarTypes else `pp.funBinderTypes)))
    | .app .. =>
      let found ← annotationsOfApplication pos e
      others.modify (· ++ found)
    | _ => return
  return (← variables.get, ← others.get)

end Formal.Reader
