package differential

import (
	"context"
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	"formal/internal/model/differential/casegen"
)

// sampledSequences is how many sequences supply the steps that may stand in for others.
const sampledSequences = 20

// shrink replaces the failing case's lines with simpler ones that fail alike, until
// none does or the budget is spent.
func (r *run) shrink(ctx context.Context, s *failingCase) {
	g := r.groupFor(s.comparison)
	defer g.close()
	ask := g.ask
	if s.comparison.fault != nil || r.Isolate {
		// A stray line shows only at the end of the output.
		ask = g.askLast
	}
	lines, finished := minimize(s.Lines, r.substitutes(s.Lines), func(lines []string) (fails, stop bool) {
		c := casegen.Case{Class: s.Class, Lines: lines}
		v, err := ask(ctx, []casegen.Case{c})
		if err != nil {
			return false, true
		}
		if v.fault != nil && !v.sameFailure(s.comparison) && s.otherFailure == nil {
			s.otherFailure = &failingCase{Case: c, number: s.number, comparison: v, alone: true, original: s.original}
		}
		return v.sameFailure(s.comparison), time.Now().After(r.deadline)
	})
	// Deciders that keep state between cases can mislead the search.
	if v, err := r.groupFor(s.comparison).askLast(ctx, []casegen.Case{{Lines: lines}}); err == nil && v.sameFailure(s.comparison) {
		s.Lines, s.comparison, s.minimal = lines, v, finished
	}
}

// substitutes returns distinct well-formed steps, the sequence's own first.
func (r *run) substitutes(own []string) (steps []string) {
	const maxSubstitutes = 64
	add := func(lines []string) {
		for _, line := range lines {
			if len(steps) < maxSubstitutes && !slices.Contains(steps, line) {
				steps = append(steps, line)
			}
		}
	}
	for number := 0; r.result.Stateful && number < sampledSequences; number++ {
		if c, err := r.generator.Case(r.Seed, number); err == nil && c.Class == casegen.WellFormed {
			add(own)
			add(c.Lines)
		}
	}
	return steps
}

// minimize takes the first simpler candidate that fails, again and again. Every
// candidate is shorter or sorts lower, so it ends. The result is finished if
// no candidate of it fails.
func minimize(lines, substitutes []string, try func([]string) (fails, stop bool)) (_ []string, finished bool) {
	tried := map[[sha256.Size]byte]bool{}
	for improved := true; improved; {
		improved = false
		for candidate := range candidates(lines, substitutes) {
			key := sha256.Sum256([]byte(strings.Join(candidate, "\n")))
			// A blank line is not a case: many programs skip it without an answer.
			if tried[key] || slices.ContainsFunc(candidate, isBlank) {
				continue
			}
			tried[key] = true
			fails, stop := try(candidate)
			if fails {
				lines, improved = candidate, true
			}
			if stop {
				return lines, false
			}
			if fails {
				break
			}
		}
	}
	return lines, true
}

func isBlank(line string) bool { return strings.Trim(line, " \t\r") == "" }
