import Lean.PrettyPrinter
import Formal.Reader.Read
import Formal.Reader.Tokens
/-! Prints statements, finds what a printing hides, and finds text that reads back. -/
namespace Formal.Reader
open Lean Meta PrettyPrinter Delaborator SubExpr

/-- Statements of more subterms than this, counted without sharing, are printed in part and never matched as text. -/
def printLimit := 50000

/-- What is left of `budget` after one unit for each subterm. -/
private def spend (e : Expr) : Nat → Nat
  | 0 => 0
  | budget + 1 => match e with
    | .app a b | .lam _ a b _ | .forallE _ a b _ => spend b (spend a budget)
    | .letE _ a b c _ => spend c (spend b (spend a budget))
    | .mdata _ a | .proj _ _ a => spend a budget
    | _ => budget

def isPrintable (e : Expr) : Bool := spend e printLimit > 0

/-- An annotation means nothing, but can set the printer's options or split an application. -/
partial def withoutMData (e : Expr) : Expr := e.replace fun | .mdata _ inner => some (withoutMData inner) | _ => none

/-- Prints with the named options switched, and with the option of each mark on at its place. -/
def print (e : Expr) (style : List (Name × Bool) := []) (marks : Array (Pos × Name) := #[]) : MetaM String := do
  let limits (options : Options) := if isPrintable e then (options.set `pp.maxSteps (10 * printLimit)).set `pp.deepTerms true else options
  withOptions (fun options => style.foldl (fun options (name, value) => options.set name value) (limits options)) do
    let stx ← delab e (marks.foldl (fun all (pos, option) => all.insertAt pos option true) {})
    let format ← ppTerm ⟨withSafeNames stx⟩
    let text := format.pretty 100
    -- Indentation grows with the square of the nesting.
    return if text.utf8ByteSize > 100000 then format.pretty (10 * text.utf8ByteSize) else text

/-- Whether the last of `xs` before `later` shows in the type of an explicit argument, of an instance, or of the result. -/
def isInferred (x : Expr) (later : Array Expr) (result : Expr) : MetaM Bool :=
  pure (result.containsFVar x.fvarId!) <||> later.anyM fun y => do
    let declared ← y.fvarId!.getDecl
    return declared.type.containsFVar x.fvarId! && (declared.binderInfo.isExplicit || declared.binderInfo.isInstImplicit)

/-- Whether a reader who fills in the implicit argument as Lean would could be misled. -/
private def misleads (view : View) (parameter argument : Expr) (later : Array Expr) (result : Expr) : MetaM Bool := do
  let info ← parameter.fvarId!.getBinderInfo
  if ← pure info.isExplicit <||> isProof argument then return false
  let type ← inferType argument
  if info.isInstImplicit then
    if ← isImmaterialInstance type then return false
    let .some picked ← (try trySynthInstance type catch _ => pure .none) | return true
    return !(← sameInstance view argument (← instantiateMVars picked)) || !(← overridingInstances view argument).isEmpty
  if ← isInferred parameter later result then return false
  forallTelescopeReducing type fun _ sort => return !sort.isSort || sort.isProp

/-- Calls `visit` on each part of a term outside its proofs, the outer ones first. Of an application it sees only the whole. -/
partial def forEachPart (visit : Pos → Expr → MetaM Unit) (e : Expr) (pos : Pos := .root) : MetaM Unit := do
  if ← isProof e then return
  visit pos e
  match e with
  | .mdata _ inner => forEachPart visit inner pos
  | .proj _ _ inner => forEachPart visit inner pos.pushProj
  | .lam name type body info | .forallE name type body info =>
    forEachPart visit type pos.pushBindingDomain
    withLocalDecl name info type fun x => forEachPart visit (body.instantiate1 x) pos.pushBindingBody
  | .letE name type value body _ =>
    forEachPart visit type pos.pushLetVarType
    forEachPart visit value pos.pushLetValue
    withLetDecl name type value fun x => forEachPart visit (body.instantiate1 x) pos.pushLetBody
  | .app .. =>
    let arguments := e.getAppArgs
    forEachPart visit e.getAppFn (pos.pushNaryFn arguments.size)
    for argument in arguments, i in [:arguments.size] do forEachPart visit argument (pos.pushNaryArg arguments.size i)
  | _ => return

/-- The applications whose printing hides more than types and proofs, each with what it hides. -/
def hidden (view : View) (statement : Expr) : MetaM (Array (Pos × String)) := do
  let found ← IO.mkRef #[]
  forEachPart (e := statement) fun pos e => do
    unless e.isApp do return
    let arguments := e.getAppArgs
    let suspects ← forallBoundedTelescope (← inferType e.getAppFn) arguments.size fun parameters result =>
      parameters.mapIdxM fun i parameter => do
        -- The parameters are only for their types; they must not serve as instances.
        let outer := (← getLocalInstances).filter (!parameters.contains ·.fvar)
        withLCtx (← getLCtx) outer (misleads view parameter arguments[i]! (parameters.extract (i + 1)) result)
    if let some i := suspects.findIdx? id then
      let text ← print arguments[i]!
      found.modify (·.push (pos, text))
  found.get

private def on (names : List Name) := names.map (`pp ++ ·, true)
private def off (names : List Name) := names.map (`pp ++ ·, false)

/-- Annotations that add types and change nothing else. -/
private def typeAnnotations := on [`funBinderTypes, `numericTypes, `coercions.types, `letVarTypes, `structureInstanceTypes]

/-- Ways to print, the most readable first. -/
private def styles : List (List (Name × Bool)) :=
  let binders := on [`funBinderTypes]
  [[], binders, on [`numericTypes], on [`coercions.types], binders ++ on [`coercions.types], binders ++ on [`numericTypes],
   typeAnnotations, binders ++ off [`fieldNotation], on [`analyze], binders ++ on [`analyze], typeAnnotations ++ on [`motives.all],
   typeAnnotations ++ on [`analyze, `proofs], typeAnnotations ++ on [`universes],
   typeAnnotations ++ on [`analyze, `natLit] ++ off [`fieldNotation, `coercions, `structureInstances],
   typeAnnotations ++ on [`explicit, `natLit], typeAnnotations ++ on [`explicit, `natLit, `universes] ++ off [`structureInstances],
   on [`all] ++ off [`proofs], on [`all]]

/-- The most readable text, from style number `first` on, that reads and has not been tried, with its style. -/
def nextOffer (setting : Setting) (statement : Expr) (plain : String) (first : Nat) (tried : Array String) : MetaM (Option (Nat × String × Reading)) := do
  let mut tried := tried
  let mut explicit : Option (Array (Pos × Name)) := none
  -- Only the constant's namespace prints `_root_` before a name that means something else there.
  for ((scope, style), number) in (setting.scopes.toList.flatMap fun scope => styles.map (scope, ·)).zipIdx.drop first do
    for (view, index) in setting.views.reverse.zipIdx do
      for marked in [false, true] do
        if marked && explicit.isNone then
          explicit := some ((← attemptAlone (inScope scope setting.view (hidden setting.view statement))).toOption.getD #[] |>.map (·.1, `pp.explicit))
        let marks := if marked then explicit.getD #[] else #[]
        if marked && marks.isEmpty then continue
        let printing := if number + index == 0 && !marked then pure plain else inScope scope view (print statement style marks)
        let .ok text ← attemptAlone printing | continue
        let text := withoutDaggers text
        unless tried.contains text do
          tried := tried.push text
          if let .ok (.ok reading) ← attempt (read setting text) then return some (number, text, reading)
  return none

/-- Prints two terms in the plainest way that tells them apart. -/
def contrast (scope : Scope) (expected : Reading) (view : View) (actual : Expr) : MetaM (Option (String × String)) := do
  for style in [[], on [`funBinderTypes], typeAnnotations, on [`explicit], on [`explicit, `universes, `natLit], on [`all]] do
    let .ok before ← attemptAlone (withEnv expected.env (print expected.term style)) | continue
    let .ok after ← attemptAlone (inScope scope view (print actual style)) | continue
    if tokens before != tokens after then return (before, after)
  return none

end Formal.Reader
