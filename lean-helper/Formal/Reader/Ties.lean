import Formal.Reader.Capture
import Formal.Reader.Notes
import Formal.Reader.SecondReading
/-!
Lean tries each imported meaning of a name or a symbol. What the package adds can make one elaborate that did not, and Lean may then prefer it.
So where the package takes part in such a term, the text may not read with another of its meanings.
-/
namespace Formal.Reader
open Lean Elab Meta Term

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
where
  kindsWithHead := [``Parser.Term.app, ``Parser.Term.proj, ``Parser.Term.pipeProj, ``Parser.Term.explicitUniv]

/-- Each term with several meanings in which the package takes part, with those. It returns whether the package takes part in the tree. -/
private partial def collectTies (view : View) (scope : Scope) (tree : InfoTree) : StateT (Array (Syntax × Array Syntax)) MetaM Bool := do
  let some (info, children) ← nodeOf? tree | return false
  let isWithin := (← children.toArray.mapM (collectTies view scope)).contains true
  let .ofTermInfo part := info | return isWithin
  let meanings ← withLCtx part.lctx #[] (withEachMeaning view scope part.expectedType? part.stx)
  let isOwn (name : Name) := view.declares name || view.ownAliases.contains name
  if meanings.size < 2 then return isWithin || part.expr.getAppFn.constName?.any isOwn
  unless isWithin || (← instantiateMVars part.expr).getUsedConstants.any isOwn do return false
  modify (·.push (part.stx, meanings)) *> return true

/-- Refuses `term`, which `elaborate` gave with these trees, if another meaning of such a part gives another term. -/
def refuseTies (view : View) (scope : Scope) (elaborate : TermElabM Expr) (term : Expr) (trees : PersistentArray InfoTree) : MetaM Unit := do
  let (_, ties) ← (trees.forM (discard <| collectTies view scope ·)).run #[]
  for (part, meanings) in ties do
    for meaning in meanings do
      let rule : TermElab := fun stx expected? => if fingerprint stx == fingerprint part then elabTerm meaning expected? else throwUnsupportedSyntax
      let isSame ← attempt <| TermElabM.run' (ctx := termContext) do
        modifyEnv (prepend termElabAttribute part.getKind rule)
        sameMeaning view (← complete (← elaborate)) term
      if isSame matches .ok false then
        throwCapture view s!"the package could decide which of several imported meanings `{part.prettyPrint}` has; write the name in full"

end Formal.Reader
