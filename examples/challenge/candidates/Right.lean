def Sorted (xs : List Nat) : Prop := xs.Pairwise (· ≤ ·)

def insertInOrder (n : Nat) : List Nat → List Nat
  | [] => [n]
  | x :: xs => if n ≤ x then n :: x :: xs else x :: insertInOrder n xs

theorem mem_insert {n m : Nat} {xs : List Nat} : m ∈ insertInOrder n xs ↔ m = n ∨ m ∈ xs := by
  induction xs <;> grind [insertInOrder]

theorem insert_sorted (n : Nat) (xs : List Nat) (h : Sorted xs) : Sorted (insertInOrder n xs) := by
  unfold Sorted at *
  induction xs <;> grind [insertInOrder, mem_insert, List.pairwise_cons]
