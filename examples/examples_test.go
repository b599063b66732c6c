// Package examples_test holds each example to its inventory and its code, and
// plants bugs in them that the tools must find.
package examples_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"formal/audit"
	"formal/internal/dev/leantest"
	"formal/internal/model/config"
	"formal/internal/model/differential"
	"formal/internal/model/explore"
	"formal/internal/report"
	"formal/internal/report/outcome"
	"formal/internal/sys/atomicfile"

	"go.uber.org/zap"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func workspace(dir string) outcome.Workspace {
	return outcome.Workspace{Root: must(filepath.Abs(dir)), Progress: func(string, int, int) {}, Log: zap.NewNop()}
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := atomicfile.Write(path, data); err != nil {
		t.Fatal(err)
	}
}

// planted returns a file's content with one passage replaced.
func planted(t *testing.T, path, sound, flawed string) []byte {
	t.Helper()
	source := string(must(os.ReadFile(path)))
	if strings.Count(source, sound) != 1 {
		t.Fatalf("%s does not hold %q exactly once", path, sound)
	}
	return []byte(strings.Replace(source, sound, flawed, 1))
}

// suiteWithBug returns an example's suite, with Lean against the Go code in which one passage is replaced.
func suiteWithBug(t *testing.T, example, file, sound, flawed string) config.Differential {
	dir, path := t.TempDir(), must(filepath.Abs(filepath.Join(example, file)))
	source, overlay, program := filepath.Join(dir, "flawed.go"), filepath.Join(dir, "overlay.json"), filepath.Join(dir, "flawed.exe")
	write(t, source, planted(t, path, sound, flawed))
	write(t, overlay, must(json.Marshal(map[string]map[string]string{"Replace": {path: source}})))
	suite := must(config.Load(example)).Differential[0]
	suite.Deciders = []config.Decider{suite.Deciders[0], {
		Table: config.Table{Name: "flawed"}, Command: []string{program},
		Build: []string{"go", "build", "-buildvcs=false", "-overlay", overlay, "-o", program, "./decider"},
	}}
	return suite
}

func compare(t *testing.T, example string, suite config.Differential, seed uint64) *differential.Result {
	suite.Corpus = filepath.Join(t.TempDir(), "corpus.json")
	return must(differential.Run(t.Context(), workspace(example), suite, differential.Options{Seed: seed}))
}

func TestExamplesHold(t *testing.T) {
	leantest.NeedsLean(t)
	t.Parallel()
	for example, rows := range map[string]int{"policy": 6, "lease": 5} {
		engine := must(audit.Open(t.Context(), audit.Options{Root: example, Locked: true}))
		result := must(engine.Check(t.Context()))
		engine.Close()
		if result.Err() != nil || !result.Sealed || result.Evidence[report.Proved] != rows {
			t.Errorf("%s: %v, sealed = %t, evidence = %v", example, result.Err(), result.Sealed, result.Evidence)
		}
		suite := must(config.Load(example)).Differential[0]
		suite.Cases = 10_000
		if r := compare(t, example, suite, 1); r.Evidence != report.NotRefuted || r.Cases != suite.Cases || r.DistinctDecisions < 100 {
			t.Errorf("%s: %+v", example, r)
		}
	}
}

func TestAWildcardZoneThatRejectsAMember(t *testing.T) {
	leantest.NeedsLean(t)
	t.Parallel()
	suite := suiteWithBug(t, "policy", "engine/zone.go", "return s.covers(zone[:])",
		"return s.covers(nil) || slices.ContainsFunc(s, func(p Pattern) bool { return slices.Equal(p, zone[:]) })")
	// The least case of each of the two operations that ask about a zone.
	least := []string{`{"op":"allows","set":[[0]],"zone":[0,0]}`, `{"floor":[[0]],"op":"place","requested":[[]],"zone":[0,0]}`, `{"floor":[[]],"op":"place","requested":[[0]],"zone":[0,0]}`}
	for seed := range uint64(3) {
		r := compare(t, "policy", suite, seed)
		if len(r.Findings) != 1 || r.Findings[0].Code != report.CodeReferenceModelDrift {
			t.Fatalf("seed %d: %+v", seed, r)
		}
		var c any
		if err := json.Unmarshal([]byte(r.Counterexample.Lines[0]), &c); err != nil || !slices.Contains(least, string(must(json.Marshal(c)))) {
			t.Errorf("seed %d: shrunk to %s", seed, r.Counterexample.Lines[0])
		}
		if got := r.Counterexample.Decisions; got["lean"] != `{"allowed":true}` || got["flawed"] != `{"allowed":false}` {
			t.Errorf("seed %d: decisions = %v", seed, got)
		}
	}
}

// shortestStaleWrite is two grants, the lapse between them, a fence and a late write.
const shortestStaleWrite = 6

func TestAStoreThatSkipsTheFenceCheck(t *testing.T) {
	leantest.NeedsLean(t)
	t.Parallel()
	suite := suiteWithBug(t, "lease", "store/store.go", "if m.Token < g.Fence {", "if false {")
	for seed := range uint64(3) {
		r := compare(t, "lease", suite, seed)
		if len(r.Findings) != 1 || r.Findings[0].Code != report.CodeProtocolConformanceDrift {
			t.Fatalf("seed %d: %+v", seed, r)
		}
		if c := r.Counterexample; len(c.Lines) != shortestStaleWrite || !c.Minimal || !strings.Contains(c.Fields[0], "/writes/") {
			t.Errorf("seed %d: counterexample = %+v", seed, c)
		}
	}
}

func TestAModelThatSkipsTheFenceCheck(t *testing.T) {
	leantest.NeedsLean(t)
	t.Parallel()
	root := t.TempDir()
	for _, file := range []string{"lakefile.toml", "lean-toolchain", "Lease/Bounded.lean"} {
		write(t, filepath.Join(root, file), must(os.ReadFile(filepath.Join("lease", file))))
	}
	write(t, filepath.Join(root, "Lease", "Model.lean"), planted(t, "lease/Lease/Model.lean", "if token < g.fence then g else ", ""))
	r := must(explore.Run(t.Context(), workspace(root), must(config.Load("lease")).Explore[1]))
	if len(r.Findings) != 1 || r.Findings[0].Code != report.CodeProtocolInvariantViolated || r.Findings[0].Cause != "Lease.LogOrdered" {
		t.Fatalf("result = %+v", r)
	}
	if len(r.Trace) != shortestStaleWrite || !strings.Contains(r.State, "log := { fence := 2, writes := [1, 2] }") {
		t.Errorf("trace = %q, state = %s", r.Trace, r.State)
	}
}

func TestThePointerPathIsExhausted(t *testing.T) {
	leantest.NeedsLean(t)
	t.Parallel()
	r := must(explore.Run(t.Context(), workspace("lease"), must(config.Load("lease")).Explore[0]))
	if r.Evidence != report.NotRefuted || !r.Exhausted || r.States != 400_512 {
		t.Errorf("result = %+v", r)
	}
}
