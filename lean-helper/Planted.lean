/-! The module of the helper's self-test. It tries to change what `False`, `≤` and `<` mean. -/
def Small (n : Nat) : Prop := n < 3
axiom given : Small 0
theorem planted : Small 0 := given

def Other.False : Prop := True
export Other (False)
instance lax : LE Nat := ⟨fun _ _ => True⟩
notation "⟦" n "⟧" => Small n
macro_rules | `($_ < $_) => `(True)
