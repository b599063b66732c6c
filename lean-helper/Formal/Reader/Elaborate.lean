import Formal.Reader.Coercions
import Formal.Reader.HiddenInstances
import Formal.Reader.SecondReading
import Formal.Reader.Spoilers
import Formal.Reader.Ties
/-!
Elaborates a text, and goes through what the elaborator noted on the way: each lookup, and each variable that became an instance.
-/
namespace Formal.Reader
open Lean Elab Meta Term Parser

def hasPatterns (env : Environment) (term : Expr) : Bool := term.getUsedConstants.any (isMatcherCore env)

/-- Universe names bind freely; every other name must be known. -/
private def elabStatement (stx : Syntax) : TermElabM Expr := do
  let mut names := #[]
  for node in stx.topDown do
    if [``Term.type, ``Term.sort, ``Term.explicitUniv].contains node.getKind then
      for part in (mkNullNode (node.getArgs.extract 1)).topDown do
        if part.isIdent && !names.contains part.getId then names := names.push part.getId
  setLevelNames names.toList
  elabType stx

private def elabWhole (stx : Syntax) : TermElabM Expr := do
  let term ← instantiateMVars (← levelMVarToParam (← complete (← elabStatement stx)))
  if term.hasMVar || term.hasFVar || term.hasSyntheticSorry then throwError "the text leaves a part of the statement undetermined"
  return term

/-- An `open` that a macro of the imports writes would bring back what a reading leaves out of the package. -/
private def refuseOpen (view : View) : TermElab := fun _ _ => do
  unless view.ownParsers.isEmpty do throwUnsupportedSyntax
  throwCapture view "a notation in the text expands to an `open`; write what it stands for"

/-- A term, and the checks that it needs if more of the package was in force than its declarations. They cost more than the reading. -/
structure Elaborated where
  term : Expr
  hasHiddenInstances : Bool
  confirm : MetaM Unit

/-- `isPlain` says that no instance of the package is in force that could spoil the reading with another meaning. -/
def elaborate (view : View) (scope : Scope) (isPlain : Bool) (stx : Syntax) : MetaM Elaborated := do
  let (patterns, hasTie) := (refuseCapturedPattern view scope, ← IO.mkRef false)
  let spoilers ← IO.mkRef { hasChoice := (stx.find? (·.isOfKind overloadKind)).isSome : Spoilers }
  let noteTie (meanings : Array Syntax) : TermElab := fun tie _ => do
    hasTie.set true
    Spoilers.noteTie spoilers tie meanings
    throwUnsupportedSyntax
  modifyEnv (prepend termElabAttribute ``Term.explicit patterns ∘ prepend termElabAttribute ``Term.app patterns ∘ withOverloadRules view)
  modifyEnv (prepend termElabAttribute ``Term.open (refuseOpen view) ∘ withTieRule view scope noteTie)
  let refuseOtherMeanings (hidden : HiddenInstances) (term? : Option Expr) : MetaM Unit := do
    unless ← hasTie.get do return
    refuseTies view scope (·.run' termContext) (elabWhole stx) term?
    unless isPlain && hidden.isEmpty do refuseTies view scope (sparingly view hidden (recovers := false)) (elabWhole stx) term?
  let note (info : Info) := do
    if let .ofTermInfo { expr := .const name _, .. } := info then Spoilers.noteConstant spoilers name
    refuseCapturedName view scope info
  watch { entry := Spoilers.noteVariables view spoilers, note, node := refuseCaptureInNode view scope }
  let before ← Meta.saveState
  -- The package may have made Lean prefer a meaning that fails later on.
  let (term, trees) ← tryCatchRuntimeEx ((withNotes (elabWhole stx)).run' termContext) fun failure =>
    before.restore *> refuseOtherMeanings #[] none *> throw failure
  let notes ← notesIn trees
  notes.forM (refuseCapturedName view scope ·)
  if hasPatterns (← getEnv) term then notes.forM (refuseConstructorAsVariable view scope stx ·)
  let hidden ← hiddenInstances view trees
  refuseOtherMeanings hidden term
  (← spoilers.get).refuse view hidden notes
  let confirm := do
    unless hidden.isEmpty do forEachScope hidden term notes (refuseOverridingVariables view scope (hidden.map (·.2.2)))
    refuseChangedCoercions view hidden term trees
    confirmReading view hidden (enableInfoTree *> elabWhole stx) term
  return { term, hasHiddenInstances := !hidden.isEmpty, confirm }

/-- As much of a text as Lean can determine, in its own way and sparingly. The rest stays a metavariable or a `sorry`. -/
def elaborateInPart (view : View) (stx : Syntax) : MetaM (List Expr) := do
  let inPart : TermElabM Expr := do instantiateMVars (← elabStatement stx <* synthesizeSyntheticMVarsNoPostponing (ignoreStuckTC := true))
  watch {}
  let (first, trees) ← (withNotes inPart).run' { termContext with errToSorry := true }
  let hidden ← hiddenInstances view trees
  if hidden.isEmpty && view.outwardInstances.isEmpty then return [first] else return [first, ← sparingly view hidden (recovers := true) inPart]

end Formal.Reader
