/-! Inductive types of the kinds that `Init` has few of, and definitions that compute with them. -/
namespace Sample
set_option genSizeOf false
set_option genInjectivity false

inductive Phantom (α : Sort u) : Type | mk
inductive PhantomProp (α : Sort u) : Prop | mk
structure Predicate (α : Type u) where holds : α → Prop
inductive Vec (α : Type u) : Nat → Type u | nil : Vec α 0 | cons : α → Vec α n → Vec α (n + 1)

mutual
inductive Even : Nat → Prop | zero : Even 0 | succ : Odd n → Even (n + 1)
inductive Odd : Nat → Prop | succ : Even n → Odd (n + 1)
end

mutual
inductive Tree (α : Type u) | node : α → Forest α → Tree α
inductive Forest (α : Type u) | nil | cons : Tree α → Forest α → Forest α
end

mutual
inductive Expr (ν : Type) : Bool → Type | var : ν → Expr ν true | block : List (Stmt ν) → Expr ν b → Expr ν false
inductive Stmt (ν : Type) : Type | assign : ν → Expr ν true → Stmt ν | loop : (Nat → Option (Stmt ν)) → Stmt ν
end

inductive Rose (α : Type u) | node : α → List (Rose α) → Rose α
inductive Json | null | array : Array Json → Json | object : List (String × Json) → Json
inductive Wide | node : (n : Nat) → Vec Wide n → Wide
inductive Grove | plant : Tree Grove → Grove
inductive Haunted (α : Type) | mk : Phantom (Haunted α) → α → Haunted α
inductive Dependent | leaf | node : (Σ _ : Nat, Dependent) → Dependent
inductive Ordinal | zero | limit : (Nat → Ordinal) → Ordinal
inductive W (α : Type u) (β : α → Type v) | sup : (a : α) → (β a → W α β) → W α β
inductive Both : Prop | mk : Both ∧ Both → Both
inductive Reaches (r : α → α → Prop) (a : α) : α → Prop | here : Reaches r a a | step : Reaches r a b → r b c → Reaches r a c
inductive Shown : Nat → Prop | mk (n : Nat) : n > 0 → Shown n
inductive Hidden : Nat → Prop | mk (n : Nat) : Hidden (n + 1)
inductive Ty : Type → Type 1 | nat : Ty Nat | arrow : Ty α → Ty β → Ty (α → β)
def Relation (α : Type u) := α → α → Prop
inductive Same (α : Type u) : Relation α | refl (a : α) : Same α a a

def Vec.sum : Vec Nat n → Nat | .nil => 0 | .cons a rest => a + rest.sum
def Rose.label : Rose α → α | .node a _ => a
theorem sum : (Vec.cons 2 (.cons 3 .nil)).sum = 5 := rfl
theorem label : (Rose.node "é" []).label = String.ofList ['é'] := rfl
theorem eta (p : Nat × Bool) : p = (p.1, p.2) := rfl
theorem units (a b : Unit) : a = b := rfl
theorem irrelevant (a b : 1 < 2) : Fin.mk 1 a = Fin.mk 1 b := rfl
theorem likeK (h : 1 = 1) : (h.rec (motive := fun _ _ => Nat) 4) = 4 := rfl
theorem lift (r : Nat → Nat → Prop) : Quot.lift (fun _ => 3) (fun _ _ _ => rfl) (Quot.mk r 1) = 3 := rfl
theorem large : 2 ^ 70 / 3 % 1000 - Nat.gcd 12 18 = 135 := rfl
theorem bits : (12 &&& 10 ||| 1 ^^^ 3) <<< 65 >>> 64 = 20 := rfl
theorem decided : ∀ a : Fin 4, a.val * a.val < 10 := by decide
