import Formal.Reader.Parts
/-!
Elaborates a text once, and goes through what the elaborator noted on the way: each lookup, each variable that
became an instance, and each part, which must mean the same with less of the package if it reads so.
-/
namespace Formal.Reader
open Lean Elab Meta Term Parser

/-- Universe names bind freely; every other name must be known. -/
private def elabStatement (stx : Syntax) : TermElabM Expr := do
  let mut names := #[]
  for node in stx.topDown do
    if [``Term.type, ``Term.sort, ``Term.explicitUniv].contains node.getKind then
      for part in (mkNullNode (node.getArgs.extract 1)).topDown do
        if part.isIdent && !names.contains part.getId then names := names.push part.getId
  setLevelNames names.toList
  elabType stx

/-- The variables that Lean takes for instances, though the text does not name their class. The package may have chosen it. -/
private def hiddenInstances (view : View) (notes : Array Info) : MetaM (Array LocalInstance) := do
  let terms := notes.filterMap fun | .ofTermInfo part => some part | _ => none
  let mut seen : Std.HashSet FVarId := {}
  let mut hidden := #[]
  for part in terms do
    for index in (List.range part.lctx.numIndices).reverse do
      let some bound := part.lctx.getAt? index | continue
      if seen.contains bound.fvarId then break
      seen := seen.insert bound.fvarId
      let type ← instantiateMVars bound.type
      let some className ← withLCtx part.lctx #[] (isClass? type) | continue
      let isWritten ← terms.anyM fun written =>
        pure (written.lctx.numIndices == index && written.stx.getHeadInfo matches .original ..) <&&> return (← instantiateMVars written.expr) == type
      let isNamed := isWritten && (type.getForallBody.isAppOf className || !type.getUsedConstants.any view.declares)
      unless ← pure isNamed <||> withLCtx part.lctx #[] (isImmaterialInstance type) do hidden := hidden.push { className, fvar := bound.toExpr }
  return hidden

/-- `usesMore` says that more of the package is in force than its declarations. -/
def elaborate (view : View) (scope : Scope) (usesMore : Bool) (stx : Syntax) : MetaM Expr := TermElabM.run' (ctx := termContext) do
  let patterns := refuseCapturedPattern view scope
  modifyEnv (prepend termElabAttribute ``Term.explicit patterns ∘ prepend termElabAttribute ``Term.app patterns ∘ prepend termElabAttribute overloadKind (elabOverload view scope))
  enableInfoTree
  let term ← try instantiateMVars (← levelMVarToParam (← complete (← elabStatement stx))) catch failure => noteCapturesOfFailure view scope *> throw failure
  let trees ← getResetInfoTrees
  enableInfoTree false
  let notes ← notesIn trees
  notes.forM (refuseCapturedName view scope ·)
  if term.hasMVar || term.hasFVar || term.hasSyntheticSorry then throwError "the text leaves a part of the statement undetermined"
  if hasPatterns (← getEnv) term then notes.forM (refuseConstructorAsVariable view scope ·)
  let hidden ← hiddenInstances view notes
  unless hidden.isEmpty do
    if hasPatterns (← getEnv) term then throwError "a variable may be an instance in a pattern, though the text does not name its class"
    refuseOverridingVariables view (hidden.map (·.className)) term
  if usesMore || !hidden.isEmpty then
    let instances ← inScope scope view (return instanceExtension.getState (← getEnv))
    trees.forM (discard <| refuseChangedParts { view, scope, instances, hidden } ·)
  return term

/-- As much of a text as Lean can determine. The rest stays a metavariable or a `sorry`. -/
def elaborateInPart (stx : Syntax) : MetaM Expr := TermElabM.run' (ctx := { termContext with errToSorry := true }) do
  let term ← elabStatement stx
  synthesizeSyntheticMVarsNoPostponing (ignoreStuckTC := true)
  instantiateMVars term

end Formal.Reader
