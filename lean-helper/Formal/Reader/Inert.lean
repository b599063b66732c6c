import Formal.Reader.View
/-! A text runs no tactic and no command, and holds no placeholder. -/
namespace Formal.Reader
open Lean Elab Meta Term Parser

/-- Proofs are not compared, so `⋯` stands for any proof, and for nothing else. -/
private def elabProof : TermElab := fun _ expected? => do
  tryPostponeIfNoneOrMVar expected?
  let some expected := expected? | throwError "`⋯` and `by` stand only for proofs"
  unless ← isProp expected do
    tryPostpone
    throwError "`⋯` and `by` stand only for proofs"
  return mkApp (mkConst ``lcProof) expected

private def refusePlaceholder : TermElab := fun stx _ => do
  if (← read).inPattern || !stx.getHeadInfo matches .original .. then throwUnsupportedSyntax
  throwError "a statement may hold no placeholder"

private def anyProof : Syntax := Unhygienic.run `(tacticSeq| exact ⋯)

/-- Replaces tactic blocks, and refuses the terms that run code or look up a type, unless `allows` says otherwise. -/
def disarm (allows : Syntax → Bool) (stx : Syntax) : CoreM Syntax := stx.replaceM fun node => do
  if node.isOfKind ``Tactic.tacticSeq then return some anyProof
  if node.isOfKind ``Term.syntheticHole || node.isOfKind ``Level.hole then throwError "a statement may hold no placeholder"
  if node.isOfKind ``Term.open then throwError "`open` may stand only at the start of a statement, and before whole namespaces"
  for part in node.getArgs do
    let word := stringOf (part.getAtomVal.toList.filter (!·.isWhitespace))
    if (word.endsWith "%" && word.front.isAlpha || ["by_elab", "include_str", "set_option", "unsafe", "idbg"].contains word) && !allows node then
      throwError "a statement may not use `{word}`"
  return none

/-- The term of a block that is one `exact`, once its macros are expanded. -/
private partial def exactTerm? (stx : Syntax) : TermElabM (Option Syntax) := do
  if stx.isOfKind ``Tactic.exact then return stx[1]
  if let some (_, expansion) ← liftMacroM (expandMacroImpl? (← getEnv) stx) then return ← exactTerm? (← liftMacroM (liftExcept expansion))
  let #[only] := stx.getArgs.filter (!·.isAtom) | return none
  if [nullKind, groupKind, ``Tactic.tacticSeq, ``Tactic.tacticSeq1Indented, ``Tactic.paren, ``Tactic.first].contains stx.getKind then exactTerm? only else return none

/-- Stands for every tactic block, such as those that fill in optional arguments. -/
private def elabTactics : Tactic.Tactic := fun stx => do
  let goal ← Tactic.getMainGoal
  goal.withContext do
    let type ← goal.getType
    let some term ← if ← isProp type then (some ·.raw) <$> `(⋯) else exactTerm? stx | throwError "a statement runs no tactic; write the argument of type `{type}`"
    -- The term could otherwise name a variable of the text, and so choose its type.
    let context ← getLCtx
    let unnamed := context.foldl (fun context bound => context.setUserName bound.fvarId (.num `hidden bound.index)) context
    goal.assign (← withLCtx unnamed (← getLocalInstances) do withSynthesize (elabTermEnsuringType (← disarm (fun _ => false) term) type))
  Tactic.replaceMainGoal []

def prepend {γ} (table : KeyedDeclsAttribute γ) (key : Name) (value : γ) (env : Environment) : Environment :=
  -- Lean 4.24 lacks the last field.
  table.ext.addLocalEntry env (by first | exact { key, declName := key, value, isBuiltin := true } | exact { key, declName := key, value })

/-- Puts the rules above before Lean's own, and in the place of all tactics. -/
def withReadingRules (env : Environment) : Environment :=
  Tactic.tacticElabAttribute.ext.modifyState env (fun _ => {}) |> prepend Tactic.tacticElabAttribute ``Tactic.tacticSeq elabTactics
    |> prepend termElabAttribute ``Term.omission elabProof
    |> prepend termElabAttribute ``Term.hole refusePlaceholder

end Formal.Reader
