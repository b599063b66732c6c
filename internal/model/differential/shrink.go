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

// shrink replaces the suspect's lines with simpler ones that fail alike, until
// none does or the budget is spent.
func (r *run) shrink(ctx context.Context, s *suspect) {
	p := r.panelFor(s.verdict)
	defer p.close()
	ask := p.ask
	if s.verdict.fault != nil || r.Isolate {
		// A stray line shows only at the end of the output.
		ask = p.askLast
	}
	lines, finished := minimize(s.Lines, r.standIns(s.Lines), func(lines []string) (fails, stop bool) {
		c := casegen.Case{Class: s.Class, Lines: lines}
		v, err := ask(ctx, []casegen.Case{c})
		if err != nil {
			return false, true
		}
		if v.fault != nil && !v.like(s.verdict) && s.met == nil {
			s.met = &suspect{Case: c, number: s.number, verdict: v, alone: true, original: s.original}
		}
		return v.like(s.verdict), time.Now().After(r.deadline)
	})
	// Deciders that keep state between cases can lead the search astray.
	if v, err := r.panelFor(s.verdict).askLast(ctx, []casegen.Case{{Lines: lines}}); err == nil && v.like(s.verdict) {
		s.Lines, s.verdict, s.minimal = lines, v, finished
	}
}

// standIns returns distinct well-formed steps, the sequence's own first.
func (r *run) standIns(own []string) (steps []string) {
	const most = 64
	add := func(lines []string) {
		for _, line := range lines {
			if len(steps) < most && !slices.Contains(steps, line) {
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
func minimize(lines, standIns []string, try func([]string) (fails, stop bool)) (_ []string, finished bool) {
	tried := map[[sha256.Size]byte]bool{}
	for improved := true; improved; {
		improved = false
		for candidate := range candidates(lines, standIns) {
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
