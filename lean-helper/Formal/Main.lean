import Formal.Kernel
import Formal.Reader.Server
/-! The helper streams facts about constants, and judges nothing. -/
open Formal

unsafe def main (args : List String) : IO UInt32 := do
  match args with
  | ["kernel"] => Formal.Kernel.serve (← Wire.open)
  | ["reader"] => Reader.serve (← Wire.open)
  | _ => throw (.userError "usage: formal-helper kernel|reader")
  IO.Process.exit 0
