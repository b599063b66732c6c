import Lean.Elab.Term
/-!
The guards read what the elaborator notes in its info trees. Lean drops the notes of a node that it has put off,
of an operand beside one that fails, and of a meaning that it does not choose. This sees them first.
-/
namespace Formal.Reader
open Lean Elab Meta Term

/-- The top of a tree, behind its contexts and the holes that were filled later. -/
partial def nodeOf? (tree : InfoTree) : CoreM (Option (Info × PersistentArray InfoTree)) :=
  match tree with
  | .context _ inner => nodeOf? inner
  | .hole id => do (← getInfoState).assignment[id].elim (pure none) nodeOf?
  | .node info children => return (info, children)

/-- Without `isDeep`, the notes of one node: the terms in it, but nothing inside those. -/
partial def notesIn (trees : PersistentArray InfoTree) (isDeep := true) (notes : Array Info := #[]) : CoreM (Array Info) :=
  trees.foldlM (init := notes) fun notes tree => do
    let some (info, children) ← nodeOf? tree | return notes
    if isDeep || !info matches .ofTermInfo _ | .ofPartialTermInfo _ then notesIn children isDeep (notes.push info) else return notes.push info

def termsOf (notes : Array Info) : Array TermInfo := notes.filterMap fun | .ofTermInfo part => some part | _ => none

/-- These see each note and each node, also in an attempt that is undone. What they throw is ignored. -/
structure Watcher where
  /-- Runs before each node, even where no notes are taken. -/
  entry : Syntax → MetaM Unit := fun _ => pure ()
  note : Info → MetaM Unit := fun _ => pure ()
  /-- Is also told whether the node was finished, which it is not if it failed or was put off. -/
  node : Syntax → Bool → MetaM Unit := fun _ _ => pure ()

private def keepingNotes (watcher : Watcher) (rule : TermElab) : TermElab := fun stx expected? => do
  watcher.entry stx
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

/-- Has a watcher see all that today's rules elaborate. -/
def watch (watcher : Watcher) : MetaM Unit := modifyEnv fun env => termElabAttribute.ext.modifyState env fun rules =>
  { rules with table := rules.table.fold (init := {}) fun table kind entries =>
    table.insert kind (entries.map fun entry => { entry with value := keepingNotes watcher entry.value }) }

/-- Runs an elaboration that is watched, and returns its trees. -/
def withNotes {α} (elaborate : TermElabM α) : TermElabM (α × PersistentArray InfoTree) := do
  enableInfoTree
  return (← elaborate, ← getResetInfoTrees <* enableInfoTree false)

end Formal.Reader
