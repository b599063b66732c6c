import Formal.Reader.Notes
import Formal.Reader.Plain
/-! Finds the variables that Lean takes for instances, though the package may have chosen their class or its arguments. -/
namespace Formal.Reader
open Lean Elab Meta

/-- What is known of the variables of all attempts at a text, from the first part in the scope of each. -/
structure Variables where
  /-- Whether the type still had an unknown, which any later part may fill in, or may stem from a hint of the package. -/
  wasOpen : Std.HashMap FVarId Bool := {}
  /-- Those that were instances, and may have spoilt an attempt. Each has a place of the text where it was in scope. -/
  instances : Std.HashMap FVarId ((Nat × Name × Name) × Option Nat) := {}

def noteVariables (view : View) (hasHints : Bool) (variables : IO.Ref Variables) (stx : Syntax) : MetaM Unit := do
  discard <| (← getLCtx).findDeclRevM? fun bound => do
    if (← variables.get).wasOpen.contains bound.fvarId then return some ()
    let isOpen := hasHints || (← instantiateMVars bound.type).hasExprMVar
    variables.modify (fun all => { all with wasOpen := all.wasOpen.insert bound.fvarId isOpen }) *> return none
  for inst in ← getLocalInstances do
    unless view.declares inst.className || (← variables.get).instances.contains inst.fvar.fvarId! do
      let sighting := (HiddenInstances.entry (← inst.fvar.fvarId!.getDecl) inst.className, stx.getPos?.map (·.byteIdx))
      variables.modify fun all => { all with instances := all.instances.insert inst.fvar.fvarId! sighting }

private def termsOf (notes : Array Info) : Array TermInfo := notes.filterMap fun | .ofTermInfo part => some part | _ => none

private def isWritten (part : TermInfo) : Bool := part.stx.getHeadInfo matches .original ..

/-- Each variable that a text binds, with the terms that were elaborated just before it, as a part of the same syntax. Its type may be one. -/
private abbrev Binders := Std.HashMap FVarId (Array (TermInfo × InfoTree))

private partial def collectBinders (siblings : PersistentArray InfoTree) : StateT Binders CoreM Unit := do
  let mut before := #[]
  for tree in siblings do
    let some (info, children) ← nodeOf? tree | continue
    collectBinders children
    let .ofTermInfo part := info | continue
    if let (true, .fvar id) := (part.isBinder, part.expr) then
      modify (·.insertIfNew id before)
      before := #[]
    else before := before.push (part, tree)

/-- The parts of a variable's type, if the text writes that, and with no word that could be the package's alias. An alias leaves no mark in a type. -/
private def writtenType? (view : View) (binders : Binders) (bound : LocalDecl) : MetaM (Option (Array TermInfo)) := do
  let type ← instantiateMVars bound.type
  let some (_, tree) ← (binders.getD bound.fvarId #[]).findM? fun (written, _) => return isWritten written && (← instantiateMVars written.expr) == type | return none
  let parts := termsOf (← notesIn (.push {} tree))
  let words := view.ownAliases.toList.flatMap fun (name, aliases) => if view.declares name then [] else aliases.map lastPart?
  let isAlias (word : Syntax) := word.getId.eraseMacroScopes.components.any (words.contains <| lastPart? ·)
  return if !words.isEmpty && parts.any (·.stx.find? isAlias |>.isSome) then none else parts

/-- Whether the package had no say in the type of a variable, nor in those of the variables in it, but to declare a type. The state holds those that were met. -/
private partial def hasTypeOfText (view : View) (binders : Binders) (variables : Variables) (bound : LocalDecl) : StateT FVarIdSet MetaM Bool := do
  if (← get).contains bound.fvarId then return true
  modify (·.insert bound.fvarId)
  if variables.wasOpen.getD bound.fvarId true then return false
  let some parts ← writtenType? view binders bound | return false
  -- A coercion leaves no mark, but the part that it applies to has a type of the package.
  if ← parts.anyM fun part => withLCtx part.lctx #[] do return (← instantiateMVars (← inferType part.expr)).getUsedConstants.any view.declares then return false
  let terms ← ((parts.map (·.expr)).push bound.type).mapM instantiateMVars
  let isPlainType (name : Name) := (view.env.find? name).any fun constant => constant matches .inductInfo _ && constant.type.isSort
  if terms.any (·.getUsedConstants.any fun name => view.declares name && !isPlainType name) then return false
  -- The text need not give the type of `α`, unless that is an argument.
  let passesSort := terms.any (·.find? (fun e => e.isApp && (e.appArg!.find? (·.isSort)).isSome) |>.isSome)
  (terms.foldl collectFVars {}).fvarIds.allM fun id => do
    let some other := (← getLCtx).find? id | return true
    let isOfSorts := (← instantiateMVars other.type).find? (fun e => e.isConst || e.isFVar) |>.isNone
    pure !other.isLet <&&> (pure (isOfSorts && !passesSort) <||> hasTypeOfText view binders variables other)

/-- Whether the text names a variable's class, at a type or class of the package. The imports never met such a problem, nor that of deciding a variable. -/
private def namesOwnProblem (view : View) (binders : Binders) (bound : LocalDecl) («class» : Name) : MetaM Bool := do
  let type ← instantiateMVars bound.type
  let (head@(.const name _), some parts) := (type.getForallBody.getAppFn, ← writtenType? view binders bound) | return false
  let isNew (problem : Expr) := pure (problem.isAppOf ``Decidable && problem.appArg!.getAppFn.isFVar) <||> isOwnProblem view.declares problem (nested := true)
  pure (parts.any fun part => isWritten part && part.stx.isIdent && part.expr.getAppFn.isConstOf name) <&&>
    withReducible (forallTelescopeReducing type (whnfType := true) fun _ problem => isNew problem) <&&> do
      pure (name == «class») <||> pure (!view.declares name) <&&>
        forallTelescope (← inferType head) fun parameters _ => return (← isClass? (mkAppN head parameters)) == some «class»

def hiddenInstances (view : View) (variables : Variables) (trees : PersistentArray InfoTree) : MetaM HiddenInstances := do
  let (_, binders) ← (collectBinders trees).run {}
  let mut seen : Std.HashSet FVarId := {}
  let mut hidden := #[]
  for part in termsOf (← notesIn trees) do
    for index in (List.range part.lctx.numIndices).reverse do
      let some bound := part.lctx.getAt? index | continue
      if seen.contains bound.fvarId then break
      seen := seen.insert bound.fvarId
      let some className ← withLCtx part.lctx #[] (instantiateMVars bound.type >>= isClass?) | continue
      let isNamed := (hasTypeOfText view binders variables bound).run' {} <||> namesOwnProblem view binders bound className
      unless ← withLCtx part.lctx #[] isNamed do hidden := hidden.push (HiddenInstances.entry bound className)
  return hidden

/-- The name of an instance that is not, in the reading with these notes, one whose class the text names. -/
def Variables.findUnnamed? (variables : Variables) (hidden : HiddenInstances) (notes : Array Info) : MetaM (Option Name) := do
  let isInScope (entry : Nat × Name × Name) (place : Option Nat) (part : TermInfo) : MetaM Bool := do
    let (some bound, some range) := (part.lctx.getAt? entry.1, part.stx.getRange?) | return false
    pure (place.all fun place => range.start.byteIdx ≤ place && place ≤ range.stop.byteIdx) <&&>
      return (← withLCtx part.lctx #[] (isClass? bound.type)).any (HiddenInstances.entry bound · == entry)
  let unnamed ← variables.instances.values.findM? fun (entry, place) => pure (hidden.contains entry) <||> notM ((termsOf notes).anyM (isInScope entry place))
  return unnamed.map (·.1.2.1)

end Formal.Reader
