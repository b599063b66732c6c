import Formal.Reader.Names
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

/-- A function with its fields, once for each meaning that Lean would try. -/
private partial def withEachMeaning (stx : Syntax) : MetaM (Array Syntax) := do
  let within (i : Nat) := return (← withEachMeaning stx[i]).map (stx.setArg i)
  if let .ident _ _ name bound := stx then
    let meanings ← if bound.isEmpty then resolveGlobalName name else pure (bound.filterMap fun | .decl name fields => some (name, fields) | _ => none)
    return if meanings.length < 2 then #[stx] else meanings.toArray.map (resolvedAs [·] stx)
  if stx.isOfKind choiceKind then stx.getArgs.flatMapM withEachMeaning
  else if stx.isOfKind ``Parser.Term.explicit then within 1
  else if [``Parser.Term.proj, ``Parser.Term.pipeProj, ``Parser.Term.explicitUniv].contains stx.getKind then within 0
  else return #[stx]

private partial def hasFields : Syntax → Bool
  | .ident _ _ _ bound => bound.any (· matches .decl _ (_ :: _))
  | node => [``Parser.Term.proj, ``Parser.Term.pipeProj].contains node.getKind || node.isOfKind ``Parser.Term.explicit && hasFields node[1]

/-- Lean looks up the fields of an overloaded function outside any node, so each meaning gets one. -/
private def tryEachMeaning (stx : Syntax) : TermElabM Unit := do
  let meanings ← withEachMeaning (if stx.isOfKind ``Parser.Term.app then stx[0] else stx)
  for meaning in if meanings.size < 2 then #[] else meanings.filter hasFields do
    let saved ← Term.saveState
    try discard (elabTerm meaning none (catchExPostpone := false)) catch _ => pure ()
    saved.restore (restoreInfo := true)

private def keepingNotes (judge : Info → MetaM Unit) (rule : TermElab) : TermElab := fun stx expected? => do
  unless (← getInfoState).enabled do return ← rule stx expected?
  tryEachMeaning stx
  let term ← try rule stx expected? finally
    for note in ← notesIn (← getInfoTrees) (isDeep := false) do
      try judge note catch _ => pure ()
  if (← getInfoTrees).isEmpty || (← isTacticOrPostponedHole? term).isNone then return term
  -- The same term under another name is no hole to Lean.
  let renamed ← mkFreshExprMVar (← inferType term)
  renamed.mvarId!.assign term
  return renamed

/-- Runs an elaboration, and returns its trees. `judge` sees each note, also of an attempt that is undone, and what it throws is ignored. -/
def withNotes {α} (judge : Info → MetaM Unit) (elaborate : TermElabM α) : TermElabM (α × PersistentArray InfoTree) := do
  modifyEnv fun env => termElabAttribute.ext.modifyState env fun rules =>
    { rules with table := rules.table.fold (init := {}) fun table kind entries =>
      table.insert kind (entries.map fun entry => { entry with value := keepingNotes judge entry.value }) }
  enableInfoTree
  return (← elaborate, ← getResetInfoTrees <* enableInfoTree false)

end Formal.Reader
