package oleantest

// Sample is a module with every kind of declaration and term that Lean's syntax can give.
const Sample = `module
public section
universe u v
axiom given : Nat
unsafe axiom risky : Nat
opaque hidden : Nat := 3
abbrev small : Nat := 9223372036854775807
def large := [9223372036854775808, 18446744073709551616, 340282366920938463463374607431768211457]
def «two words» : String := "a\"\\\n\x01é𝒜"
private noncomputable def secret := given
unsafe def spin (n : Nat) : Nat := spin n
partial def loop (n : Nat) : Nat := loop n
def binders {α : Sort u} ⦃β : α → Sort v⦄ [Inhabited α] (f : (a : α) → β a) : Sort (imax u v) := let _x := f; (a : α) → β a
structure Pair (α : Type u) (β : Type v) where
  left : α
  right : β
inductive Tree (α : Type u) where
  | node (label : α) (children : List (Tree α))
  | limit (f : Nat → Tree α)
mutual
inductive Even : Nat → Prop where
  | zero : Even 0
  | next {n} : Odd n → Even (n + 1)
inductive Odd : Nat → Prop where
  | next {n} : Even n → Odd (n + 1)
end
inductive Yes : Prop where
  | intro
def collapse (q : Quot fun _ _ : Nat => True) : Nat := Quot.lift (fun _ => 0) (fun _ _ _ => rfl) q
theorem proved (n : Nat) : n + 0 = n := by simp
`
