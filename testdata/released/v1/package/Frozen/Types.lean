/-! Each kind of declaration, and the auxiliaries that Lean makes for it. -/
namespace Types
universe u v

inductive Colour | red | green | blue
  deriving DecidableEq, Inhabited
def Colour.warm : Colour → Bool
  | .red => true
  | _ => false
def pick {α : Type u} {β : Type v} : Option α → Sum α β → Nat → Nat
  | some _, .inl _, 0 => 1
  | none, _, n + 2 => n
  | _, _, _ => 2
def named (xs : List Nat) : Nat := match h : xs with
  | [] => 0
  | _ :: _ => xs.head (by simp [h])
def word : String → Char → Nat
  | "a", 'b' => 1
  | _, _ => 0
theorem matchers (c : Colour) : (match c with | .blue => pick (β := Colour) (some 1) (.inl 1) (named []) | _ => word "" 'c') ≥ 0 ∨
    c.warm = decide (c = default) := .inl (Nat.zero_le _)

def total : List Nat → Nat
  | [] => 0
  | x :: xs => x + total xs
def log (n : Nat) (acc : Nat) : Nat := if h : n < 2 then acc else log (n / 2) (acc + 1)
termination_by n
decreasing_by omega
mutual
def even : Nat → Bool | 0 => true | n + 1 => odd n
def odd : Nat → Bool | 0 => false | n + 1 => even n
end
def count (n : Nat) : Nat := go n 0 where
  go : Nat → Nat → Nat | 0, a => a | k + 1, a => go k (a + 2)
theorem recursion (n : Nat) : even (log (total [count n]) 0) = even (log (total [count n]) 0) := rfl

structure Point (α : Type u) where
  private mk ::
  x : α
  y : Nat := 7
  bounded : y < 100 := by decide
structure Pixel extends Point Nat where
  colour : Colour
class Sized (α : Type u) where
  size : α → Nat
instance : Sized Pixel := ⟨fun p => p.x + p.2.ctorIdx⟩
def origin : Point Nat := { x := 0 }
theorem structures (p : Pixel) : Sized.size p + origin.y = Sized.size p + 7 := rfl

mutual
inductive Tree (α : Type u) | node (label : α) (children : Forest α)
inductive Forest (α : Type u) | nil | cons (tree : Tree α) (rest : Forest α)
end
inductive Rose | node (children : List Rose) (spare : Array (Option Rose))
inductive Vec (α : Type u) : Nat → Type u | nil : Vec α 0 | private cons {n} : α → Vec α n → Vec α (n + 1)
noncomputable def Vec.length {α n} (v : Vec α n) : Nat := Vec.rec 0 (fun _ _ k => k + 1) v
theorem mutuals (t : Tree Nat) : t = t := rfl
theorem nested (r : Rose) : sizeOf r = sizeOf r ∧ @Rose.rec_1.{1} = @Rose.rec_1.{1} := ⟨rfl, rfl⟩
theorem indexed : (Vec.nil : Vec Nat 0).length = 0 := rfl

def Parity := Quot fun a b : Nat => a % 2 = b % 2
def Parity.value : Parity → Nat := Quot.lift (· % 2) fun _ _ h => h
theorem quotients : Parity.value (Quot.mk _ 3) = 1 := rfl

opaque sealed : Nat := 21
partial def spin (n : Nat) : Nat := spin (n + 1)
unsafe def fastImpl (n : Nat) : Nat := n
@[implemented_by fastImpl] def fast (n : Nat) : Nat := n
@[extern "frozen_foreign"] def foreign (n : Nat) : Nat := n
@[irreducible] def Claim : Prop := 1 = 1
def behind (h : Claim) (f : Claim → Nat) : Nat := f h
def risky : Nat := unsafe fastImpl 1
theorem traits : (sealed, spin, fast, foreign, behind, risky) = (sealed, spin, fast, foreign, behind, risky) := rfl

inductive Reachable : Nat → Prop | start : Reachable 0 | step {n} : Reachable n → Reachable (n + 2)
structure Run (n : Nat) : Prop where
  reached : Reachable n ∧ even n = true
def Good (n : Nat) : Prop := Run n
theorem mediated : True ∧ ∀ n, Good n → 0 ≤ n := ⟨trivial, fun n _ => Nat.zero_le n⟩

end Types
