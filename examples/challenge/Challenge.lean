def Sorted (xs : List Nat) : Prop := xs.Pairwise (· ≤ ·)

def insertInOrder (n : Nat) : List Nat → List Nat
  | [] => [n]
  | x :: xs => if n ≤ x then n :: x :: xs else x :: insertInOrder n xs

theorem insert_sorted (n : Nat) (xs : List Nat) (h : Sorted xs) : Sorted (insertInOrder n xs) := sorry
