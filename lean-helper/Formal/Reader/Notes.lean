import Lean.Elab.Term
/-!
The guards read what the elaborator notes in its info trees. Lean drops the notes of a node that it has put off,
of an operand beside one that fails, and of a meaning that it does not choose. This sees them first.
-/
namespace Formal.Reader
open Lean Elab Meta Term

/-- Without `isDeep`, the notes of one node: the terms in it, but nothing inside those. -/
partial def notesIn (trees : PersistentArray InfoTree) (isDeep := true) : CoreM (Array Info) := return trees.foldl (flatten (← getInfoState).assignment) #[]
where
  flatten (filled : PersistentHashMap MVarId InfoTree) (notes : Array Info) : InfoTree → Array Info
    | .context _ tree => flatten filled notes tree
    | .hole id => filled[id].elim notes (flatten filled notes)
    | .node info children => if isDeep || !info matches .ofTermInfo _ | .ofPartialTermInfo _ then children.foldl (flatten filled) (notes.push info) else notes.push info

/-- These see each note and each node, also in an attempt that is undone. What they throw is ignored. -/
structure Watcher where
  note : Info → MetaM Unit := fun _ => pure ()
  /-- Is also told whether the node was finished, and neither failed nor was put off. -/
  node : Syntax → Bool → MetaM Unit := fun _ _ => pure ()

private def keepingNotes (watcher : Watcher) (rule : TermElab) : TermElab := fun stx expected? => do
  unless (← getInfoState).enabled do return ← rule stx expected?
  let showAll (isFinished : Bool) : TermElabM Unit := do
    for seeing in ((← notesIn (← getInfoTrees) (isDeep := false)).map watcher.note).push (watcher.node stx isFinished) do
      try seeing catch _ => pure ()
  let term ← tryCatchRuntimeEx (rule stx expected?) fun failure => do
    if let .internal id _ := failure then
      if id == unsupportedSyntaxExceptionId then throw failure
    showAll false
    throw failure
  showAll true
  if (← getInfoTrees).isEmpty || (← isTacticOrPostponedHole? term).isNone then return term
  -- The same term under another name is no hole to Lean.
  let renamed ← mkFreshExprMVar (← inferType term)
  renamed.mvarId!.assign term
  return renamed

/-- Runs an elaboration, and returns its trees. -/
def withNotes {α} (watcher : Watcher) (elaborate : TermElabM α) : TermElabM (α × PersistentArray InfoTree) := do
  modifyEnv fun env => termElabAttribute.ext.modifyState env fun rules =>
    { rules with table := rules.table.fold (init := {}) fun table kind entries =>
      table.insert kind (entries.map fun entry => { entry with value := keepingNotes watcher entry.value }) }
  enableInfoTree
  return (← elaborate, ← getResetInfoTrees <* enableInfoTree false)

end Formal.Reader
