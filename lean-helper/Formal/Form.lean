import Lean.Meta.InferType
import Lean.Meta.WHNF
import Formal.Wire
/-!
The canonical form of a term. Two terms have the same form exactly when they differ only in the
names of bound variables and universes, in embedded proofs, in generated auxiliaries, and in a `panic!`'s message.

A form has one line for each distinct subterm, which refers to earlier lines by number, so its
size follows the term's size with sharing.
-/
namespace Formal
open Lean Meta

structure Form where
  text : String
  /-- The line `c i` stands for `constants[i]`. -/
  constants : Array Name
  deriving BEq, Inhabited

instance : ToJson Form := ⟨fun form => .mkObj [("text", form.text), ("constants", toJson form.constants)]⟩

/-- Whether the name is like those that Lean makes up, and that an unrelated edit may renumber. -/
private def looksGenerated (name : Name) : Bool :=
  name.hasMacroScopes || (privateToUserName name).anyS fun part =>
    part.startsWith "_" || ["match_", "proof_"].any fun stem =>
      part.startsWith stem && part.length > stem.length && (part.drop stem.length).all fun c => c.isDigit || c == '_'

namespace Form

private structure State where
  isWritten : Name → Bool
  text : String := ""
  lines : Std.HashMap String Nat := {}
  seen : Std.HashMap (ExprStructEq × Nat) Nat := {}
  constants : Array Name := #[]
  constantIds : Std.HashMap Name Nat := {}
  universes : Array Name := #[]

/-- The context holds the bound variables in scope, the innermost first, and the auxiliaries being unfolded. -/
private abbrev M := ReaderT (List Expr × List Name) (StateRefT State MetaM)

private def emit (line : String) : M Nat := modifyGet fun s =>
  match s.lines[line]? with
  | some id => (id, s)
  | none => (s.lines.size, { s with lines := s.lines.insert line s.lines.size, text := s.text ++ line ++ "\n" })

private def constantId (name : Name) : M Nat := modifyGet fun s =>
  match s.constantIds[name]? with
  | some id => (id, s)
  | none => (s.constants.size, { s with
      constants := s.constants.push name, constantIds := s.constantIds.insert name s.constants.size })

private def renameUniverses : Level → StateM (Array Name) Level
  | .param name => modifyGet fun known =>
    let known := if known.contains name then known else known.push name
    (.param (.num .anonymous (known.idxOf name)), known)
  | .succ a => .succ <$> renameUniverses a
  | .max a b => .max <$> renameUniverses a <*> renameUniverses b
  | .imax a b => .imax <$> renameUniverses a <*> renameUniverses b
  | other => pure other

/-- Spelt here, not by Lean's printer, because digests of it are stored. -/
private def levelText : Level → String
  | .zero => "0"
  | .succ a => levelText a ++ "+"
  | .max a b => s!"max({levelText a},{levelText b})"
  | .imax a b => s!"imax({levelText a},{levelText b})"
  | .param (.num _ index) => s!"u{index}"
  | _ => "?"

private def level (u : Level) : M String := modifyGet fun s =>
  let (renamed, universes) := renameUniverses u s.universes
  (levelText renamed.normalize, { s with universes })

private def binderText : BinderInfo → String
  | .default => "()" | .implicit => "{}" | .strictImplicit => "{{}}" | .instImplicit => "[]"

private def provesSomething (e : Expr) : MetaM Bool := try isProof e catch _ => pure false

/-- Whether `e` is a `panic!`. Its last five arguments quote the source and its place, and mean nothing. -/
private def isPanic (e : Expr) : MetaM Bool := do
  unless e.isAppOfArity ``panicWithPosWithDecl 7 do return false
  -- A package that does not import `Init` can give the name another meaning.
  try forallTelescope (← inferType e.getAppFn) fun xs _ => do
    let value ← whnf (mkAppN e.getAppFn xs)
    return (xs.extract 2 7).all (!value.containsFVar ·.fvarId!)
  catch _ => return false

/-- `isHead` marks the function of an application that is no proof, and so is none itself. -/
private partial def node (e : Expr) (isHead := false) : M Nat := do
  let (bound, unfolding) ← read
  let key := (ExprStructEq.mk e, if e.hasFVar then bound.length else 0)
  if let some id := (← get).seen[key]? then return id
  let under (body x : Expr) := withReader (fun _ => (x :: bound, unfolding)) (node (body.instantiate1 x))
  let id ← if ← pure (!isHead) <&&> (provesSomething e : M Bool) then emit "proof" else
    match e with
    | .mdata _ inner => node inner isHead
    | .app f a =>
      if e.isAutoParam || e.isOptParam then node f.appArg!
      else if ← isPanic e then emit s!"panic {← node (e.getBoundedAppFn 5) true}"
      else emit s!"a {← node f true} {← node a}"
    | .lam name type body info => emit s!"fun {← node type} {← withLocalDecl name info type (under body)}"
    | .forallE name type body info =>
      emit s!"all {binderText info} {← node type} {← withLocalDecl name info type (under body)}"
    | .letE name type value body _ =>
      if ← provesSomething value then node (body.instantiate1 value) isHead else
      emit s!"let {← node type} {← node value} {← withLetDecl name type value (under body)}"
    | .const name levels =>
      if let some info@(.defnInfo { safety := .safe, .. }) := (← getEnv).find? name then
        if looksGenerated name && !(← get).isWritten name && !unfolding.contains name then
          let value := info.value!.instantiateLevelParams info.levelParams levels
          let id ← withReader (fun _ => (bound, name :: unfolding)) (node value true)
          modify fun s => { s with seen := s.seen.insert key id }
          return id
      emit s!"c {← constantId name} {" ".intercalate (← levels.mapM level)}"
    | .proj _ index value => emit s!"proj {index} {← node value}"
    | .sort u => emit s!"sort {← level u}"
    | .lit (.natVal n) => emit s!"nat {n}"
    | .lit (.strVal s) => emit s!"str {Json.str s |>.compress}"
    | .fvar _ => emit s!"var {bound.idxOf e}"
    | .bvar _ | .mvar _ => emit "ill-formed"
  modify fun s => { s with seen := s.seen.insert key id }
  return id

/-- The form of some closed terms. The `universes` given are numbered first, the rest as they occur. -/
def of (isWritten : Name → Bool) (terms : Array Expr) (header := "") (universes : List Name := []) : MetaM Form :=
  withTransparency .all <| withOptions (smartUnfolding.set · false) do
    let (roots, s) ← (terms.mapM node).run ([], []) |>.run { isWritten, universes := universes.toArray }
    return { text := s!"{s.text}{header} {" ".intercalate (roots.toList.map toString)}", constants := s.constants }

end Form

/-- Runs `action` on its own, so that nothing it does reaches a later one. -/
def runMeta {α} (env : Environment) (action : MetaM α) (options : Options := {}) (maxHeartbeats := 0) : IO α := do
  let context := { fileName := "statement", fileMap := default, options, maxHeartbeats, maxRecDepth := 10000 }
  return (← (action.run'.toIO context { env })).1

end Formal
