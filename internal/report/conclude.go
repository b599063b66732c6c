package report

import (
	"fmt"
	"slices"
	"strings"

	"formal/allowlist"
	"formal/internal/sys/lists"
)

// Conclude adds what depends on the verdicts of all rows. A merge of shards does it again.
func (r *Report) Conclude() {
	r.Findings = lists.Filter(r.Findings, func(f Finding) bool { return f.Code != CodeCriterionUncovered })
	r.Notes = lists.Filter(r.Notes, func(n Note) bool {
		return !slices.Contains([]string{unusedAdmission, pendingRowProved, hollowStatement}, n.Kind)
	})
	concludeCoverage(r)
	r.Findings = InOrder(r.Findings)
	concludeClaim(r)
	r.Evidence = map[Evidence]int{}
	for _, c := range r.Constants {
		r.Evidence[c.Evidence]++
		r.Notes = append(r.Notes, c.HollowNotes()...)
		if c.CanBePromoted() {
			r.Notes = append(r.Notes, Note{pendingRowProved, fmt.Sprintf("`%s` is proved now; `formal seal` promotes its row, so that a hole fails from then on", c.Name), c.Row})
		}
	}
	r.Notes = lists.OrEmpty(append(r.Notes, unusedAdmissions(r)...))
}

// Add records findings that were made outside the engine, each on the row that
// it names or else on the package, and draws the report's conclusions again.
func (r *Report) Add(findings ...Finding) {
	rows := map[string]*Constant{}
	for i := range r.Constants {
		rows[r.Constants[i].Name] = &r.Constants[i]
	}
	for _, f := range findings {
		c := rows[f.Constant]
		if c == nil {
			r.Findings = append(r.Findings, f)
			continue
		}
		c.Findings = append(c.Findings, f)
		c.Verdict, c.Evidence = c.Findings[0].Code, NotProved
	}
	r.Conclude()
}

// The notes that follow from the rows.
const (
	unusedAdmission  = "UnusedAdmission"
	hollowStatement  = "HollowStatement"
	pendingRowProved = "PendingRowProved"
)

// unusedAdmissions flags what is admitted beyond the default allowlist and reached by nothing.
func unusedAdmissions(r *Report) (notes []Note) {
	used, complete := map[string]bool{}, r.Shard == nil
	for _, c := range r.Constants {
		complete = complete && c.Present
		for _, word := range c.Admitted {
			switch {
			case slices.Contains(c.AdmissionsUsed, word):
				used[word] = true
			case c.Present && !slices.Contains(r.Allowlist, word):
				notes = append(notes, Note{unusedAdmission, fmt.Sprintf("the row of `%s` admits `%s`, but does not rest on it; remove the admission", c.Name, word), c.Row})
			}
		}
	}
	for _, a := range r.Admissions {
		if complete && !used[a.Assumption] && slices.Contains(r.Allowlist, a.Assumption) && !slices.Contains(allowlist.Default, a.Assumption) {
			notes = append(notes, Note{unusedAdmission, fmt.Sprintf("the allowlist admits `%s`, but no row rests on it; remove the admission", a.Assumption), a.Location})
		}
	}
	return notes
}

// concludeClaim says what may be claimed, given every row's verdict.
func concludeClaim(r *Report) {
	c := r.Claim
	if c == nil {
		return
	}
	c.Holds, c.Assumptions = len(c.Targets) > 0 && len(r.Findings) == 0 && r.Shard == nil, nil
	for _, row := range r.Constants {
		if ContainsName(c.Targets, row.Name) {
			c.Holds = c.Holds && row.Verdict == OK && row.Evidence.CanCarry()
			c.Assumptions = append(c.Assumptions, row.Assumptions...)
		}
	}
	c.Assumptions = lists.SortedSet(c.Assumptions)
	phrase := func(names []string, none, one, many string) string {
		if len(names) == 0 {
			return none
		}
		return fmt.Sprintf([]string{one, many}[min(len(names)-1, 1)], Quoted(names))
	}
	c.Sentence = strings.Join(slices.DeleteFunc([]string{
		phrase(c.Verified, "The model, and no named decision, satisfies", "The decision %s satisfies", "The decisions %s satisfy"),
		phrase(c.Targets, "no Lean specification", "the Lean specification %s", "the Lean specifications %s"),
		phrase(c.Assumptions, "under no axiom", "under the assumption %s", "under the assumptions %s"),
		phrase(c.Trusted, "", "and trusting %s", "and trusting %s"),
	}, func(part string) bool { return part == "" }), " ") + "."
	if !c.Holds {
		c.Sentence = "Not established: t" + c.Sentence[1:]
	}
}

// concludeCoverage gives each criterion its status. A shard gives the benefit of the doubt to rows that it did not judge.
func concludeCoverage(r *Report) {
	if r.Coverage == nil {
		return
	}
	rows := map[string]*Constant{}
	for i := range r.Constants {
		rows[r.Constants[i].Name] = &r.Constants[i]
	}
	for i := range r.Coverage.Criteria {
		c := &r.Coverage.Criteria[i]
		judged := lists.Filter(c.Rows, func(name string) bool { return rows[name] != nil })
		proofs := lists.Filter(judged, func(name string) bool { return rows[name].Evidence.CanCarry() })
		switch {
		case slices.ContainsFunc(proofs, func(name string) bool { return rows[name].Verdict == OK }):
			c.Status = "covered"
		case c.WaiverKind != "":
			c.Status = "waived"
		case r.Shard != nil && len(judged) < len(c.Rows):
			c.Status = "undecided"
		default:
			c.Status = "uncovered"
			f := Finding{Code: CodeCriterionUncovered, Cause: c.ID, Location: c.Location, Detail: c.Says,
				Message: fmt.Sprintf("criterion `%s` has neither a passing row nor a waiver", c.ID),
				Hint:    fmt.Sprintf(`give a row covers = [%q], or waive it: waiver = { kind = "judgment", reason = "…" }`, c.ID)}
			if len(proofs) > 0 {
				f.Hint = "make " + Quoted(proofs) + " pass"
			} else if len(judged) > 0 {
				f.Hint = fmt.Sprintf("only a proof covers it, and `%s` is %s", judged[0], rows[judged[0]].Evidence)
			}
			r.Findings = append(r.Findings, f)
		}
	}
}
