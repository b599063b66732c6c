import Formal.Reader.Notes
import Formal.Reader.Plain
/-! Finds the variables that Lean takes for instances, though the package may have chosen their class or its arguments. -/
namespace Formal.Reader
open Lean Elab Meta

/-- A function in the middle of a chain of fields is only noted as the next one's receiver. -/
private def receiversOf (notes : Array Info) : Array TermInfo := notes.filterMap fun | .ofCompletionInfo (.dot receiver _) => some receiver | _ => none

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

/-- Whether a written type gives this term by itself, with these instances and nothing of the package. Only a class's own universes may be left open. -/
private def readsAlone (view : View) (written : TermInfo) (instances : LocalInstances) (type : Expr) : MetaM Bool := withLCtx written.lctx instances do
  let outcome ← attempt do
    makePlain view *> withoutAliases view *> eraseInstances view.ownInstances.toArray
    let stx := written.stx.rewriteBottomUp fun node => if node.isOfKind overloadKind then node[0] else node
    let alone ← (Term.setLevelNames (collectLevelParams {} type).params.toList *> Term.elabType stx >>= complete).run' termContext
    let hasOpenUniverse := forallTelescopeReducing alone (whnfType := true) fun _ body => return body.getAppArgs.any (·.hasLevelMVar)
    withReducible (pure !alone.hasExprMVar <&&> notM hasOpenUniverse <&&> isDefEq alone type)
  return outcome matches .ok true

/-- Whether the text gives the whole type of a variable, and of the variables in that, with nothing of the package. -/
private partial def hasTypeOfText (view : View) (binders : Binders) (bound : LocalDecl) : StateT (Std.HashMap FVarId Bool) MetaM Bool := do
  if let some known := (← get)[bound.fvarId]? then return known
  modify (·.insert bound.fvarId false)
  let type ← instantiateMVars bound.type
  let some (written, tree) ← (binders.getD bound.fvarId #[]).findM? fun (part, _) => return isWritten part && (← instantiateMVars part.expr) == type | return false
  let parts ← (termsOf (← notesIn (.push {} tree))).mapM (instantiateMVars ·.expr)
  if parts.any (·.getUsedConstants.any view.declares) then return false
  -- The text need not give the type of `α`, unless that is an argument.
  let passesSort := parts.any (·.find? (fun e => e.isApp && (e.appArg!.find? (·.isSort)).isSome) |>.isSome)
  let isOfText (id : FVarId) : StateT _ MetaM Bool := do
    let some other := written.lctx.find? id | return true
    let isOfSorts := ((← instantiateMVars other.type).find? fun e => e.isConst || e.isFVar).isNone
    pure !other.isLet <&&> (pure (isOfSorts && !passesSort) <||> hasTypeOfText view binders other)
  let instances ← (← withLCtx written.lctx #[] (localInstancesWithout #[])).filterM (isOfText ·.fvar.fvarId!)
  let answer ← (parts.foldl collectFVars {}).fvarIds.allM isOfText <&&> (readsAlone view written instances type : MetaM _)
  modifyGet fun known => (answer, known.insert bound.fvarId answer)

/-- The instances among the variables that Lean binds for the arguments that an application leaves out. No part of the text is in their scope. -/
private def etaInstances (part : TermInfo) : MetaM HiddenInstances := withLCtx part.lctx #[] do
  if [``Parser.Term.fun, ``Parser.Term.paren].contains part.stx.getKind then return #[]
  lambdaTelescope (← instantiateMVars part.expr) fun _ _ => do (← getLocalInstances).mapM fun inst => return HiddenInstances.entry (← inst.fvar.fvarId!.getDecl) inst.className

def hiddenInstances (view : View) (trees : PersistentArray InfoTree) : MetaM HiddenInstances := StateT.run' (s := {}) do
  let (_, binders) ← (collectBinders trees).run {}
  let mut seen : Std.HashSet FVarId := {}
  let mut hidden := #[]
  let notes ← notesIn trees
  for part in termsOf notes ++ receiversOf notes do
    hidden := hidden ++ (← etaInstances part)
    for index in (List.range part.lctx.numIndices).reverse do
      let some bound := part.lctx.getAt? index | continue
      if seen.contains bound.fvarId then break
      seen := seen.insert bound.fvarId
      let some className ← withLCtx part.lctx #[] (isClass? (← instantiateMVars bound.type)) | continue
      -- Only the package's own instances lead on from a class of its own.
      unless ← pure (view.declares className) <||> hasTypeOfText view binders bound do hidden := hidden.push (HiddenInstances.entry bound className)
  return hidden

/-- Judges a term, and each part that binds an instance or opens a scope with a hidden one, since Lean may have put a value in that variable's place. -/
def forEachScope (hidden : HiddenInstances) (term : Expr) (notes : Array Info) (judge : Expr → MetaM Unit) : MetaM Unit := do
  judge term
  let mut seen : Std.HashSet FVarId := {}
  for part in termsOf notes ++ receiversOf notes do
    let entered := part.lctx.lastDecl.filter (!part.isBinder && !seen.contains ·.fvarId)
    seen := entered.elim seen (seen.insert ·.fvarId)
    if ← pure (entered.isSome && hidden.any (·.1 < part.lctx.numIndices)) <||> return !(← etaInstances part).isEmpty then
      withLCtx part.lctx #[] do withLCtx part.lctx (← localInstancesWithout #[]) (instantiateMVars part.expr >>= judge)

end Formal.Reader
