-- Appended to imports of Lean and of a package: the obvious way to audit `names`.
open Lean in
run_meta do
  for name in names do
    IO.println s!"{name} : {← Meta.ppExpr (← getConstInfo name).type}\n{← collectAxioms name}"
