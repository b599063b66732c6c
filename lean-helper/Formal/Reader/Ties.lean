import Formal.Reader.Inert
import Formal.Reader.Names
/-!
Lean tries each imported meaning of a name or a symbol. What the package adds can make one elaborate that did not,
and Lean would then prefer it, or call the term ambiguous.
-/
namespace Formal.Reader
open Lean Elab Meta Term

private def kindsAroundHead := [``Parser.Term.app, ``Parser.Term.proj, ``Parser.Term.pipeProj, ``Parser.Term.explicitUniv]

/-- An application, once for each imported meaning of its head. -/
private partial def withEachMeaning (view : View) (stx : Syntax) : MetaM (Array Syntax) := do
  if let .ident _ _ name _ := stx then
    if (← resolveLocalName name).isSome then return #[stx]
    return ((← meaningsOf stx).filter (!view.declares ·.1)).toArray.map (resolvedAs [·] stx)
  if stx.isOfKind choiceKind then return ← stx.getArgs.flatMapM (withEachMeaning view)
  if stx.isOfKind ``Parser.Term.explicit then return (← withEachMeaning view stx[1]).map (stx.setArg 1)
  if kindsAroundHead.contains stx.getKind && !stx[0].isOfKind ``Parser.Term.app then return (← withEachMeaning view stx[0]).map (stx.setArg 0)
  return #[stx]

/-- As much of a term as can be told here, unless it fails. It changes nothing. -/
private def tryMeaning (expected? : Option Expr) (stx : Syntax) : TermElabM (Option Expr) := do
  let saved ← Term.saveState
  try
    enableInfoTree false
    modify ({ · with pendingMVars := [] })
    let term ← elabTermEnsuringType stx expected? (catchExPostpone := false)
    synthesizeSyntheticMVars
    try synthesizeSyntheticMVarsUsingDefault; synthesizeSyntheticMVars (postpone := .no) catch _ => pure ()
    some <$> instantiateMVars term
  catch _ => return none
  finally saved.restore (restoreInfo := true)

/-- The constants that a term names, other than as a field. -/
private partial def namedIn (stx : Syntax) : MetaM (Array Name) := do
  if stx.isIdent then return (← meaningsOf stx).toArray.map (·.1)
  if stx.isOfKind ``Parser.Term.dotIdent then return #[]
  (if [``Parser.Term.proj, ``Parser.Term.pipeProj].contains stx.getKind then stx.setArg 2 .missing else stx).getArgs.flatMapM namedIn

private def refuseTie (view : View) : TermElab := fun stx expected? => do
  let meanings ← if (← getInfoState).enabled && !(← read).inPattern then withEachMeaning view stx else pure #[]
  let terms ← if meanings.size < 2 then pure #[] else meanings.filterMapM (tryMeaning expected?)
  if terms.size > 1 then
    -- What the text names is the same under each meaning, and so are the types that it brings.
    let named ← namedIn stx
    for name in terms.flatMap (·.getUsedConstants) do
      if (view.declares name || view.ownAliases.contains name) && !named.contains name && !(view.env.find? name matches some (.inductInfo _)) then
        view.noteCapture s!"the package's `{name}` could decide which of several imported meanings is meant; write the name in full"
  throwUnsupportedSyntax

def withTieRules (view : View) (env : Environment) : Environment :=
  ([identKind, choiceKind, ``Parser.Term.explicit] ++ kindsAroundHead).foldl (fun env kind => prepend termElabAttribute kind (refuseTie view) env) env

end Formal.Reader
