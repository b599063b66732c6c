namespace Upstream

def base : Nat := 40

def height : Option Nat → Nat
  | none => base
  | some n => base + n

mutual
inductive Ping | stop | next (pong : Pong)
inductive Pong | back (ping : Ping) (weight : Fin base)
end

end Upstream
