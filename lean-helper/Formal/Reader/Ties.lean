import Formal.Reader.Capture
import Formal.Reader.Inert
import Formal.Reader.Plain
/-!
Lean tries each imported meaning of a name or a symbol. What the package adds can make one elaborate that did not, and Lean may then prefer it.
So a text with such a tie is read again with each choice of meanings, and all that read must agree.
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
  if stx.isOfKind choiceKind then stx.getArgs.flatMapM fun option => do
    let meanings ← withEachMeaning view scope expected? option
    return if meanings.isEmpty then #[option] else meanings
  else if stx.isOfKind ``Parser.Term.explicit then within 1
  else if kindsWithHead.contains stx.getKind && !stx[0].isOfKind ``Parser.Term.app then within 0
  else return #[stx]

/-- Calls `atTie` on each term with several meanings, with those. -/
def withTieRule (view : View) (scope : Scope) (atTie : Array Syntax → TermElab) (env : Environment) : Environment :=
  let rule : TermElab := fun stx expected? => do
    let meanings ← withEachMeaning view scope expected? stx
    if meanings.size > 1 then atTie meanings stx expected? else throwUnsupportedSyntax
  ([identKind, choiceKind, ``Parser.Term.explicit] ++ kindsWithHead).foldl (fun env kind => prepend termElabAttribute kind rule env) env

/-- One way through the ties of a text. -/
private structure Path where
  /-- The option to take at each, in the order in which they are met. At later ones it is the first. -/
  planned : Array Nat
  /-- How many options each has had so far. -/
  met : Array Nat := #[]
  last : Syntax := .missing
  /-- Says that a meaning is only being tried out. -/
  isTrial := false

/-- The next path in a search by depth. One that failed early has met no later ties, so those are skipped. -/
private def Path.next? (path : Path) : Option Path := do
  let taken := path.met.mapIdx fun i _ => path.planned.getD i 0
  let place ← (Array.range taken.size).findRev? fun i => taken[i]! + 1 < path.met[i]!
  return { planned := (taken.take place).push (taken[place]! + 1) }

private def isPutOff (path : IO.Ref Path) (expected? : Option Expr) (meaning : Syntax) : TermElabM Bool := do
  let (saved, before) := (← Term.saveState, ← path.modifyGet fun path => (path, { path with isTrial := true }))
  try elabTerm meaning expected? (catchExPostpone := false) *> pure false
  catch failure => return if let .internal id _ := failure then id == postponeExceptionId else false
  finally saved.restore *> path.set before

/-- Lean puts a tie off if any meaning asks for that, and the package may have brought that one so far. A structure instance asks at once. -/
private def follow (path : IO.Ref Path) (meanings : Array Syntax) : TermElab := fun stx expected? => do
  if (← path.get).isTrial then throwUnsupportedSyntax
  if meanings.any (·.isOfKind ``Parser.Term.structInst) then tryPostponeIfNoneOrMVar expected?
  let mayWait ← pure (← read).mayPostpone <&&> meanings.anyM (isPutOff path expected?)
  let option ← path.modifyGet fun path =>
    (path.planned.getD path.met.size 0, { path with met := path.met.push (meanings.size + mayWait.toNat), last := stx })
  meanings[option]?.elim throwPostpone (elabTerm · expected? (catchExPostpone := false))

private def maxReadings := 500

/-- Refuses `term`, which `elaborate` gave, if another choice of meanings gives another term. -/
def refuseTies (view : View) (scope : Scope) (elaborate : TermElabM Expr) (term : Expr) : MetaM Unit := do
  let path ← IO.mkRef { planned := #[] : Path }
  for _ in [:maxReadings] do
    let isSame ← attempt <| TermElabM.run' (ctx := termContext) do
      modifyEnv (withTieRule view scope (follow path))
      sameMeaning view (← complete (← elaborate)) term
    if isSame matches .ok false then
      throwCapture view s!"it reads with more than one of the imported meanings of `{(← path.get).last.prettyPrint}`, or of an earlier name; write the name in full"
    let some next := (← path.get).next? | return
    path.set next
  throwCapture view s!"its names have more than {maxReadings} combinations of imported meanings; write them in full"

end Formal.Reader
