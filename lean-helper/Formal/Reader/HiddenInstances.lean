import Formal.Reader.Notes
import Formal.Reader.Plain
/-! Finds the variables that Lean takes for instances, though the package may have chosen their class or its arguments. -/
namespace Formal.Reader
open Lean Elab Meta

private def termsOf (notes : Array Info) : Array TermInfo := notes.filterMap fun | .ofTermInfo part => some part | _ => none

private def isWritten (part : TermInfo) : Bool := part.stx.getHeadInfo matches .original ..

/-- Each variable that a text binds, with the terms that were elaborated just before it, as a part of the same syntax. Its type may be one. -/
private partial def collectBinders (siblings : PersistentArray InfoTree) : StateT (Std.HashMap FVarId (Array (TermInfo × InfoTree))) CoreM Unit := do
  let mut before := #[]
  for tree in siblings do
    let some (info, children) ← nodeOf? tree | continue
    collectBinders children
    let .ofTermInfo part := info | continue
    if let (true, .fvar id) := (part.isBinder, part.expr) then
      modify (·.insertIfNew id before)
      before := #[]
    else before := before.push (part, tree)

/-- The package may also have chosen the value of a `let`. -/
private def involvesPackage (view : View) (e : Expr) : MetaM Bool := do
  let (e, context) := (← instantiateMVars e, ← getLCtx)
  return (e.find? (·.constName?.any view.declares)).isSome || e.hasAnyFVar (context.find? · |>.any (·.isLet))

/-- Whether the parts of a written type give it its class. If the package takes part, they must name the class, at a type or class of the package. -/
private def namesClass (view : View) (parts : Array TermInfo) (type : Expr) («class» : Name) : MetaM Bool := do
  let isOwn := involvesPackage view
  -- A coercion leaves no mark, but the part that it applies to has a type of the package.
  unless ← isOwn type <||> parts.anyM fun part => isOwn part.expr <||> withLCtx part.lctx #[] (inferType part.expr >>= isOwn) do return true
  let head@(.const name _) := type.getForallBody.getAppFn | return false
  pure (parts.any fun part => isWritten part && part.stx.isIdent && part.expr.getAppFn.isConstOf name) <&&>
    forallTelescope type (fun _ problem => whnfR problem >>= isOwnProblem view.declares (nested := true)) <&&> do
      pure (name == «class») <||> pure (!view.declares name) <&&>
        forallTelescope (← inferType head) fun parameters _ => return (← isClass? (mkAppN head parameters)) == some «class»

/-- Notes the variables in scope that the package may have made instances of an imported class. -/
def noteInstanceVariables (view : View) : MetaM Unit := do
  for inst in ← getLocalInstances do
    let bound ← inst.fvar.fvarId!.getDecl
    if ← pure (!view.declares inst.className) <&&> involvesPackage view bound.type then
      discard (view.noteInstances #[InstanceVariables.entry bound inst.className])

/-- The hidden instances of a reading, and all its variables that are instances. -/
def instanceVariables (view : View) (trees : PersistentArray InfoTree) : MetaM (HiddenInstances × InstanceVariables) := do
  let (_, binders) ← (collectBinders trees).run {}
  let mut seen : Std.HashSet FVarId := {}
  let mut (hidden, all) := (#[], #[])
  for part in termsOf (← notesIn trees) do
    for index in (List.range part.lctx.numIndices).reverse do
      let some bound := part.lctx.getAt? index | continue
      if seen.contains bound.fvarId then break
      seen := seen.insert bound.fvarId
      let type ← instantiateMVars bound.type
      let some className ← withLCtx part.lctx #[] (isClass? type) | continue
      let isNamed := (binders.getD bound.fvarId #[]).anyM fun (written, tree) => withLCtx part.lctx #[] do
        pure (isWritten written && (← instantiateMVars written.expr) == type) <&&> do namesClass view (termsOf (← notesIn (.push {} tree))) type className
      all := all.push (InstanceVariables.entry bound className)
      unless ← isNamed do hidden := hidden.push (InstanceVariables.entry bound className)
  return (hidden, all)

end Formal.Reader
