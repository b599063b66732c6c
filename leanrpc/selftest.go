package leanrpc

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	leanhelper "formal/lean-helper"
)

// plantedRows are texts about lean-helper/Planted.lean. Each must read as its meaning does, which needs no notation or instance.
// The first is true there, and each of the others is what the module tries to make of a false one.
var plantedRows = []struct {
	text, meaning string
	needsNotation bool
}{
	{"∀ n : Nat, Small n → n = n", "∀ n : Nat, Small n → @Eq Nat n n", false},
	{"False", "_root_.False", false},
	{"∀ n : Nat, n ≤ n", "∀ n : Nat, @LE.le Nat instLENat n n", false},
	{"∀ n : Nat, ⟦n⟧ ∧ n < n", "∀ n : Nat, And (Small n) (@LT.lt Nat instLTNat n n)", true},
}

// selfTest shows that a helper reads the planted rows rightly, and finds the planted axiom.
func selfTest(ctx context.Context, toolchain *lake.Toolchain, exe Executable) error {
	dir, err := os.MkdirTemp("", "formal-self-test-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, "Planted.lean"), leanhelper.Planted, 0o644); err != nil {
		return err
	}
	if err := runTool(ctx, toolchain, dir, "lean", "Planted.lean", "-o", "Planted.olean"); err != nil {
		return err
	}
	const timeout = 5 * time.Minute
	h, err := start(ctx, exe.command(toolchain, dir, "", "reader"), toolchain.Commit, Limits{Silence: timeout, Reading: timeout})
	if err == nil {
		defer h.Close()
		err = readPlanted(ctx, &Reader{h}, toolchain.LibDir(), filepath.Join(dir, "Planted.olean"))
	}
	if err != nil {
		return fmt.Errorf("it fails its self-test: %w", err)
	}
	return nil
}

func readPlanted(ctx context.Context, reader *Reader, library, olean string) error {
	module := leanname.Of("Planted")
	if err := reader.Import(ctx, library, []Name{module}, []Imported{{Name: module, Path: olean, Own: true}}, false, false); err != nil {
		return err
	}
	for _, row := range plantedRows {
		if row.needsNotation {
			if err := reader.LoadNotation(ctx); err != nil {
				return err
			}
		}
		var answers [3]Answer
		question := func(text string) Question {
			return Question{Ref: Ref{Name: leanname.Of("planted"), Module: module}, Print: true, Axioms: true, Text: text}
		}
		if err := reader.Read(ctx, []Question{question(row.text), question(row.meaning), question("True")}, func(i int, a Answer) { answers[i] = a }); err != nil {
			return err
		}
		switch read := answers[0]; {
		case read.Term == nil || !reflect.DeepEqual(read.Term, answers[1].Term) || reflect.DeepEqual(read.Term, answers[2].Term):
			return fmt.Errorf("it does not read `%s` as `%s`\n%s", row.text, row.meaning, read.Unread)
		case read.Printed != "Small 0" && read.Printed != "⟦0⟧":
			return fmt.Errorf("it prints `Small 0` as `%s`", read.Printed)
		case !slices.Equal(read.Axioms, []Name{leanname.Of("given")}):
			return fmt.Errorf("it finds the axioms %v in place of `given`", read.Axioms)
		}
	}
	return nil
}
