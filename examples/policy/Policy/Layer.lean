/-! Row filters, composed as layers. -/

namespace Policy

structure Row where
  tenant : String
  level : Nat
  tags : List String

/-- One filter. An organisation, a team and a query each add their own. -/
inductive Layer
  | tenantIs (tenant : String)
  | levelAtMost (level : Nat)
  | withoutTag (tag : String)

def Layer.admits : Layer → Row → Bool
  | .tenantIs tenant, row => row.tenant == tenant
  | .levelAtMost level, row => row.level ≤ level
  | .withoutTag tag, row => !row.tags.contains tag

/-- Folds the layers into one filter. -/
def composed (layers : List Layer) (row : Row) : Bool :=
  layers.foldr (fun layer rest => layer.admits row && rest) true

theorem composed_cons {layer : Layer} {layers : List Layer} {row : Row} :
    composed (layer :: layers) row = true ↔ layer.admits row = true ∧ composed layers row = true :=
  Bool.and_eq_true_iff

/-- A row that the fold admits is admitted by each layer. -/
theorem composed_sound {layers : List Layer} {row : Row} (admitted : composed layers row = true) :
    ∀ layer ∈ layers, layer.admits row = true := by
  intro layer member
  induction member with
  | head => exact (composed_cons.mp admitted).1
  | tail _ _ ih => exact ih (composed_cons.mp admitted).2

/-- The fold hides no row that every layer admits. -/
theorem composed_complete {layers : List Layer} {row : Row}
    (each : ∀ layer ∈ layers, layer.admits row = true) : composed layers row = true := by
  induction layers with
  | nil => rfl
  | cons _ _ ih => exact composed_cons.mpr ⟨each _ (.head _), ih fun _ h => each _ (.tail _ h)⟩

/-- Adding a layer, at any position, only narrows. -/
theorem layer_narrows {before after : List Layer} {added : Layer} {row : Row}
    (admitted : composed (before ++ added :: after) row = true) :
    composed (before ++ after) row = true := by
  induction before with
  | nil => exact (composed_cons.mp admitted).2
  | cons _ _ ih => exact composed_cons.mpr ((composed_cons.mp admitted).imp_right ih)

end Policy
