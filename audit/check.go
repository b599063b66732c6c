package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"formal/allowlist"
	"formal/internal/engine/facts"
	"formal/internal/lean/leanname"
	"formal/inventory"
)

// Check builds the rows' modules and judges every row. Findings are in the
// report, not in the error: see Report.Err. If the statement of some row could
// not be judged, Check returns an error along with the report, which marks the row Unknown.
func (e *Engine) Check(ctx context.Context) (*Report, error) {
	return serve(ctx, e, func() (*Report, error) {
		p, err := e.promises()
		if err != nil {
			return nil, err
		}
		return e.check(ctx, p, e.options.Shard, nil)
	})
}

// check judges the rows of a shard, or all. then, if set, may use the facts before they are stored.
func (e *Engine) check(ctx context.Context, p *promises, shard *Shard, then func(*guide, []*rowFacts) error) (*Report, error) {
	if e.options.Replay == ReplayNone {
		return nil, errors.New("a check always replays the package through the kernel\n  `--replay none` is for `formal scan`")
	}
	if err := e.openProject(ctx); err != nil {
		return nil, err
	}
	rows := p.rowFacts(shardOfRows(p.Rows, shard))
	var model []leanname.Name
	if p.Model != nil && p.Model.Total {
		all, err := e.libraryModules(ctx)
		if err != nil {
			return nil, err
		}
		model = partOf(all, shard)
	}
	report := e.newReport(p, shard)
	err := e.consult(ctx, need{modules: append(rowModules(rows), model...), reads: true}, func(s *facts.Session) error {
		origin := make(chan Origin, 1)
		go func() { origin <- e.origin(ctx) }()
		err := gather(ctx, s, rows)
		if report.Origin = <-origin; err != nil {
			return err
		}
		g := e.guide(s)
		if report.Findings, err = totalityFindings(ctx, g, model); err != nil {
			return err
		}
		report.Constants = mapped(rows, func(r *rowFacts) Constant { return judge(g, p, r) })
		if then != nil {
			return then(g, rows)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := e.traceMoved(ctx, p, rows, report.Constants); err != nil {
		return nil, err
	}
	required, err := e.dependencyFindings(ctx, p)
	if err != nil {
		return nil, err
	}
	report.Findings = slices.Concat(report.Findings, required, toolchainDrift(report.Toolchain, e.project.Toolchain.Dir), sealFindings(e, p, e.options.Locked),
		admissionFindings(p, p.policy.Faults), claimFindings(p, e.Top()))
	for _, c := range report.Constants {
		report.Findings = append(report.Findings, trustFindings(p, c)...)
	}
	conclude(report)
	return report, unfinished(rows, report)
}

func (e *Engine) newReport(p *promises, shard *Shard) *Report {
	return &Report{
		Schema: ReportSchema, Allowlist: p.policy.Admitted, InventoryRevision: p.Revision(), Sealed: p.lock != nil,
		Replay: e.options.Replay, Shard: shard, Claim: claimOf(p), Coverage: coverageOf(p), Notes: unsealedNotes(p),
		Admissions: mapped(p.Allowlist, func(a inventory.Admission) Admission {
			return Admission{Assumption: inventory.CanonicalAssumption(a.Assumption), Record: a.Record, Location: p.at(a.Line)}
		}),
	}
}

// traceMoved looks through the rest of the package for constants that their rows' modules neither declare nor import.
func (e *Engine) traceMoved(ctx context.Context, p *promises, rows []*rowFacts, judged []Constant) error {
	lost := where(rows, func(r *rowFacts) bool { return r.Decl == nil && r.failure == nil && len(r.elsewhere) == 0 })
	if len(lost) == 0 {
		return nil
	}
	found, err := e.locateByText(ctx, mapped(lost, func(r *rowFacts) leanname.Name { return r.row.Name }))
	if err != nil {
		return err
	}
	for i, r := range lost {
		r.elsewhere = found[i]
		judged[slices.Index(rows, r)] = judge(e.guide(e.session), p, r)
	}
	return nil
}

// unfinished says why a report that has no finding is still no pass.
func unfinished(rows []*rowFacts, report *Report) error {
	for _, r := range rows {
		if r.statement.Err != nil && r.Decl != nil && len(report.AllFindings()) == 0 {
			return fmt.Errorf("could not read the statement of `%s`: %w", r.row.Key, r.statement.Err)
		}
	}
	return nil
}

// conclude adds what depends on the verdicts of all rows. A merge of shards does it again.
func conclude(r *Report) {
	r.Findings = where(r.Findings, func(f Finding) bool { return f.Code != CodeCriterionUncovered })
	r.Notes = where(r.Notes, func(n Note) bool { return n.Kind != unusedAdmission })
	concludeCoverage(r)
	r.Findings = inOrder(r.Findings)
	concludeClaim(r)
	r.Evidence = map[Evidence]int{}
	for _, c := range r.Constants {
		r.Evidence[c.Evidence]++
	}
	r.Notes = orEmpty(append(r.Notes, unusedAdmissions(r)...))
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
	conclude(r)
}

const unusedAdmission = "UnusedAdmission"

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
