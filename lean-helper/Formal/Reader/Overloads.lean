import Formal.Reader.Inert
import Formal.Reader.Notation
/-! The package's meaning of an imported name or symbol applies to the same operands, and only where the imported one has no meaning. -/
namespace Formal.Reader
open Lean Elab Meta Term Parser

/-- Lean elaborates a tree of these as one, and chooses one type for its leaves. -/
private def operatorKinds : List Name := [``Term.binop, ``Term.binop_lazy, ``Term.unop, ``Term.leftact, ``Term.rightact, ``Term.binrel, ``Term.binrel_no_prop]

private def plainKinds : List Name := [nullKind, hygieneInfoKind, numLitKind, strLitKind, charLitKind, fieldIdxKind, `Lean.Parser.Term.hygienicLParen,
  ``Term.app, ``Term.paren, ``Term.typeAscription, ``Term.explicit, ``Term.anonymousCtor, ``Term.arrow, ``Term.hole, ``Term.fun, ``Term.explicitBinder] ++ operatorKinds

/-- The names that a term is sure to elaborate, if it only applies things, and binds no name that a text could spell. -/
private partial def appliedNames? (stx : Syntax) : Option (Array Name) := do
  let within (parts : Array Syntax) := parts.flatMapM appliedNames?
  let under (binders : Syntax) (rest : Array Syntax) := do
    guard ((← appliedNames? binders).all (·.hasMacroScopes))
    within rest
  if stx.isIdent then return if stx.getId.isAnonymous then #[] else #[stx.getId]
  if stx.isAtom || stx.isOfKind ``Term.dotIdent || stx.isOfKind hygieneInfoKind then return #[]
  if stx.isOfKind ``Term.proj then appliedNames? stx[0]
  else if stx.isOfKind ``Term.basicFun then under stx[0] (stx.getArgs.extract 1)
  else if stx.isOfKind ``Term.forall then under stx[1] (stx.getArgs.extract 2)
  else guard (plainKinds.contains stx.getKind) *> within stx.getArgs

/-- What an overload expands to, with the operands of `node`. Its macro never sees those, and may drop none. -/
private def expansion? (node overload : Syntax) : TermElabM (Option Syntax) := OptionT.run do
  let abstract (operand : Syntax) : StateT (Array (Name × Syntax)) Option (Option Syntax) := do
    if operand.isOfKind nullKind || operand.isAtom then return none
    let some twin := node.find? fun twin => !twin.isOfKind nullKind && twin.getRange? == operand.getRange? | failure
    modifyGet fun operands => let name := Name.num `operand operands.size; (some (mkIdent name).raw, operands.push (name, twin))
  let some (parts, operands) := (overload.getArgs.mapM (Syntax.replaceM abstract)).run #[] | failure
  let expanded ← (try withRef overload (liftMacroM (expandMacros (overload.setArgs parts))) catch _ => pure .missing : TermElabM Syntax)
  guard ((appliedNames? expanded).any fun names => operands.all (names.contains ·.1))
  return Id.run <| expanded.replaceM fun part => (operands.find? (·.1 == part.getId)).map (·.2)

/-- Gives each term in `node` the `overloads` that span the same text. -/
partial def withOverloads (overloads : Array Syntax) (node : Syntax) : TermElabM Syntax := do
  let isHere (other : Syntax) := !other.isAtom && other.getRange? == node.getRange?
  -- A discriminant or a line of `do` spans the same text as its term.
  let isTerm := isHere node && !node.isOfKind nullKind && (node.isOfKind choiceKind || !node.getArgs.any isHere)
  let (here, others) := overloads.partition (isTerm && isHere ·)
  let imported := node.setArgs (← node.getArgs.mapM (withOverloads others))
  mkOverload imported <$> here.filterMapM (expansion? imported)

/-- Whether elaborating `stx` here, without some instances, fails for another reason than that its types are not yet known. -/
private def isMeaningless (view : View) (stx : Syntax) (expected? : Option Expr) (without : Array Name) : TermElabM Bool := do
  let saved ← Term.saveState
  try
    modify ({ · with pendingMVars := [] })
    eraseInstances without
    let term ← elabTermEnsuringType stx expected? (catchExPostpone := false)
    synthesizeSyntheticMVars (postpone := .no) (ignoreStuckTC := true)
    -- A problem at a type of the package waits for nothing that the imports could give.
    (← getMVars term).anyM fun unknown => unknown.withContext do
      let problem ← instantiateMVars (← unknown.getType)
      pure (← isClass? problem).isSome <&&> isOwnProblem view.declares problem
  catch
    | .error .. => return true
    | postponed => throw postponed
  finally saved.restore (restoreInfo := true) *> resetCache

/-- Whether the imports give `stx` a meaning, with the package's instances or without. -/
private def hasMeaning (view : View) (expected? : Option Expr) (stx : Syntax) : TermElabM Bool :=
  notM ([#[], view.decisionInstances, view.decisionInstances ++ view.outwardInstances, view.ownInstances.toArray].eraseDups.allM (isMeaningless view stx expected?))

/-- The kind of a node around an overload that the operators around it cannot do without. -/
private def keptKind : Name := .num `overload 1

private def keep (overload : Syntax) : Syntax := mkNode keptKind #[overload]

/-- Rewrites the outermost overloads in a tree of operators that are not yet kept. It passes over the usual leaves. -/
private def mapOverloads {m} [Monad m] (rewrite : Syntax → m Syntax) : Syntax → m Syntax := Syntax.replaceM fun node =>
  if node.isOfKind overloadKind then some <$> rewrite node
  else return if [keptKind, ``Term.app, ``Term.proj, ``Term.fun, ``Term.typeAscription, ``Term.match, ``Term.do].contains node.getKind then node else none

/-- Rewrites the first of them, and says whether there is one. -/
private def mapFirstOverload (rewrite : Syntax → Syntax) (tree : Syntax) : Syntax × Bool :=
  mapOverloads (m := StateM Bool) (fun node isDone => (if isDone then node else rewrite node, true)) tree false

private partial def asImported (tree : Syntax) : Syntax := Id.run (mapOverloads (asImported ·[0]) tree)

private def elabOverload (view : View) : TermElab := fun stx expected? => do
  if let some imported ← [asImported stx, stx[0]].eraseDups.findM? (hasMeaning view expected?) then return ← elabTerm imported expected?
  view.noteOverload stx
  elabTerm ((← (stx.getArgs.extract 1).findM? fun meaning => notM (isMeaningless view meaning expected? #[])).getD stx[0]) expected?

/-- To Lean's operators an overload is a leaf, whose operands no type reaches. So each gives way to its imported meaning, unless only that leaves the whole without one. -/
private partial def withNeededOverloads (hasMeaning : Syntax → TermElabM Bool) (tree : Syntax) : TermElabM Syntax := do
  let (imported, true) := mapFirstOverload (·[0]) tree | return tree
  let kept := (mapFirstOverload keep tree).1
  let reads (candidate : Syntax) := hasMeaning (Id.run (mapOverloads keep candidate))
  withNeededOverloads hasMeaning (if ← reads imported <||> notM (reads kept) then imported else kept)

private def elabOperators (view : View) : TermElab := fun stx expected? => do
  unless (mapFirstOverload id stx).2 do throwUnsupportedSyntax
  let hasMeaning := hasMeaning view expected?
  if ← hasMeaning (asImported stx) then elabTerm (asImported stx) expected? else elabTerm (← withNeededOverloads hasMeaning stx) expected?

def withOverloadRules (view : View) (env : Environment) : Environment :=
  operatorKinds.foldl (fun env kind => prepend termElabAttribute kind (elabOperators view) env) env
    |> prepend termElabAttribute overloadKind (elabOverload view) |> prepend termElabAttribute keptKind (elabTerm ·[0] ·)

end Formal.Reader
