package differential

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"formal/internal/model/differential/casegen"
	"formal/internal/model/differential/decider"
	"formal/internal/report"
)

// A Counterexample is the case behind a result's first finding.
type Counterexample struct {
	// Number counts from 0 among the fresh cases, or among the corpus's.
	Number     int           `json:"number"`
	FromCorpus bool          `json:"from_corpus"`
	Class      casegen.Class `json:"class,omitempty"`
	Defect     string        `json:"defect,omitempty"`
	Lines      []Line        `json:"lines"`
	Original   []Line        `json:"original"`
	// Alone says that the case fails with no other before it; Minimal, that shrinking ran to its end.
	Alone   bool `json:"alone"`
	Minimal bool `json:"minimal"`
	// Fields holds JSON Pointers to where the Decisions differ.
	Fields    []string          `json:"fields,omitempty"`
	Decisions map[string]string `json:"decisions,omitempty"`
}

// report raises a failing case's findings, and saves its case.
func (r *run) report(ctx context.Context, s *failingCase) {
	v := s.comparison
	if v.fault != nil {
		r.result.Raise(v.failedDecider.Table, r.faultFinding(s))
	} else {
		s.Lines = s.Lines[:v.steps]
		r.result.Raise(r.suite.Table, r.driftFinding(s))
	}
	if s.number < 0 {
		return
	}
	example := r.counterexample(s)
	r.result.Counterexample = cmp.Or(r.result.Counterexample, example)
	entry := Entry{Class: s.Class, Lines: example.Lines}
	if !example.FromCorpus {
		entry.Origin = &Origin{Seed: r.Seed, Case: example.Number, Digest: digest(s.original)}
	}
	finding := &r.result.Findings[len(r.result.Findings)-1]
	if example.FromCorpus && digest(s.original) == digest(s.Lines) {
		finding.Hint += "; the case stays in " + r.suite.Corpus
	} else if err := r.save(ctx, entry); err == nil {
		finding.Hint += "; the case is in " + r.suite.Corpus + ", which every run replays first"
	} else {
		r.result.Raise(r.suite.Table, report.Finding{
			Code:    report.CodeCounterexampleDiscarded,
			Message: fmt.Sprintf("the counterexample could not be saved to %s: %v", r.suite.Corpus, err),
			Hint:    fmt.Sprintf("make room or fix the path, then run `formal differential %s --seed %d`", r.suite.Name, r.Seed),
		})
	}
	if s.otherFailure != nil {
		r.report(ctx, s.otherFailure)
	}
}

func (r *run) counterexample(s *failingCase) *Counterexample {
	c := &Counterexample{
		Number: s.number, FromCorpus: s.number < len(r.corpus), Class: s.Class, Defect: s.Defect,
		Lines: convert[Line](s.Lines), Original: convert[Line](s.original), Alone: s.alone, Minimal: s.minimal,
		Fields: s.comparison.fields, Decisions: map[string]string{},
	}
	if !c.FromCorpus {
		c.Number -= len(r.corpus)
	}
	for i, decision := range s.comparison.decisions {
		c.Decisions[r.deciders[i].Name] = decision
	}
	return c
}

func (r *run) driftFinding(s *failingCase) report.Finding {
	const maxNamed = 5
	var fields []string
	for _, field := range s.comparison.fields[:min(len(s.comparison.fields), maxNamed)] {
		fields = append(fields, cmp.Or(field, "the whole answer"))
	}
	if more := len(s.comparison.fields) - maxNamed; more > 0 {
		fields = append(fields, fmt.Sprintf("and %d more", more))
	}
	f := report.Finding{
		Code: report.CodeReferenceModelDrift, Hint: "fix the decider that is wrong",
		Message: fmt.Sprintf("the deciders of `%s` disagree on %s", r.suite.Name, strings.Join(fields, ", ")),
	}
	if r.result.Stateful {
		f.Code, f.Message = report.CodeProtocolConformanceDrift, f.Message+" after "+report.Count(len(s.Lines), "step")
	}
	rows := r.caseRows(s)
	for i, decision := range s.comparison.decisions {
		rows = append(rows, [2]string{r.deciders[i].Name, decision})
	}
	f.Detail = aligned(rows) + r.describeOrigin(s)
	return f
}

func (r *run) faultFinding(s *failingCase) report.Finding {
	fault := s.comparison.fault
	f := report.Finding{
		Code: report.CodeDeciderFailed, Cause: s.comparison.failedDecider.Name,
		Message: fmt.Sprintf("decider `%s` of `%s` %s: %s", s.comparison.failedDecider.Name, r.suite.Name, fault.Symptom, strings.SplitN(fault.Reason, "\n", 2)[0]),
		Hint:    "answer every line, a malformed one too, with one line of JSON, and log to standard error",
	}
	if fault.Symptom == decider.Hung {
		f.Hint = "answer and flush every line, or raise `timeout`"
	}
	if s.number < 0 {
		f.Detail = "it does so when it is sent no case at all"
	} else {
		f.Detail = aligned(r.caseRows(s)) + r.describeOrigin(s)
	}
	if fault.Stderr != "" {
		f.Detail += "\nits standard error ends:\n  " + strings.ReplaceAll(printable(fault.Stderr), "\n", "\n  ")
	}
	return f
}

func (r *run) caseRows(s *failingCase) (rows [][2]string) {
	for i, line := range s.Lines {
		label := "case"
		if r.result.Stateful {
			label = "step " + strconv.Itoa(i+1)
		}
		rows = append(rows, [2]string{label, line})
	}
	return rows
}

// describeOrigin says where the case came from, and how far it can be relied on.
func (r *run) describeOrigin(s *failingCase) string {
	text := fmt.Sprintf("entry %d of the corpus", s.number+1)
	if s.number >= len(r.corpus) {
		text = fmt.Sprintf("%s case %d of seed %d", s.Class, s.number-len(r.corpus), r.Seed)
	}
	if s.Defect != "" {
		text += " (" + s.Defect + ")"
	}
	switch {
	case s.untried:
		return text + "; the budget ran out before it could be tried on its own, so another case may be to blame"
	case !s.alone:
		return text + "; it did not fail again on its own, so it may depend on earlier cases or on chance"
	case s.minimal:
		return "shrunk to a minimum from " + text
	case digest(s.Lines) != digest(s.original):
		return "shrunk, but not to a minimum, from " + text
	}
	return text + ", not shrunk"
}

func aligned(rows [][2]string) string {
	const maxShown = 2000
	width := 0
	for _, row := range rows {
		width = max(width, len(row[0]))
	}
	var out strings.Builder
	for _, row := range rows {
		text := row[1]
		if len(text) > maxShown {
			text = fmt.Sprintf("%.*s… (%d bytes)", maxShown, text, len(text))
		}
		fmt.Fprintf(&out, "%-*s %s\n", width+1, row[0]+":", printable(text))
	}
	return out.String()
}

// printable writes each byte that is not UTF-8 as \xNN.
func printable(text string) string {
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&out, `\x%02x`, text[0])
		} else {
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return out.String()
}
