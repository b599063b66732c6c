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
  /-- Is set while a meaning is only being tried out, and says whether that has met another tie. -/
  trial : Option Bool := none

/-- The next path in a search by depth. One that failed early has met no later ties, so those are skipped. -/
private def Path.next? (path : Path) : Option Path := do
  let taken := path.met.mapIdx fun i _ => path.planned.getD i 0
  let place ← (Array.range taken.size).findRev? fun i => taken[i]! + 1 < path.met[i]!
  return { planned := (taken.take place).push (taken[place]! + 1) }

private inductive Outcome | possible | putOff | impossible
  deriving BEq

/-- A meaning that fails with Lean's choice at a tie inside it may not with another. -/
private def tryOut (path : IO.Ref Path) (expected? : Option Expr) (meaning : Syntax) : TermElabM Outcome := do
  let (saved, before) := (← Term.saveState, ← path.modifyGet fun path => (path, { path with trial := some false }))
  try elabTerm meaning expected? (catchExPostpone := false) *> pure .possible
  catch failure =>
    if let .internal id _ := failure then
      if id == postponeExceptionId then return .putOff
    return if (← path.get).trial == some true then .possible else .impossible
  finally saved.restore *> path.set before

/--
Takes the path's option at a tie. One more option is to wait: Lean puts a tie off if any meaning asks for that, and in a term
that can no longer be put off, it tries again after an error. A structure instance only asks for its type.
-/
private def follow (path : IO.Ref Path) (meanings : Array Syntax) : TermElab := fun stx expected? => do
  if (← path.get).trial.isSome then path.modify ({ · with trial := some true }) *> throwUnsupportedSyntax
  throwLoggedError
  if meanings.any (·.isOfKind ``Parser.Term.structInst) then tryPostponeIfNoneOrMVar expected?
  let outcomes ← meanings.mapM (tryOut path expected?)
  let options := ((meanings.zip outcomes).filter (·.2 == .possible)).map (·.1)
  let mayPostpone := (← read).mayPostpone
  let mayWait := !mayPostpone || outcomes.contains .putOff
  let option ← path.modifyGet fun path =>
    (path.planned.getD path.met.size 0, { path with met := path.met.push (options.size + mayWait.toNat), last := stx })
  if let some meaning := options[option]? then elabTerm meaning expected? (catchExPostpone := false)
  else if mayWait && mayPostpone then throwPostpone else throwError "no meaning is taken"

private def maxReadings := 500

/-- Refuses a text if some choice of meanings gives another term than `term?`, which is what Lean's own choice gave. `run` sets up one elaboration. -/
def refuseTies (view : View) (scope : Scope) (run : TermElabM Bool → MetaM Bool) (elaborate : TermElabM Expr) (term? : Option Expr) : MetaM Unit := do
  let path ← IO.mkRef { planned := #[] : Path }
  for _ in [:maxReadings] do
    let isSame ← attempt do
      modifyEnv (withTieRule view scope (follow path))
      run do
        let other ← elaborate
        term?.elim (pure false) fun term => tryCatchRuntimeEx (sameMeaning view other term) fun _ => pure false
    if isSame matches .ok false then
      let tie := (← path.get).last
      throwCapture view s!"its meaning depends on which imported `{(if tie.isOfKind choiceKind then tie[0] else tie).prettyPrint}` is meant, or on such a name before that; write the name in full"
    let some next := (← path.get).next? | return
    path.set next
  throwCapture view s!"its names have more than {maxReadings} combinations of imported meanings; write them in full"

end Formal.Reader
