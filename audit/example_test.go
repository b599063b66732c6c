package audit_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"formal/audit"
)

// Audit a package from Go, and pick out one kind of finding.
func Example() {
	root, err := os.MkdirTemp("", "example-")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(root)
	for name, text := range map[string]string{
		"lean-toolchain": "leanprover/lean4:v4.33.0",
		"lakefile.toml":  "name = 'p'\n[[lean_lib]]\nname = 'P'",
		"P.lean":         "theorem small : 7 < 5 := sorry\ntheorem top : 7 < 6 := Nat.lt_succ_of_lt small",
		"inventory.toml": "[constant.top]\nmodule = 'P'\nstatement = '7 < 6'\nnegative = 'Says nothing of 8.'",
	} {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o644); err != nil {
			log.Panic(err)
		}
	}

	ctx := context.Background()
	engine, err := audit.Open(ctx, audit.Options{Root: root})
	if err != nil {
		log.Panic(err)
	}
	defer engine.Close()
	report, err := engine.Check(ctx)
	if err != nil {
		log.Panic(err)
	}
	var hole *audit.ProofHoleAssumption
	if errors.As(report.Err(), &hole) {
		fmt.Println(hole)
		fmt.Println(audit.Chain(hole.Path))
	}
	// Output:
	// P.lean:1:25: error(ProofHoleAssumption): `top` rests on a `sorry` in `small`
	// top → small → sorryAx
}
