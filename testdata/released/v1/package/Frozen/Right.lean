/-! Frozen.Left and Frozen.Right give one name two meanings. -/
def Clash.side : Nat := 2
theorem Clash.onRight : 0 < Clash.side := by decide
