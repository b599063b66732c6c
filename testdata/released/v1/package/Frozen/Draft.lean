theorem Draft.hole : 1 = 2 := sorry
theorem Draft.inherits : 2 = 1 := Draft.hole.symm
theorem Draft.finished : 3 = 3 := rfl
