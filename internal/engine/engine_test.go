package engine_test

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"formal/internal/dev/leantest"
	"formal/internal/engine"
	"formal/internal/report"
	"formal/leanrpc"
)

func TestDeepAndSharedProofs(t *testing.T) {
	for name, source := range map[string]string{"chain": leantest.Chain(20_000, "sorry"), "shared": leantest.Shared(200, "sorry")} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := leantest.Package(t, map[string]string{"P.lean": source, "inventory.toml": leantest.Row("top", "P", "True")})
			var hole *report.ProofHoleAssumption
			if err := check(t, engine.Options{Root: root, NoCache: true}).Err(); !errors.As(err, &hole) || hole.Constant != "top" || !slices.Contains([]string{"link0", "base"}, hole.Cause) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestEvidenceIsCountedApart(t *testing.T) {
	t.Parallel()
	admitting := "assumptions = [\"given\", \"spare\"]\nrecord = \"A: Given\"\n"
	root := leantest.Package(t, map[string]string{
		"P.lean":        "axiom given : 1 < 2\naxiom spare : True\ntheorem uses : 1 < 2 := given\ntheorem plain : 1 = 1 := rfl\ntheorem gap : 1 = 2 := sorry\n",
		"docs/adr/A.md": "# Given\n\n`given`, `spare` and `Classical.choice`\n",
		"inventory.toml": "[allowlist.\"Classical.choice\"]\nrecord = \"A: Given\"\n" + leantest.Row("given", "P", "1 < 2") + admitting +
			leantest.Row("uses", "P", "1 < 2") + admitting + leantest.Row("plain", "P", "1 = 1") + leantest.Row("gap", "P", "1 = 2"),
	})
	result := check(t, engine.Options{Root: root})
	want := []report.Evidence{report.Assumed, report.ProvedConditional, report.Proved, report.NotProved}
	for i, c := range result.Constants {
		if c.Evidence != want[i] || result.Evidence[want[i]] != 1 {
			t.Errorf("%s is %s, one of %d; want %s", c.Name, c.Evidence, result.Evidence[c.Evidence], want[i])
		}
	}
	if got := result.Constants[1].Conditions; !slices.Equal(got, []string{"given"}) {
		t.Errorf("uses is conditional on %v", got)
	}
	notes := fmt.Sprint(result.Notes)
	if len(result.Notes) != 3 || !strings.Contains(notes, "row of `uses` admits `spare`") || !strings.Contains(notes, "allowlist admits `Classical.choice`") {
		t.Errorf("notes: %s", notes)
	}
}

// withHelperAs has a shell script run in the helper's place, for as long as active says so. It gets the helper's command as its arguments.
func withHelperAs(script string, active *atomic.Bool) func(*exec.Cmd, engine.Job) (*exec.Cmd, error) {
	return func(cmd *exec.Cmd, job engine.Job) (*exec.Cmd, error) {
		if job != engine.JobAudit || !active.Load() {
			return cmd, nil
		}
		wrapped := exec.Command("sh", append([]string{"-c", script, "sh"}, cmd.Args...)...)
		wrapped.Env = cmd.Env
		return wrapped, nil
	}
}

func TestAnAxiomThatOnlyTheHelperReportsFailsTheRow(t *testing.T) {
	t.Parallel()
	root := leantest.Package(t, map[string]string{
		"P.lean":         "axiom planted : False\ntheorem t : True = True := propext Iff.rfl\n",
		"inventory.toml": leantest.Row("t", "P", "True = True"),
	})
	var active atomic.Bool
	options := engine.Options{Root: root, NoCache: true, Confine: withHelperAs(`"$@" | sed -u s/propext/planted/`, &active)}
	if err := check(t, options).Err(); err != nil {
		t.Fatal(err)
	}
	active.Store(true)
	if row := check(t, options).Constants[0]; row.Verdict != report.CodeAssumptionOutsideAllowlist || !slices.Equal(row.Assumptions, []string{"planted", "propext"}) {
		t.Errorf("%s is %s, and rests on %v", row.Name, row.Verdict, row.Assumptions)
	}
}

// Each fault lasts for one request; the next must be right.
func TestAFailingHelperIsATypedErrorAndIsReplaced(t *testing.T) {
	t.Parallel()
	root := leantest.Package(t, map[string]string{"P.lean": "theorem t : 1 = 1 := rfl\n", "inventory.toml": leantest.Row("t", "P", "1 = 1")})
	frame := func(body string) string {
		return fmt.Sprintf("printf 'Content-Length: %d\\r\\n\\r\\n%s'; sleep 60", len(body), body)
	}
	for _, fault := range []struct{ name, script, code string }{
		{"exits", "exit 0", leanrpc.HelperCrashed},
		{"exits on the first request", "read header", leanrpc.HelperCrashed},
		{"prints garbage", "echo garbage; sleep 60", leanrpc.HelperCrashed},
		{"claims a huge message", "printf 'Content-Length: 99999999999\\r\\n\\r\\n'; sleep 60", leanrpc.HelperCrashed},
		{"sends broken JSON", frame(`{"id":`), leanrpc.HelperCrashed},
		{"sends what nobody asked for", frame(`{"jsonrpc":"2.0","method":"answer","params":{"index":0,"item":{}}}`), leanrpc.HelperCrashed},
		{"hangs", "sleep 60", leanrpc.HelperHung},
		{"grows", "x=xxxxxxxx; for i in $(seq 26); do x=$x$x; done; sleep 60; exit", leanrpc.HelperOutOfMemory},
	} {
		t.Run(fault.name, func(t *testing.T) {
			var faulty atomic.Bool
			faulty.Store(true)
			options := engine.Options{Root: root, NoCache: true, Memory: 400 << 20, Confine: withHelperAs(fault.script, &faulty)}
			if fault.code == leanrpc.HelperHung {
				options.Timeout = 5 * time.Second
			}
			e := open(t, options)
			var failure *leanrpc.Failure
			if result, err := e.Check(t.Context()); !errors.As(err, &failure) || failure.Code != fault.code || result.Constants[0].Verdict != report.Unfinished {
				t.Fatalf("got %v, %v; want %s", result, err, fault.code)
			}
			faulty.Store(false)
			if row := must(e.Check(t.Context())).Constants[0]; row.Verdict != report.OK {
				t.Errorf("afterwards %s is %s", row.Name, row.Verdict)
			}
		})
	}
}
