import Formal.Reader.Server
/-! The helper on Lean's public API alone. Lean interprets it, so it needs no C compiler. -/

unsafe def main := Formal.Reader.run {}
