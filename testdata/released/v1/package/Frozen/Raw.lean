import Lean.Elab.Command
/-! Terms that the elaborator would tidy, or never writes. -/
open Lean

run_cmd Elab.Command.liftCoreM do
  let define (name : Name) (levelParams : List Name) (type value : Expr) : CoreM Unit :=
    addDecl (.defnDecl { name, levelParams, type, value, hints := .abbrev, safety := .safe })
  let (u, v, w, one, nat) := (Level.param `u, Level.param `v, Level.param `w, Level.succ .zero, mkConst ``Nat)
  let levels : List Level := [
    .max w (.max v u), .max u u, .max .zero u, .max u .zero, .max one (.succ u), .max (.succ one) (.succ u),
    .max (.succ (.succ u)) (.max v (.succ u)), .succ (.max v (.succ u)), .max one (.succ one), .max (.max u one) (.max one v),
    .imax u .zero, .imax .zero u, .imax one u, .imax (.succ one) u, .imax u u, .imax u (.succ v), .imax u (.max v one),
    .imax u (.max w v), .imax (.max w v) u, .imax u (.imax v w), .imax (.imax u v) w, .succ (.imax v u), .succ (.imax u (.succ v)),
    .max (.imax v u) (.max (.imax u v) w), .max (.succ (.imax u v)) (.imax u v), .max (.imax u (.succ v)) (.succ (.succ v)),
    .succ (.max (.imax u (.max one w)) v), .max (.imax u u) u, .imax (.max u u) (.max .zero .zero)]
  let chain (levels : List Level) := levels.foldr (fun l rest => Expr.forallE `x (.sort l) rest .default) (mkConst ``True)
  define `Raw.levels [`u, `v, `w] (.sort .zero) (chain levels)
  -- Numbers and texts sort differently from ten on.
  let many := (List.range 12).map fun i => Name.mkSimple s!"p{i}"
  define `Raw.many many (.sort .zero) (chain [many.foldl (fun l p => .max (.param p) l) .zero])
  -- An auxiliary is unfolded at the universes of its use.
  define `Raw._aux [`u, `v, `w] (.sort .zero) (chain levels)
  define `Raw.instantiated [`v, `u] (.sort .zero) <| mkAnd (.const `Raw._aux [.zero, u, .succ v]) (.const `Raw._aux [.max u v, one, .imax v u])
  let generated := [`Raw.match_1_2, `Raw.proof_3, `Raw._inner.part, addMacroScope `Frozen.Raw `Raw.scoped 5, mkPrivateNameCore `Frozen.Raw `Raw.match_4]
  let plain := [`Raw.match_, `Raw.match_x, `Raw.proof_1a, .num `Raw.numbered 3, mkPrivateNameCore `Frozen.Raw `Raw.plain]
  for name in generated ++ plain do define name [] nat (mkRawNatLit 31)
  addDecl (.opaqueDecl { name := `Raw._opaque, levelParams := [], type := nat, value := mkRawNatLit 32, isUnsafe := false })
  define `Raw.names [] nat <| (`Raw._opaque :: generated ++ plain).foldl (fun sum name => mkApp2 (mkConst ``Nat.add) sum (mkConst name)) (mkRawNatLit 0)
  let pair := mkApp4 (.const ``Prod.mk [.zero, .zero]) nat nat (mkRawNatLit 1) (mkRawNatLit 2)
  define `Raw.annotated [] nat <| .app (mkAnnotation `head (mkConst ``Nat.succ)) (mkAnnotation `argument (.proj ``Prod 1 pair))
  -- An auxiliary that is a proof, and one that is applied to a proof.
  define `Raw._proof [] (mkConst ``True) (mkConst ``True.intro)
  define `Raw._use [] (.forallE `h (mkConst ``True) nat .default) (.lam `h (mkConst ``True) (mkRawNatLit 33) .implicit)
  define `Raw.applied [] nat (.app (mkConst `Raw._use) (mkConst `Raw._proof))

theorem Raw.universes.{a, b, c} : Raw.levels.{c, a, b} ∧ Raw.instantiated.{b, a} ∧ Raw.many.{a, b, c, 0, 1, 2, a, b, c, 0, 1, 2} → True := fun _ => trivial
theorem Raw.terms : (Raw.names, Raw.annotated, Raw.applied) = (Raw.names, Raw.annotated, Raw.applied) := rfl
