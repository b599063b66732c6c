/-! Frozen.Left and Frozen.Right give one name two meanings. -/
def Clash.side : Nat := 1
theorem Clash.onLeft : 0 < Clash.side := by decide
