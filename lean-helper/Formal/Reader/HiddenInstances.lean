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

/-- Whether the parts of a written type give it its class. If the package takes part, they must name the class, at a type or class of the package. -/
private def namesClass (view : View) (parts : Array TermInfo) (type : Expr) («class» : Name) : MetaM Bool := do
  -- The package may have chosen the value of a `let`.
  let isOwn (e : Expr) : MetaM Bool := do
    let (e, context) := (← instantiateMVars e, ← getLCtx)
    return e.getUsedConstants.any view.declares || e.hasAnyFVar (context.find? · |>.any (·.isLet))
  -- A coercion leaves no mark, but the part that it applies to has a type of the package.
  unless ← isOwn type <||> parts.anyM fun part => isOwn part.expr <||> withLCtx part.lctx #[] (inferType part.expr >>= isOwn) do return true
  let head@(.const name _) := type.getForallBody.getAppFn | return false
  pure (parts.any fun part => isWritten part && part.stx.isIdent && part.expr.getAppFn.isConstOf name) <&&>
    forallTelescope type (fun _ problem => whnfR problem >>= isOwnProblem view.declares (nested := true)) <&&> do
      pure (name == «class») <||> pure (!view.declares name) <&&>
        forallTelescope (← inferType head) fun parameters _ => return (← isClass? (mkAppN head parameters)) == some «class»

/-- Whether a word in these terms could be another name that the package gives a constant. That leaves no mark in a type. -/
private def mayUseAlias (view : View) (parts : Array TermInfo) : Bool :=
  let words := view.ownAliases.toList.flatMap fun (name, aliases) => (aliases.map lastPart?).filter (· != lastPart? name)
  !words.isEmpty && parts.any fun part => (part.stx.find? (·.getId.eraseMacroScopes.components.any (words.contains <| lastPart? ·))).isSome

def hiddenInstances (view : View) (trees : PersistentArray InfoTree) : MetaM HiddenInstances := do
  let (_, binders) ← (collectBinders trees).run {}
  let mut seen : Std.HashSet FVarId := {}
  let mut hidden := #[]
  let parts := termsOf (← notesIn trees)
  let hasAlias := mayUseAlias view parts
  for part in parts do
    for index in (List.range part.lctx.numIndices).reverse do
      let some bound := part.lctx.getAt? index | continue
      if seen.contains bound.fvarId then break
      seen := seen.insert bound.fvarId
      let type ← instantiateMVars bound.type
      let some className ← withLCtx part.lctx #[] (isClass? type) | continue
      let isNamed := (binders.getD bound.fvarId #[]).anyM fun (written, tree) => withLCtx part.lctx #[] do
        pure (isWritten written && (← instantiateMVars written.expr) == type) <&&> do namesClass view (termsOf (← notesIn (.push {} tree))) type className
      unless ← pure (!hasAlias) <&&> isNamed do hidden := hidden.push (HiddenInstances.entry bound className)
  return hidden

/-- The variables that were instances in any attempt, and may have spoilt it. Each has a place of the text where it was in scope. -/
abbrev Spoilers := Std.HashMap FVarId (Option ((Nat × Name × Name) × Option Nat))

def noteSpoilers (view : View) (spoilers : IO.Ref Spoilers) (stx : Syntax) : MetaM Unit := do
  for inst in ← getLocalInstances do
    unless view.declares inst.className || (← spoilers.get).contains inst.fvar.fvarId! do
      let bound ← inst.fvar.fvarId!.getDecl
      let spoiler := if ← maySpoil bound.type then some (HiddenInstances.entry bound inst.className, stx.getPos?.map (·.byteIdx)) else none
      spoilers.modify (·.insert bound.fvarId spoiler)

/-- The name of one that is not, in the reading with these notes, an instance whose class the text names. -/
def Spoilers.findUnnamed? (spoilers : Spoilers) (hidden : HiddenInstances) (notes : Array Info) : MetaM (Option Name) := do
  let isInScope (entry : Nat × Name × Name) (place : Option Nat) (part : TermInfo) : MetaM Bool := do
    let (some bound, some range) := (part.lctx.getAt? entry.1, part.stx.getRange?) | return false
    pure (place.all fun place => range.start.byteIdx ≤ place && place ≤ range.stop.byteIdx) <&&>
      return (← withLCtx part.lctx #[] (isClass? bound.type)).any (HiddenInstances.entry bound · == entry)
  let unnamed ← (spoilers.values.filterMap id).findM? fun (entry, place) => pure (hidden.contains entry) <||> notM ((termsOf notes).anyM (isInScope entry place))
  return unnamed.map (·.1.2.1)

end Formal.Reader
