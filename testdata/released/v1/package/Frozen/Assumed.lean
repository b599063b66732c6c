import Local
import Upstream
/-! What lies outside the package, and what is not proved. -/
namespace Assumed

def bound : Nat := 64
axiom oracle.{u} {α : Type u} : α → Nat
axiom oracle_small (n : Nat) : oracle n < bound
theorem admitted : oracle 1 ≠ 1000 := fun h => absurd (h ▸ oracle_small 1) (by decide)
theorem classical (p : Prop) : p ∨ ¬p := Classical.em p
theorem native : 123 * 456 = 56088 := by native_decide

theorem byPath : Local.hidden Local.step = Local.hidden 3 := rfl
theorem byGit (p : Upstream.Ping) : p = p ∧ Upstream.height none = Upstream.height none := ⟨rfl, rfl⟩

end Assumed
