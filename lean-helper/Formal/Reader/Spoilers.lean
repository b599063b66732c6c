import Formal.Reader.Capture
import Formal.Reader.Notes
import Formal.Reader.Plain
/-! Where one meaning of a name or a symbol gives way to another, a variable that was an instance in the attempt that failed may be why. -/
namespace Formal.Reader
open Lean Elab Meta

/-- What all the attempts at a text met. -/
structure Spoilers where
  /-- Whether there was a meaning to give way to. -/
  hasChoice : Bool
  /-- The variables that were instances. Each has a place of the text where it was in scope. -/
  variables : Std.HashMap FVarId ((Nat × Name × Name) × Option Nat) := {}
  constants : Array Name := #[]

namespace Spoilers

def noteVariables (view : View) (spoilers : IO.Ref Spoilers) (stx : Syntax) : MetaM Unit := do
  for inst in ← getLocalInstances do
    unless view.declares inst.className || (← spoilers.get).variables.contains inst.fvar.fvarId! do
      let entry := HiddenInstances.entry (← inst.fvar.fvarId!.getDecl) inst.className
      spoilers.modify fun all => { all with variables := all.variables.insert inst.fvar.fvarId! (entry, stx.getPos?.map (·.byteIdx)) }

def noteConstant (spoilers : IO.Ref Spoilers) (name : Name) : MetaM Unit := spoilers.modify fun all => { all with constants := all.constants.push name }

/-- No variable's value can spoil a meaning of `{a, b}`. -/
private def isNamesInBraces (stx : Syntax) : Bool :=
  stx.isOfKind choiceKind && stx.getArgs.all ([``Parser.Term.structInst, ``«term{_}», ``«term{}»].contains ·.getKind) &&
    (stx.find? fun part => part.isAtom && !["{", ",", "}"].contains part.getAtomVal).isNone

/-- Lean keeps no note of the meanings that it does not choose. -/
def noteTie (spoilers : IO.Ref Spoilers) (tie : Syntax) (meanings : Array Syntax) : MetaM Unit := do
  spoilers.modify fun all => { all with hasChoice := all.hasChoice || !isNamesInBraces tie }
  for word in meanings.filterMap (·.find? (·.isIdent)) do (← meaningsOf word).forM (noteConstant spoilers ·.1)

/-- Whether the arguments before a parameter could make its type a class, or choose that class's arguments. -/
private def mayBeChosenClass (type : Expr) : MetaM Bool := pure type.hasFVar <&&> (Option.isSome <$> isClass? type <||> do
  let type ← whnfR type
  pure (!type.isForall && !type.isSort) <&&> notM (type.getAppFn.constName?.elim (pure false) isInductive))

/-- Whether an application of this constant could leave out such an argument, and so make an instance of it for a later one. -/
private def mayBindInstance (name : Name) : MetaM Bool := do
  forallTelescopeReducing (← getConstInfo name).type fun parameters _ => do
    let bounds ← parameters.toList.mapM (·.fvarId!.getDecl)
    let before := (bounds.reverse.dropWhile (!·.binderInfo.isInstImplicit)).filter (·.binderInfo.isExplicit)
    before.anyM (mayBeChosenClass ·.type)

private def isInScope (entry : Nat × Name × Name) (place : Option Nat) (part : TermInfo) : MetaM Bool := do
  let (some bound, some range) := (part.lctx.getAt? entry.1, part.stx.getRange?) | return false
  pure (place.all fun place => range.start.byteIdx ≤ place && place ≤ range.stop.byteIdx) <&&>
    return (← withLCtx part.lctx #[] (isClass? bound.type)).any (HiddenInstances.entry bound · == entry)

/-- Refuses a choice unless each instance is, in the reading with these notes, one whose class the text gives. -/
def refuse (spoilers : Spoilers) (view : View) (hidden : HiddenInstances) (notes : Array Info) : MetaM Unit := do
  unless spoilers.hasChoice do return
  let blame (what : String) := throwCapture view s!"{what} could be an instance that decides what an overloaded name or symbol means; write that in full"
  for name in spoilers.constants.filter view.isImported do
    if ← mayBindInstance name then blame s!"an argument of `{name}`"
  for (entry, place) in spoilers.variables.values do
    if ← pure (hidden.contains entry) <||> notM ((termsOf notes).anyM (isInScope entry place)) then blame s!"`{entry.2.1}`"

end Spoilers
end Formal.Reader
