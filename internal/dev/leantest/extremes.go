package leantest

import "fmt"

// Chain returns a module whose `top : True` rests on a chain of lemmas that ends in the proof base.
func Chain(length int, base string) string {
	return fmt.Sprintf(`import Lean
theorem link0 : True := %s
open Lean in
run_meta for i in [:%d] do
  let link (i : Nat) := Name.mkSimple s!"link{i}"
  let decl := Declaration.thmDecl { name := link (i + 1), levelParams := [], type := mkConst `+"``"+`True, value := mkConst (link i) }
  setEnv (← ofExceptKernelException ((← getEnv).addDeclCore 0 0 decl none))
theorem top : True := link%[2]d
`, base, length)
}

// Shared returns a module whose `top : True` has a proof that, written out, would hold the proof base 2^depth times.
func Shared(depth int, base string) string {
	return fmt.Sprintf(`import Lean
theorem base : True := %s
theorem both (_ _ : True) : True := trivial
open Lean in
run_meta
  let value := Nat.repeat (fun e => mkApp2 (mkConst `+"`"+`both) e e) %d (mkConst `+"`"+`base)
  let decl := Declaration.thmDecl { name := `+"`"+`top, levelParams := [], type := mkConst `+"``"+`True, value }
  setEnv (← ofExceptKernelException ((← getEnv).addDeclCore 0 0 decl none))
`, base, depth)
}
