package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"formal/internal/dev/leantest"
	"formal/internal/sys/atomicfile"
)

// gatedRepository makes the working folder a repository whose packages are
// "good", and "bad" with a hole in a proof and two deciders that disagree.
func gatedRepository(t *testing.T) {
	leantest.NeedsLean(t)
	pin, err := os.ReadFile("../../examples/lease/lean-toolchain")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	files := map[string]string{".git/HEAD": "", "testdata/formal.toml": "skipped", "good/.lake/formal.toml": "skipped"}
	for name, flaw := range map[string][2]string{"good": {"rfl", "1.0"}, "bad": {"sorry", "2"}} {
		files[name+"/lean-toolchain"] = string(pin)
		files[name+"/lakefile.toml"] = "name = 'p'\n[[lean_lib]]\nname = 'P'\n"
		files[name+"/P.lean"] = "theorem same : 1 = 1 := " + flaw[0]
		files[name+"/inventory.toml"] = "[constant.same]\nmodule = 'P'\nstatement = '1 = 1'\nnegative = 'all else'\n"
		files[name+"/schema.json"] = `{"type": "integer"}`
		files[name+"/formal.toml"] = `[differential.one]
schema = "schema.json"
cases = 50
decider.a.command = ["sh", "-c", "while read -r line; do echo 1; done"]
decider.b.command = ["sh", "-c", "while read -r line; do echo ` + flaw[1] + `; done"]`
	}
	for name, text := range files {
		if err := atomicfile.Write(name, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
}

func expectGate(t *testing.T, line string, status int, wanted ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	got := run(t.Context(), append(strings.Fields(line), "-q"), &stdout, &stderr)
	printed := strings.Join(strings.Fields(stdout.String()+stderr.String()), " ")
	for _, text := range wanted {
		if got != status || !strings.Contains(printed, text) {
			t.Fatalf("formal %s: status %d, want %d and %q in:\n%s%s", line, got, status, text, &stdout, &stderr)
		}
	}
	return stdout.String()
}

func TestGateRunsEveryStepOfEveryPackage(t *testing.T) {
	gatedRepository(t)
	expectGate(t, "gate --plan", exitClean, "bad: check judge every row", "good: differential one compare a, b on 50 cases")
	if _, err := os.Stat(filepath.Join("bad", ".lake")); err == nil {
		t.Error("--plan built something")
	}
	expectGate(t, "gate --seed 5", exitFindings,
		"bad/P.lean:1:", "error(ProofHoleAssumption): `same`", "bad/formal.toml:1:0: error(ReferenceModelDrift)",
		"passed good: check 1 PROVED", "passed good: differential one NOT-REFUTED", "seed 5", "failed: 2 of 4 steps passed")
	expectGate(t, "gate --root good", exitClean, "ok: 2 of 2 steps passed")
	expectGate(t, "gate --root good --locked --format json", exitFindings, "InventorySealBroken", `"passed": false`)

	expectGate(t, "seal", exitFindings, "In bad:", "Nothing was sealed", "In good: Wrote inventory.lock")
	leantest.Write(t, "bad", map[string]string{"formal-baseline.toml": "version = 2"})
	expectGate(t, "gate --locked --format markdown", exitFindings, "bad: scan: failed", "run `formal --root bad seal`")
	for _, format := range []string{"sarif", "github", "html"} {
		expectGate(t, "gate --root bad --format "+format, exitFindings, "ProofHoleAssumption")
	}

	if err := os.Remove(filepath.Join("good", "inventory.toml")); err != nil {
		t.Fatal(err)
	}
	expectGate(t, "gate", exitCouldNotAudit, "unfinished good: check UNKNOWN", "passed good: differential one")
}

func TestDifferentialCommand(t *testing.T) {
	gatedRepository(t)
	var report struct {
		Steps []struct{ Result struct{ Seed, Cases uint64 } }
	}
	printed := expectGate(t, "differential --root good --cases 7 --seed 18446744073709551615 --format json", exitClean, `"evidence": "NOT-REFUTED"`)
	if err := json.Unmarshal([]byte(printed), &report); err != nil || report.Steps[0].Result.Cases != 7 || report.Steps[0].Result.Seed != 1<<64-1 {
		t.Errorf("%v: %s", err, printed)
	}
	expectGate(t, "differential --root bad --format json", exitFindings, `"code": "ReferenceModelDrift"`)
	expectGate(t, "differential --root good onw", exitCouldNotAudit, "did you mean `one`?")
	expectGate(t, "explore --root good", exitCouldNotAudit, "has no [explore.NAME] table")
}
