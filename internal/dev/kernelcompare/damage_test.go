package kernelcompare

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"formal/internal/lean/kernel"
	"formal/internal/lean/term"
)

var (
	batches   = flag.Int("batches", 1, "how many seeds to damage declarations with")
	batchSize = flag.Int("batch-size", 2000, "how many declarations to damage with each seed")
)

// The verdicts.
const (
	accepted  = "accepted"
	rejected  = "rejected"
	undecided = "undecided"
	// Lean refuses a recursor that is not the one it derives, though it finds it well typed and equal to that.
	equivalent = "equivalent"
	// Lean rejects the declaration, but accepts it in each case of its universe parameters being 0 or a successor.
	acceptedByCases = "accepted by cases"
)

// A trial is one damaged declaration, or one family of them, before both kernels.
type trial struct {
	first, end           term.Const
	kind, origin, damage string
	lean, ours           outcome
}

type outcome struct{ verdict, reason string }

// A disagreement is a class of trials on which the kernels differ for a known reason.
type disagreement struct {
	explanation string
	lean, ours  string
	applies     func(trial) bool
}

func byRule(part string) func(trial) bool {
	return func(c trial) bool { return strings.Contains(c.ours.reason, part) }
}

// unequalLevels matches what Lean says when it misses that a level is equal to another, or below it.
var unequalLevels = regexp.MustCompile(`match|must live in the same universe|is too big`)

func always(trial) bool { return true }

const nonUniform = "a type occurs at other parameters where Lean 4.33.0 does not look (lean4#14582)"

var disagreements = []disagreement{
	{"levels are compared completely", acceptedByCases, accepted, func(c trial) bool { return unequalLevels.MatchString(c.lean.reason) }},
	{"Lean reaches a limit on an ill-typed term", undecided, rejected, always},
	{nonUniform, accepted, rejected, byRule("only at its own parameters")},
	{nonUniform, equivalent, rejected, byRule("only at its own parameters")},
	{"a stored recursor is compared up to definitional equality, and not letter by letter", equivalent, accepted, always},
	{"a stored recursor must show its binders and calls without reduction; a replay in Lean refuses it too", equivalent, rejected, byRule("that follow")},
}

func TestDamagedDeclarations(t *testing.T) {
	w := newWorkspace(t)
	w.compile(t, "testdata/Samples.lean")
	counts := map[string]int{}
	for seed := range *batches {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			lines := w.lean(t, "--run", "testdata/Damage.lean", strconv.Itoa(seed), strconv.Itoa(*batchSize), w.compiled("Cases"))
			l := w.load(t, "Cases")
			trials := readTrials(t, lines, l)
			forward, backward := l.newChecker(kernel.Limits{}), l.newChecker(kernel.Limits{})
			for i := range trials {
				trials[i].ours = judge(t, forward, trials[i])
				counts[classify(t, l, trials[i])]++
			}
			for _, c := range slices.Backward(trials) {
				if again := judge(t, backward, c); again != c.ours {
					t.Errorf("%s: the order of checks changes %v to %v", l.Name(c.first), c.ours, again)
				}
			}
		})
	}
	for _, class := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%7d %s", counts[class], class)
	}
	for _, class := range []string{"definition: both accepted", "definition: both rejected", "inductive: both accepted", "inductive: both rejected", "derived: both rejected"} {
		if counts[class] < *batches**batchSize/25 {
			t.Errorf("too few trials end in %q to compare the kernels on", class)
		}
	}
}

func readTrials(t *testing.T, lines string, l loaded) (trials []trial) {
	next := l.module.First
	for line := range strings.Lines(lines) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		count, err := strconv.Atoi(fields[0])
		if err != nil || len(fields) != 5 {
			t.Fatalf("Lean printed %q", line)
		}
		c := trial{first: next, end: next + term.Const(count), kind: fields[1], origin: fields[2], damage: fields[3]}
		c.lean.verdict, c.lean.reason, _ = strings.Cut(fields[4], ": ")
		trials, next = append(trials, c), c.end
	}
	if next != l.module.End() || len(trials) != *batchSize {
		t.Fatalf("%d trials do not cover the %d constants", len(trials), l.module.NumConstants())
	}
	return trials
}

// judge gives the first rejection among a trial's constants, if there is one.
func judge(t *testing.T, checker *kernel.Checker, c trial) outcome {
	result := outcome{verdict: accepted}
	for id := c.first; id < c.end; id++ {
		var rejection *kernel.Rejection
		if err := checker.Check(t.Context(), id); errors.As(err, &rejection) {
			return outcome{rejected, rejection.Reason()}
		} else if err != nil {
			result = outcome{undecided, err.Error()}
		}
	}
	return result
}

// classify names the class of a trial, and fails the test if it has none.
func classify(t *testing.T, l loaded, c trial) string {
	// Lean gives no flags for a family that it rejects, so those are guessed. They are checked last, and count for nothing.
	if c.kind == "inductive" && c.lean.verdict != accepted && strings.Contains(c.ours.reason, "rightly") {
		c.ours.verdict = accepted
	}
	if c.lean.verdict == c.ours.verdict || c.lean.verdict == acceptedByCases && c.ours.verdict == rejected {
		return c.kind + ": both " + c.ours.verdict
	}
	for _, d := range disagreements {
		if d.lean == c.lean.verdict && d.ours == c.ours.verdict && d.applies(c) {
			return fmt.Sprintf("%s: Lean %s, ours %s: %s", c.kind, d.lean, d.ours, d.explanation)
		}
	}
	t.Errorf("%s (%s, from %s by %s)\nLean: %v\nours: %v", l.Name(c.first), c.kind, c.origin, c.damage, c.lean, c.ours)
	return "unexplained"
}
