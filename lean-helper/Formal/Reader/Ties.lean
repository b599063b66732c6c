import Formal.Reader.Capture
import Formal.Reader.Notes
import Formal.Reader.SecondReading
/-!
Lean tries each imported meaning of a name or a symbol. What the package adds can make one elaborate that did not, and Lean may then prefer it.
So where the package takes part in such a term, the text may not read with another of its meanings.
-/
namespace Formal.Reader
open Lean Elab Meta Term

private def kindsWithHead := [``Parser.Term.app, ``Parser.Term.proj, ``Parser.Term.pipeProj, ``Parser.Term.explicitUniv]

/-- An application, once for each imported meaning of its head. -/
private partial def withEachMeaning (view : View) (scope : Scope) (expected? : Option Expr) (stx : Syntax) : MetaM (Array Syntax) := do
  let within (i : Nat) := return (← withEachMeaning view scope expected? stx[i]).map (stx.setArg i)
  if stx.isIdent then
    if (← resolveLocalName stx.getId).isSome then return #[stx]
    return ((← meaningsOf stx).filter (!view.declares ·.1)).toArray.map (resolvedAs [·] stx)
  if let (true, some expected, some field) := (stx.isOfKind ``Parser.Term.dotIdent, expected?, lastPart? stx[1].getId) then
    let found := ((← fieldNamespaces true expected).map (importedFields view scope · field)).find? (!·.isEmpty)
    return (found.getD []).toArray.map fun name => mkCIdentFrom stx name
  if stx.isOfKind choiceKind then stx.getArgs.flatMapM (withEachMeaning view scope expected?)
  else if stx.isOfKind ``Parser.Term.explicit then within 1
  else if kindsWithHead.contains stx.getKind && !stx[0].isOfKind ``Parser.Term.app then within 0
  else return #[stx]

/-- The fields and `.name`s in a term, but for those of a variable whose type is already known. Any bare word in `whole` may bind another variable. -/
private partial def openLookups (whole stx : Syntax) : MetaM (List String) := do
  if stx.isIdent then
    if (whole.find? fun word => word.isIdent && word.getId.eraseMacroScopes == stx.getId.getRoot).isSome then return (partsOfName stx).drop 1
    if let some (bound, fields) ← resolveLocalName stx.getId then return if (← instantiateMVars (← inferType bound)).hasExprMVar then fields else []
    let meanings ← meaningsOf stx
    return if meanings.isEmpty then (partsOfName stx).drop 1 else meanings.flatMap (·.2)
  if stx.isOfKind ``Parser.Term.dotIdent then return partsOfName stx[1]
  let inner ← stx.getArgs.toList.flatMapM (openLookups whole)
  return if [``Parser.Term.proj, ``Parser.Term.pipeProj].contains stx.getKind then partsOfName stx[2] ++ inner else inner

/-- In a term with several meanings, the package's member of an imported type could revive one, and change the choice or put it off. -/
private def refuseMemberInTie (view : View) (scope : Scope) : TermElab := fun stx expected? => do
  if (← withEachMeaning view scope expected? stx).size > 1 then
    let expanded ← try liftMacroM (expandMacros stx) catch _ => pure stx
    for field in (← openLookups expanded expanded).eraseDups do
      refuseMember view scope field (fun _ => pure true) "could decide which of several imported meanings is meant; write the name in full"
  throwUnsupportedSyntax

def withTieRules (view : View) (scope : Scope) (env : Environment) : Environment :=
  ([identKind, choiceKind, ``Parser.Term.explicit] ++ kindsWithHead).foldl (fun env kind => prepend termElabAttribute kind (refuseMemberInTie view scope) env) env

/-- Each term with several meanings in which the package takes part, with those. It returns whether the package takes part in the tree. -/
private partial def collectTies (view : View) (scope : Scope) (tree : InfoTree) : StateT (Array (Syntax × Array Syntax)) MetaM Bool := do
  let some (info, children) ← nodeOf? tree | return false
  let isWithin := (← children.toArray.mapM (collectTies view scope)).contains true
  let .ofTermInfo part := info | return isWithin
  let meanings ← withLCtx part.lctx #[] (withEachMeaning view scope part.expectedType? part.stx)
  let isOwn (name : Name) := view.declares name || view.ownAliases.contains name
  let mentionsOwn (e : Expr) := return (← instantiateMVars e).getUsedConstants.any isOwn
  if meanings.size < 2 then
    return ← pure (isWithin || part.expr.getAppFn.constName?.any isOwn) <||> (part.expr.fvarId?.bind part.lctx.find?).elim (pure false) (mentionsOwn ·.type)
  unless ← pure isWithin <||> mentionsOwn part.expr do return false
  modify (·.push (part.stx, meanings)) *> return true

/-- Refuses `term`, which `elaborate` gave with these trees, if another meaning of such a part gives another term. -/
def refuseTies (view : View) (scope : Scope) (elaborate : TermElabM Expr) (term : Expr) (trees : PersistentArray InfoTree) : MetaM Unit := do
  let (_, ties) ← (trees.forM (discard <| collectTies view scope ·)).run #[]
  let refuseOther (part : Syntax) (change : MetaM Unit) : MetaM Unit := do
    let isSame ← attempt <| change *> TermElabM.run' (ctx := termContext) do sameMeaning view (← complete (← elaborate)) term
    if isSame matches .ok false then
      throwCapture view s!"the package could decide which of several imported meanings `{part.prettyPrint}` has; write the name in full"
  -- An instance may decide several ties that can only change together.
  if let some (part, _) := ties[0]? then refuseOther part (eraseInstances view.ownInstances.toArray)
  for (part, meanings) in ties do
    for meaning in meanings do
      refuseOther part <| modifyEnv <| prepend termElabAttribute part.getKind fun stx expected? =>
        if fingerprint stx == fingerprint part then elabTerm meaning expected? else throwUnsupportedSyntax

end Formal.Reader
