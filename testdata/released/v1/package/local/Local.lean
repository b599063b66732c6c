module

@[expose] public def Local.step : Nat := 3

public def Local.hidden (n : Nat) : Nat := n + Local.step
