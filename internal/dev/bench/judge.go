package main

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"formal/leanrpc"
)

const (
	challengeText = `import Std.Data.HashMap
def tally (xs : List Nat) : Std.HashMap Nat Unit := xs.foldr (fun x m => m.insert x ()) ∅
%s
theorem tally_mem (xs : List Nat) (a : Nat) : a ∈ tally xs ↔ a ∈ xs := %s
`
	solutionProof = "by\n  induction xs with\n  | nil => simp [tally]\n  | cons x xs ih => simp only [tally, List.foldr] at *; grind"
)

// judge measures a batch of right candidates, each with a lemma of its own, and then one of them alone.
// Comparator takes one solution at a time, so each core gets its own copy of the package.
func (b *bench) judge(ctx context.Context) error {
	w, cores := work{dir: filepath.Join(b.scratch, "judge")}, runtime.NumCPU()
	files := map[string]string{}
	for core := range cores {
		for name, text := range map[string]string{
			"lean-toolchain":     "leanprover/lean4:v" + leanrpc.TestedRelease + "\n",
			"lakefile.toml":      "name = \"c\"\n[[lean_lib]]\nname = \"Challenge\"\n[[lean_lib]]\nname = \"Solution\"\n",
			"Challenge.lean":     fmt.Sprintf(challengeText, "", "sorry"),
			".lake/compare.json": `{"challenge_module": "Challenge", "solution_module": "Solution", "theorem_names": ["tally_mem"], "permitted_axioms": ["propext", "Quot.sound", "Classical.choice"], "enable_nanoda": false}`,
		} {
			files[fmt.Sprint(core, "/", name)] = text
		}
	}
	for i := range b.candidates {
		lemma := fmt.Sprintf("theorem step (n : Nat) : n + %d > n := by omega", i+1)
		files[fmt.Sprintf("all/%d/%d.lean", i%cores, i)] = fmt.Sprintf(challengeText, lemma, solutionProof)
	}
	if err := w.write(files); err != nil {
		return err
	}
	first := filepath.Join(w.dir, "0")
	ours := func(candidates string) contender {
		c := b.ours(first, "judge --config .lake/compare.json "+candidates)
		c.mayFind = false
		return c
	}
	// inTurn runs a command on each candidate, as Solution.lean.
	inTurn := func(name, command string) contender {
		loop := `for f in ../all/$0/*; do cp $f Solution.lean && ` + command + ` || exit 255; done`
		return contender{name: name, dir: w.dir, command: fmt.Sprintf("seq 0 %d | xargs -n 1 -P 0 sh -c %s", cores-1, quote("cd $0; "+loop))}
	}
	batch, alone := []contender{ours("../all"), inTurn("lean, to compile only", "lean -o .lake/Solution.olean Solution.lean")}, []contender{ours("../all/0/0.lean")}
	for _, peer := range b.peer("compare", first, "") {
		batch = append(batch, inTurn(peer.name, peer.command))
		peer.command = strings.Join([]string{"cp ../all/0/0.lean Solution.lean", "rm -f .lake/build/lib/lean/Solution.*", peer.command}, " && ")
		alone = append(alone, peer)
	}
	if err := b.race(ctx, "judge one candidate", alone...); err != nil {
		return err
	}
	return b.race(ctx, fmt.Sprintf("judge %d candidates", b.candidates), batch...)
}
