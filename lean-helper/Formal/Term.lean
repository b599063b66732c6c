import Lean.Environment
import Lean.Util.InstantiateLevelParams
import Formal.Wire
/-! Terms on the wire: one node for each distinct subterm, as docs/protocols.md describes. -/
namespace Formal
open Lean

private structure Encoder where
  nodes : Array Json := #[]
  names : Array Json := #[]
  texts : Array Json := #[]
  seen : Std.HashMap ExprStructEq Nat := {}

private abbrev EncodeM := ReaderT Environment (StateT Encoder (Except String))

private def emit (kind : Nat) (a b c : Nat := 0) : EncodeM Nat :=
  modifyGet fun s => (s.nodes.size, { s with nodes := s.nodes.push (.arr #[kind, a, b, c]) })

private def name (name : Name) : EncodeM Nat := modifyGet fun s => (s.names.size, { s with names := s.names.push (toJson name) })
private def text (text : String) : EncodeM Nat := modifyGet fun s => (s.texts.size, { s with texts := s.texts.push text })

private def level : Level → EncodeM Nat
  | .zero => emit 0
  | .succ a => do emit 1 (← level a)
  | .max a b => do emit 2 (← level a) (← level b)
  | .imax a b => do emit 3 (← level a) (← level b)
  | .param parameter => do emit 4 (← name parameter)
  | .mvar _ => throw "it leaves a universe undetermined"

private def brackets : BinderInfo → Nat
  | .default => 0 | .implicit => 1 | .strictImplicit => 2 | .instImplicit => 3

private partial def node (e : Expr) : EncodeM Nat := do
  if let some id := (← get).seen[ExprStructEq.mk e]? then return id
  let id ← match e with
    | .bvar index => emit 6 index
    | .sort u => do emit 7 (← level u)
    | .const constant levels => do
      let env ← read
      if (env.getModuleIdxFor? constant).isSome then
        emit 8 (← name constant) (← levels.foldrM (fun u rest => do emit 5 (← level u) rest) (← emit 0))
      else match env.find? constant with
        -- Elaborating the text declared it, so no compiled file holds it.
        | some (.defnInfo v) => node (v.value.instantiateLevelParams v.levelParams levels)
        | some (.thmInfo v) => node (.app (.const ``lcProof []) (v.type.instantiateLevelParams v.levelParams levels))
        | _ => throw s!"it declares `{constant}`"
    | .app f argument => do emit 9 (← node f) (← node argument)
    | .lam _ type body _ => do emit 10 (← node type) (← node body)
    | .forallE _ type body info => do emit 11 (← node type) (← node body) (brackets info)
    | .letE _ type value body _ => do emit 12 (← node type) (← node body) (← node value)
    | .proj type index value => do emit 13 (← node value) index (← name type)
    | .lit (.natVal n) => do emit 14 (← text (toString n))
    | .lit (.strVal s) => do emit 15 (← text s)
    | .mdata _ inner => node inner
    | .fvar _ | .mvar _ => throw "it leaves a part of the statement undetermined"
  modify fun s => { s with seen := s.seen.insert ⟨e⟩ id }
  return id

/-- A closed term in which only imported constants occur. Its last node is the whole. -/
def encodeTerm (env : Environment) (e : Expr) : Except String Json := do
  let (_, s) ← ((node e).run env).run {}
  return .mkObj [("nodes", .arr s.nodes), ("names", .arr s.names), ("texts", .arr s.texts)]

end Formal
