/-! Proofs that make a kernel compute. -/
set_option maxRecDepth 100000

theorem bounded : ∀ a b : Fin 12, a.val * b.val = b.val * a.val := by decide
def isPrime (n : Nat) : Bool := 2 ≤ n && (List.range n).all fun d => d < 2 || n % d != 0
theorem primes : ((List.range 100).filter isPrime).length = 25 := by decide +kernel
def insert' (a : Nat) : List Nat → List Nat
  | [] => [a]
  | b :: rest => if a ≤ b then a :: b :: rest else b :: insert' a rest
theorem sorted : ((List.range 101).map (· * 37 % 101)).foldr insert' [] = List.range 101 := by decide +kernel
theorem arrays : ((Array.range 60).map (· ^ 2)).foldl (· + ·) 0 = 70210 := by decide +kernel
theorem words : ∀ a b : BitVec 4, a + b = (a ^^^ b) + ((a &&& b) <<< 1) := by decide +kernel
theorem machine : (0xFFFFFFFFFFFFFFFF : UInt64) * 3 + 5 = 2 ∧ (-7 : Int32) / 2 = -3 := by decide

theorem linear (x y z : Nat) (h : 7 * x + 11 * y = 13 * z + 5) (hx : x < 2) (hy : y < 1) : False := by omega
theorem carries (a b : Nat) (ha : a < 2 ^ 64) (hb : b < 2 ^ 64) : (a + b) % 2 ^ 64 + (a + b) / 2 ^ 64 * 2 ^ 64 = a + b ∧ (a + b) / 2 ^ 64 ≤ 1 := by omega
theorem extremes (a b c : Int) : max a (min b c) = min (max a b) (max a c) := by omega
theorem ring (a b c : Int) : (a + b + c) ^ 5 * (a - b) = (a ^ 2 - b ^ 2 + c * a - c * b) * (c + b + a) ^ 4 := by grind
theorem ideal (x y : Int) (h : x ^ 2 = y + 1) (k : y ^ 2 = 2) : (x ^ 2 - 1) ^ 4 = 4 := by grind
theorem lists (a b : List Nat) (x : Nat) (h : x ∈ (a ++ b).reverse) (k : x ∉ a) : 0 < b.length := by grind

def ackermann : Nat → Nat → Nat
  | 0, n => n + 1
  | m + 1, 0 => ackermann m 1
  | m + 1, n + 1 => ackermann m (ackermann (m + 1) n)
theorem grows (m n : Nat) : n < ackermann m n := by fun_induction ackermann m n <;> omega
theorem unfolds : ackermann 2 2 = 7 := by simp [ackermann]
def digits (n : Nat) : List Nat := if n < 10 then [n] else n % 10 :: digits (n / 10)
theorem wellFounded : (digits (3 ^ 200)).length = 96 := by decide +kernel

def fibonacci : Nat → Nat × Nat
  | 0 => (0, 1)
  | n + 1 => match fibonacci n with | (a, b) => (b, a + b)
theorem large : (fibonacci 1000).1 % 1000 = 875 := by decide +kernel
theorem fermat : 3 ^ 100002 % 100003 = 1 := by decide +kernel
theorem divisor : Nat.gcd (2 ^ 6000 - 1) (2 ^ 4500 - 1) = 2 ^ 1500 - 1 := by decide +kernel
theorem signs : (-3 : Int) ^ 101 / 3 ^ 99 = -9 ∧ Nat.log2 (1 <<< 5000) = 5000 := by decide +kernel

theorem joined : "proof " ++ "by ∀ 𝔸" = "proof by ∀ 𝔸" := by decide +kernel
theorem distinct : "a long string that differs at its end" ≠ "a long string that differs at its end." := by decide
theorem spelled : "λx".toList = ['λ', 'x'] ∧ "λx".utf8ByteSize = 3 ∧ toString 1234567 = "1234567" := by decide +kernel
