import Formal.Reader.Instances
import Formal.Reader.Notation
/-!
Reads a row's text as one term. The text runs no tactic and no command, and is never unified with
the statement that it is to be compared with.

One rule keeps the package from choosing the meaning: what a name, a notation or an instance problem means in the
imports from outside the repository, it means in the text. The package only adds meanings where there were none.
-/
namespace Formal.Reader
open Lean Elab Meta Term Parser

/-- All the ways in which one row's text may be read, in order. -/
structure Setting where
  /-- The guarded view, unless it is `view` itself. -/
  guarded : Option View
  view : View
  root : Scope
  home : Option Scope

def Setting.views (setting : Setting) := setting.guarded.toArray.push setting.view
def Setting.scopes (setting : Setting) := #[setting.root] ++ setting.home.toArray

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

private def anyProof : Syntax := Unhygienic.run `(tactic| exact ⋯)

private def prepend {γ} (table : KeyedDeclsAttribute γ) (key : Name) (value : γ) (env : Environment) : Environment :=
  table.ext.addLocalEntry env { key, declName := key, value, isBuiltin := true }

/-- Puts the rules above before Lean's own. -/
def withReadingRules (env : Environment) : Environment :=
  env |> prepend termElabAttribute ``Term.omission elabProof
    |> prepend termElabAttribute ``Term.hole refusePlaceholder
    |> prepend termElabAttribute overloadKind elabOverload
    |> prepend macroAttribute ``tacticGet_elem_tactic (fun _ => pure anyProof)

/-- Replaces tactic blocks, and refuses the terms that run code or look up a type. -/
private def disarm (view : View) (stx : Syntax) : CoreM Syntax := stx.replaceM fun node => do
  if node.isOfKind ``Tactic.tacticSeq then return some (mkNode ``Tactic.tacticSeq #[mkNode ``Tactic.tacticSeq1Indented #[mkNullNode #[anyProof]]])
  if node.isOfKind ``Term.syntheticHole || node.isOfKind ``Level.hole then throwError "a statement may hold no placeholder"
  for part in node.getArgs do
    let word := stringOf (part.getAtomVal.toList.filter (!·.isWhitespace))
    if (word.endsWith "%" && word.front.isAlpha || ["by_elab", "include_str", "set_option", "unsafe", "idbg"].contains word) &&
        (ownCategory? view node.getKind).isNone then
      throwError "a statement may not use `{word}`"
  return none

/-- With `inPart`, what cannot be determined stays a metavariable or a `sorry`. -/
private def elaborate (view : View) (stx : Syntax) (inPart := false) : MetaM Expr := do
  modifyEnv (prepend termElabAttribute ``Term.explicit (refuseLeadingConstructor view))
  let context := { declName? := some `_formal_statement, errToSorry := inPart }
  TermElabM.run' (ctx := context) do
    -- Universe names bind freely; every other name must be known.
    setLevelNames (levelNames stx).toList
    let term ← elabType stx
    synthesizeSyntheticMVarsNoPostponing (ignoreStuckTC := inPart)
    if inPart then return ← instantiateMVars term
    let term ← instantiateMVars (← levelMVarToParam (← instantiateMVars term))
    if let some error := (← Core.getMessageLog).toList.find? (·.severity == .error) then throwError error.data
    if term.hasMVar || term.hasFVar || term.hasSyntheticSorry then throwError "the text leaves a part of the statement undetermined"
    return term
where
  levelNames (stx : Syntax) : Array Name := Id.run do
    let mut names := #[]
    for node in stx.topDown do
      if [``Term.type, ``Term.sort, ``Term.explicitUniv].contains node.getKind then
        for part in (mkNullNode (node.getArgs.extract 1)).topDown do
          if part.isIdent && !names.contains part.getId then names := names.push part.getId
    return names

/-- A term, and the environment that holds what elaborating it declared. -/
structure Reading where
  term : Expr
  env : Environment

/-- Elaborates until no instance of the package overrides the imports, unless the text names it. -/
private partial def readSyntax (view : View) (stx : Syntax) (erased : Array Name := #[]) : MetaM Reading := withoutModifyingEnv do
  let env ← getEnv
  let term ← elaborate view stx
  if let some name := term.getUsedConstants.find? view.isUnimported then throwError "unknown constant `{name}`"
  let overriding := (← overridingInstances view term).filter (!erased.contains ·)
  if overriding.isEmpty then return { term, env := ← getEnv }
  setEnv env
  eraseInstances overriding
  resetCache
  readSyntax view stx (erased ++ overriding)

/-- Reads without each outward instance that the text can do without. One can change which problems are posed, as where `+` puts its coercions. -/
private def readSparingly (view : View) (stx : Syntax) : MetaM Reading := do
  let mut reading ← readSyntax view stx
  let (used, unused) := view.outwardInstances.partition reading.term.getUsedConstants.contains
  for spared in if unused.isEmpty then used.map (#[·]) else #[unused] ++ used.map (#[·]) do
    if let .ok plainer ← attempt (eraseInstances spared *> readSyntax view stx) then
      eraseInstances spared
      reading := plainer
  return reading

private def withoutHints (view : View) : MetaM Unit := do
  if view.hasOwnHints then modifyEnv fun env => unificationHintExtension.modifyState env fun _ => unificationHintExtension.getState view.imported

private def withoutCoercions (view : View) : MetaM Unit := eraseInstances (view.ownCoercions.map (·.1))

/-- Leaves of the package only its declarations, and the instances of its own types. -/
private def declarationsOnly (view : View) : MetaM Unit := do
  withoutHints view *> withoutCoercions view *> eraseInstances view.outwardInstances
  modifyEnv fun env => defaultInstanceExtension.setState (Lean.aliasExtension.setState env (Lean.aliasExtension.getState view.imported))
    (defaultInstanceExtension.getState view.imported)

/-- Tries the text with ever more of the package: its declarations, then its aliases and instances, its coercions, its unification hints, and last its overloads. -/
private def readIn (view : View) (scope : Scope) (text : String) : MetaM (Except String Reading) := attempt do
  let (plain, overloaded) ← parse view scope text
  inScope scope view.env do
    let plain ← bindImportedNames view scope (overloads := false) (← disarm view plain)
    let mut outcome ← attempt (declarationsOnly view *> readSyntax view plain)
    let addsMore := !view.outwardInstances.isEmpty || !view.ownAliases.isEmpty || view.hasOwnDefaults
    let base := withoutHints view *> withoutCoercions view
    let coercing := (coercionChoices view).map (withoutHints view *> ·)
    -- Behind the imports' instances, the package's cannot make a reading fail.
    let demote := demoteInstances view.outwardInstances
    for stage in (if addsMore then [base] else []) ++ coercing ++ if view.hasOwnHints then [withoutCoercions view] else [] do
      for prepare in if view.outwardInstances.isEmpty then [stage] else [stage, stage *> demote] do
        unless outcome.isOk do outcome ← attempt (prepare *> readSparingly view plain)
    if let .ok reading := outcome then return reading
    let overloaded ← bindImportedNames view scope (overloads := true) (← disarm view overloaded.get)
    if (overloaded.find? (·.isOfKind overloadKind)).isSome then
      for stage in base :: coercing do
        unless outcome.isOk do outcome ← attempt (stage *> demote *> readSparingly view overloaded)
    ofExcept outcome

/-- The first reading that there is, else the first error of the last view. -/
def read (setting : Setting) (text : String) : MetaM (Except String Reading) := do
  let mut errors := #[]
  for view in setting.views do
    errors := #[]
    for scope in setting.scopes do
      match ← readIn view scope text with
      | .ok reading => return ← attempt (inScope scope view.env (refuseCaptures view scope text reading.term) *> pure reading)
      | .error reason => errors := errors.push reason
  return .error errors[0]!

/-- As much of a text as Lean can determine from the package's declarations. -/
def readInPart (view : View) (scope : Scope) (text : String) : MetaM Expr := do
  let (plain, _) ← parse view scope text
  let plain ← bindImportedNames view scope (overloads := false) (← disarm view plain)
  declarationsOnly view *> elaborate view plain (inPart := true)

end Formal.Reader
