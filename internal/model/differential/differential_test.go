package differential

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"formal/internal/model/differential/casegen"
	"formal/internal/report"
	"formal/internal/report/outcome"
)

// smallestRare is the least case on which the flaws show, in both orders of its keys.
var smallestRare = []Line{`{"name":"b","n":13}`, `{"n":13,"name":"b"}`}

func waitsForATimeout(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for seconds")
	}
}

func TestSpellingIsNoDisagreement(t *testing.T) {
	r := newBench(t, "respelt").run("")
	want := map[casegen.Class]int{casegen.WellFormed: 1800, casegen.Boundary: 600, casegen.Malformed: 600}
	if r.Evidence != report.NotRefuted || r.Cases != 3000 || !reflect.DeepEqual(r.Classes, want) {
		t.Errorf("result = %+v", r)
	}
	if !strings.Contains(r.Summary(), "every decision was the same") {
		t.Errorf("no warning in %q", r.Summary())
	}
}

func TestEveryDigitCountsUnlessIgnored(t *testing.T) {
	b := newBench(t, "off by one")
	if c := b.run("ReferenceModelDrift").Counterexample; !slices.Equal(c.Fields, []string{"/big"}) || len(c.Lines[0]) != 1 {
		t.Errorf("counterexample = %+v", c)
	}
	b.suite.Ignore = []string{"/big"}
	b.run("")
}

func TestIgnoredFieldsMakeNoDecisionDistinct(t *testing.T) {
	b := newBench(t, "wrong")
	b.suite.Deciders[0].Command = b.suite.Deciders[1].Command
	for ignore, same := range map[string]bool{"/big": false, "/ok": true} {
		b.suite.Ignore = []string{ignore}
		if summary := b.run("").Summary(); strings.Contains(summary, "every decision was the same") != same {
			t.Errorf("ignoring %s: %s", ignore, summary)
		}
	}
}

func TestDriftIsShrunkAndReproduced(t *testing.T) {
	r := newBench(t, "wrong").run("ReferenceModelDrift")
	c := r.Counterexample
	if r.Evidence != outcome.Refuted || !c.Minimal || !slices.Contains(smallestRare, c.Lines[0]) || r.Cases != c.Number {
		t.Fatalf("after %d cases, counterexample = %+v", r.Cases, c)
	}
	for _, text := range []string{string(c.Lines[0]), `sound:  {"ok":true`, `flawed: {"ok":false`, "of seed 1"} {
		if !strings.Contains(r.Findings[0].Detail, text) {
			t.Errorf("%q lacks %q", r.Findings[0].Detail, text)
		}
	}
	if again := newBench(t, "wrong").run("ReferenceModelDrift"); !reflect.DeepEqual(again.Counterexample, c) {
		t.Errorf("the same seed gave %+v", again.Counterexample)
	}
}

func TestAFaultIsBlamedOnItsOwnCase(t *testing.T) {
	wanted := newBench(t, "wrong").run("ReferenceModelDrift").Counterexample
	for flaw, want := range map[string]string{
		"crashes":  "crashed: exit status 3",
		"babbles":  `printed garbage: a line that is not one JSON value in UTF-8 with distinct keys: "oops"`,
		"stutters": "printed garbage: more lines than it was sent",
		"logs":     "printed garbage: more lines than it was sent",
		"hangs":    "hung: no answer within 2s",
		"skips":    "hung: no answer within 2s",
	} {
		t.Run(flaw, func(t *testing.T) {
			t.Parallel()
			b := newBench(t, flaw)
			hangs := strings.HasPrefix(want, "hung")
			if hangs {
				waitsForATimeout(t)
				b.suite.Timeout = 2 * time.Second
			}
			r := b.run("DeciderFailed")
			f, c := r.Findings[0], r.Counterexample
			if f.Cause != "flawed" || f.Location.Line != 3 || !strings.Contains(f.Message, want) {
				t.Errorf("finding = %+v", f)
			}
			if c.Number != wanted.Number || !c.Alone || !hangs && !slices.Contains(smallestRare, c.Lines[0]) {
				t.Errorf("counterexample = %+v, want case %d", c, wanted.Number)
			}
			if flaw == "crashes" && !strings.Contains(f.Detail, "out of luck") {
				t.Errorf("no standard error in %q", f.Detail)
			}
		})
	}
}

func TestFailuresThatNeedEarlierCases(t *testing.T) {
	for flaw, code := range map[string]string{"wears out": "DeciderFailed", "tires": "ReferenceModelDrift"} {
		b := newBench(t, flaw)
		if c := b.run(code).Counterexample; c.Number != 299 || c.Alone || c.Minimal {
			t.Errorf("%s: counterexample = %+v", flaw, c)
		}
	}
}

func TestIsolationStartsAfreshForEachCase(t *testing.T) {
	b := newBench(t, "overflows")
	b.suite.Cases, b.options.Isolate = 20, true
	b.run("")
	b.options.Isolate = false
	b.run("ReferenceModelDrift")
}

func TestAFailureWithoutACase(t *testing.T) {
	if r := newBench(t, "ends badly").run("DeciderFailed"); r.Counterexample != nil || !strings.Contains(r.Findings[0].Detail, "no case at all") {
		t.Errorf("result = %+v", r)
	}
}

func TestACrashMetWhileShrinkingIsReportedToo(t *testing.T) {
	b := newBench(t, "wrong, then crashes")
	b.run("ReferenceModelDrift DeciderFailed")
	if saved := b.corpus(); len(saved) != 2 || saved[1].Lines[0] != "{}" {
		t.Errorf("corpus = %+v", saved)
	}
}

func TestSequencesAreShortened(t *testing.T) {
	b := newBench(t, "overflows")
	b.suite.Steps = 20
	c, sum := b.run("ProtocolConformanceDrift").Counterexample, 0
	for _, line := range c.Lines {
		var n int
		if _, err := fmt.Sscanf(string(line), `{"n":%d}`, &n); err != nil || n == 0 {
			t.Errorf("step %s could be simpler, or left out", line)
		}
		sum += n
	}
	if sum != 41 || !c.Minimal || len(c.Lines) >= len(c.Original) {
		t.Errorf("counterexample = %+v, want steps that only just pass 40", c)
	}
}

func TestRunningOutOfBudgetIsNoPass(t *testing.T) {
	b := newBench(t, "slow")
	b.suite.Budget = 300 * time.Millisecond
	if r := b.run(""); r.Evidence != report.Unknown || !strings.Contains(r.Unfinished, "budget of 300ms") {
		t.Errorf("result = %+v", r)
	}
	b.suite.Cases = 0
	if r := b.run(""); r.Evidence != report.NotRefuted || r.Cases == 0 {
		t.Errorf("with no number of cases, result = %+v", r)
	}
}

func TestTheBudgetCutsAHangShort(t *testing.T) {
	waitsForATimeout(t)
	t.Parallel()
	b := newBench(t, "mute")
	b.suite.Cases, b.suite.Budget, b.suite.Timeout = 0, time.Second, time.Minute
	if r := b.run(""); r.Evidence != report.Unknown || !strings.Contains(r.Unfinished, "no answer from `flawed`\n") {
		t.Errorf("result = %+v", r)
	}
}

func TestASlowDecidersLastBatchFitsTheBudget(t *testing.T) {
	waitsForATimeout(t)
	t.Parallel()
	b := newBench(t, "crawls")
	b.suite.Cases, b.suite.Budget = 0, 3500*time.Millisecond
	if r := b.run(""); r.Evidence != report.NotRefuted {
		t.Errorf("result = %+v", r)
	}
}

func TestDecidersThatCannotRun(t *testing.T) {
	b := newBench(t, "none")
	b.suite.Deciders[1].Command = []string{"./absent --flag"}
	if _, err := b.try(); err == nil || !strings.Contains(err.Error(), "formal.toml:3: decider `flawed`") {
		t.Errorf("a missing program: %v", err)
	}
	b.suite.Deciders[0].Build, b.suite.Deciders[0].BuildEnv = []string{"sh", "-c", "echo $WHY; exit 1"}, []string{"WHY=no compiler"}
	if _, err := b.try(); err == nil || !strings.Contains(err.Error(), "\nno compiler") {
		t.Errorf("a failing build: %v", err)
	}
}

func TestNoSingleRemovalIsLeft(t *testing.T) {
	for _, needle := range []string{`"k":[7`, "\xff", `\u00e9`, `[[]]`} {
		fails := func(line string) bool { return strings.Contains(line, needle) && strings.HasPrefix(line, "{") }
		lines, finished := minimize([]string{"{\"a\":\"x\\u00e9\xffy\",\"k\":[71,[[]]]}"}, nil, func(lines []string) (bool, bool) { return fails(lines[0]), false })
		if !finished || lines[0] != "{"+needle {
			t.Errorf("shrunk to %q, want %q", lines, "{"+needle)
		}
	}
}
