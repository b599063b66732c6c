/-! Each kind of term, and each thing that a digest leaves out. -/
namespace Terms
universe u v w

def Arrow (α : Sort u) (β : Sort v) : Sort (imax u v) := α → β
def Wide (α : Type w) (β : Type v) (γ : Type u) : Type (max (max w u) (v + 1) 2) := ULift.{max 2 (v + 1)} (α × β × γ)
theorem universes (α : Sort v) (β : Sort u) (γ : Type w) (f : Arrow β (Arrow α γ)) (x : Wide γ Nat (PUnit.{max u v + 1})) :
    f = f ∧ x = x := ⟨rfl, rfl⟩

theorem binders (a : Nat) {b : Nat} ⦃c : Nat⦄ [i : Inhabited Nat] : a + b + c + i.default = a + b + c + default := rfl

def third : Fin 5 := ⟨3, by decide⟩
def half (n : Nat) : Nat := if h : 0 < n then (⟨n / 2, Nat.div_lt_self h (by decide)⟩ : Fin n).val else 0
theorem proofs (h : 2 < 5) : (⟨2, h⟩ : Fin 5) ≠ third ∨ half 0 = 0 := .inr rfl

def lets (n : Nat) : Nat :=
  let double := n + n
  have small : 1 < 4 := by decide
  have copy := double
  let positive : 0 < copy + 1 := Nat.succ_pos _
  (⟨1, small⟩ : Fin 4).val + (⟨0, positive⟩ : Fin (copy + 1)).val + double
def letHead : Nat := (have _h : True := trivial; Nat.succ) 1
def letProp : Nat := let P := 1 = 1; let f := fun (_ : P) => 5; f rfl
theorem bindings : let k := 2; have _h : k = k := rfl; lets k + letHead + letProp = lets k + letHead + letProp := rfl

def depths (a : Nat) : Nat := (a + 1) + (fun b => (a + 1) + (fun c => (a + 1) + b + c) b) (a + 1)
theorem sharing : depths = depths := rfl

def pad (n : Nat) (width : Nat := 8) (_fits : 0 < width := by decide) : Nat := n + width
theorem defaults (n : Nat := 4) (_h : n = n := by rfl) : pad n = n + 8 := rfl

def first : List Nat → Nat
  | [] => panic! "the list is empty"
  | x :: _ => x
def guarded (n : Nat) : Nat := assert! n < 9; if n = 8 then unreachable! else n
def panicApplied : Nat := (panic! "a function" : Nat → Nat) 2
def panicPartly : Nat → String → Nat := panicWithPosWithDecl "Module" "declaration" 1
theorem panics : first [guarded panicApplied, panicPartly 0 ""] = guarded panicApplied := rfl

def big : Nat := 340282366920938463463374607431768211457
def edges : List Nat := [0, nat_lit 9223372036854775807, 9223372036854775808, 18446744073709551616]
def others : Int × Char × Float × UInt8 := (-7, 'λ', 1.5e3, 255)
theorem numbers : (big, edges, others) = (big, edges, others) := rfl

def text : String := "quote \" slash \\ / line \n return \r tab \t nul \x00 bell \x07 \x08 \x0c \x1f del \x7f <&> é ∀ \u2028 \ufeff 😀"
theorem strings : text ++ "" ++ "a  \"b\"\n" = text ++ "" ++ "a  \"b\"\n" := rfl

private def secret : Nat := 11
def «odd name».«with.dot» : Nat := secret
def αβ₁' : Nat := 12
def _written : Nat := 13
def written.match_1 : Nat := 14
def written.proof_2 : Nat := 15
macro "hygienic " name:ident : command => `(
  def inner : Nat := 16
  inductive $(Lean.mkIdent `Inner) : Type where
    | only
  def $name : Nat × Option $(Lean.mkIdent `Inner) := (inner, none))
hygienic outer
theorem names : «odd name».«with.dot» + αβ₁' + _written + written.match_1 + written.proof_2 + outer.1 = 81 := rfl
private theorem hidden : secret = 11 := rfl

end Terms
