package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"formal/internal/lean/decl"
	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/internal/text/textfile"
)

// Row turns the facts of a row into its verdict. A row with no statement stands for a constant that has none in the inventory.
func Row(src *SourceMap, inv *Inventory, r *RowFacts) report.Constant {
	row := r.Row
	c := report.Constant{
		Name: row.Key, Module: row.Module.String(), Present: r.Decl != nil, Row: inv.At(row.Line),
		StatementExpected: row.Statement, Negative: row.Negative, Binding: row.Binding, OfferedAs: row.OfferedAs, Pending: row.Pending,
		Assumptions: axiomNames(r.Assumptions), Admitted: lists.OrEmpty(r.Policy.Admitted),
	}
	if c.Present {
		c.Location, c.StatementElaborated = src.Location(*r.Decl), r.Statement.Printed
		c.StatementPlain = r.Statement.Plain
		c.StatementReads, c.StatementMatch = r.Statement.Reads, r.matches()
		c.StatementDigest, c.MeaningDigest = r.TermDigest, r.FullDigest
		c.TrustedBase, c.Hollow = trustedBase(src, r), hollowReason(r.Hollow)
		c.Findings = slices.Concat(unsafeFindings(r), StatementFindings(inv, r), sealedRowFindings(src, inv, r), kindFindings(src, inv, r), absurdityFindings(src, r))
	} else {
		c.Findings = []report.Finding{missingFinding(src, inv, r)}
	}
	c.Findings = slices.Concat(c.Findings, footprintFindings(src, inv, r), negativeFindings(inv, r))
	if len(c.Findings) == 0 {
		c.Findings = importFindings(src, inv, r)
	}
	for i := range c.Findings {
		f := &c.Findings[i]
		f.Constant, f.Location = row.Key, cmp.Or(f.Location, c.Location, c.Row)
	}
	slices.SortStableFunc(c.Findings, func(a, b report.Finding) int { return a.Code.Rank() - b.Code.Rank() })
	c.Findings = lists.OrEmpty(c.Findings)
	switch {
	case len(c.Findings) > 0:
		c.Verdict = c.Findings[0].Code
	case r.Unfinished() != nil:
		c.Verdict = report.Unfinished
	default:
		c.Verdict = report.OK
	}
	setEvidence(&c, r)
	return c
}

func missingFinding(src *SourceMap, inv *Inventory, r *RowFacts) report.Finding {
	row := r.Row
	f := report.Finding{Code: report.CodeTheoremConstantMissing, Location: inv.At(row.Line)}
	f.Message = fmt.Sprintf("module %s does not declare `%s`", row.Module, row.Key)
	switch failure, failed := src.Failures[row.Module]; {
	case failed:
		f.Message = fmt.Sprintf("`%s` cannot be checked: module %s %s", row.Key, row.Module, failure.Reason)
		f.Location = cmp.Or(failure.Location, inv.At(row.LineOf("module")))
		f.Detail, f.Hint = failure.Log, "restore the module, or correct the row's `module`"
		if f.Detail != "" {
			f.Hint = buildHint
		}
	case len(r.Elsewhere) > 0:
		f.Message += fmt.Sprintf("; %s does", r.Elsewhere[0].Module)
		f.Location, f.Hint = inv.At(row.LineOf("module")), fmt.Sprintf("run `formal add --update`, or set the row's module = %q", r.Elsewhere[0].Module.String())
	case len(r.Near) > 0:
		f.Hint = "did you mean `" + strings.Join(r.Near, "` or `") + "`?" +
			fmt.Sprintf(" If it was renamed to the first, run `formal rename %s %s`", report.ShellWord(row.Key), report.ShellWord(r.Near[0]))
	default:
		f.Hint = fmt.Sprintf("restore the theorem, or withdraw the promise with `formal remove %s`", report.ShellWord(row.Key))
	}
	return f
}

func unsafeFindings(r *RowFacts) []report.Finding {
	if !r.Unsafe {
		return nil
	}
	return []report.Finding{{
		Code: report.CodeUnsafeDeclaration, Message: fmt.Sprintf("`%s` is unsafe, so it proves nothing", r.Row.Key),
		Hint: "state it as a `theorem`",
	}}
}

// importFindings keeps a row from passing where the package could have written its imports, and so `False`, itself. An earlier seal of the same row vouches for it.
func importFindings(src *SourceMap, inv *Inventory, r *RowFacts) []report.Finding {
	lock, module := Inventory{Lock: cmp.Or(inv.Lock, inv.droppedLock)}, src.Modules[r.Row.Module]
	if r.Row.Statement == "" || !module.LacksInit && module.Supplied == "" {
		return nil
	}
	if sealed, isSealed := lock.SealedRow(r.Row); isSealed && sealed.Row == r.Row.Digest() && sealed.Meaning == r.Seal(lock.Lock.IsV1).Meaning {
		return nil
	}
	f := report.Finding{
		Code: report.CodeTheoremStatementDrift, Message: fmt.Sprintf("the text of `%s` need not mean what it does in Lean", r.Row.Key),
		Detail: fmt.Sprintf("module %s is a `prelude` that leaves out Lean's `Init`", r.Row.Module), Hint: "add `import Init` to the module",
	}
	if !module.LacksInit {
		f.Detail = fmt.Sprintf("the repository supplies module %s, in the place of Lean's own or to a git dependency", module.Supplied)
		f.Hint = "rename that module, or require its package from git"
	}
	return []report.Finding{f}
}

// matches compares what the reader says the text means with the type in the compiled file.
func (r *RowFacts) matches() bool {
	return r.Statement.Form.Equal(r.Form)
}

// StatementFindings holds the constant's type to the text of its row.
func StatementFindings(inv *Inventory, r *RowFacts) []report.Finding {
	s := r.Statement
	if r.Row.Statement == "" || r.ReadErr != nil || r.matches() {
		return nil
	}
	f := report.Finding{
		Code: report.CodeTheoremStatementDrift, Message: fmt.Sprintf("`%s` does not state what its row promises", r.Row.Key),
		Change: report.NewChange(r.Row.Statement, s.Printed), Offer: s.Offer,
		Hint: fmt.Sprintf("restore the statement, or accept it: `formal add --update %s` rewrites %s", report.ShellWord(r.Row.Key), inv.At(r.Row.LineOf("statement"))),
	}
	switch printsAlike := textfile.OneLine(r.Row.Statement) == textfile.OneLine(s.Printed); {
	case s.Hidden != "":
		f.Detail = "the row's text does not read as a term. It is how the statement prints, but " + s.Hidden
		f.Change.Diff = report.WordDiff(r.Row.Statement, cmp.Or(s.Offer, s.Printed))
	case s.Form == nil:
		f.Detail = "the row's text does not read as a term: " + s.Unread
	case len(s.Contrast) == 2:
		f.Change.Diff = report.WordDiff(s.Contrast[0], s.Contrast[1])
		if printsAlike {
			f.Detail = "the two print alike, but are different terms"
		}
	}
	if s.Plain != "" {
		f.Detail = strings.TrimSpace(f.Detail + "\nwithout the package's notation it states: " + s.Plain)
	}
	if s.Unprintable != "" {
		f.Detail = strings.TrimSpace(f.Detail + "\nno text can be offered, since " + s.Unprintable)
	}
	return []report.Finding{f}
}

func negativeFindings(inv *Inventory, r *RowFacts) []report.Finding {
	if r.Row.Statement == "" || strings.TrimSpace(r.Row.Negative) != "" {
		return nil
	}
	return []report.Finding{{
		Code: report.CodeTheoremWithoutNegativeSpace, Location: inv.At(r.Row.LineOf("negative")),
		Message: fmt.Sprintf("the row of `%s` does not say what the theorem leaves open", r.Row.Key),
		Hint:    `give the row a negative = "Leaves open: …"`,
	}}
}

// trustedBase lists the repository's definitions under the statement in whose place other code runs.
func trustedBase(src *SourceMap, r *RowFacts) (base []report.TrustedCode) {
	for _, d := range r.Beneath {
		if reason := firstTrait(d.Decl, "partial", "extern", "implemented_by", "opaque"); reason != "" && src.InRepository(d.Module) {
			base = append(base, report.TrustedCode{Step: src.Step(d.Decl), Reason: reason})
		}
	}
	for _, swap := range r.Swaps {
		isProved := undecided(swap.Assumptions) == nil
		faultsOf(src, swap.Assumptions, r.Policy, nil, func(fault, Assumption) { isProved = false })
		if !isProved {
			code := report.TrustedCode{Step: src.Step(swap.From), Reason: "csimp", Replacement: NameOf(swap.To), Lemma: NameOf(swap.Lemma)}
			code.Location = cmp.Or(src.Location(swap.Lemma), code.Location)
			base = append(base, code)
		}
		for _, d := range swap.Replaced {
			base = append(base, report.TrustedCode{Step: src.Step(d), Reason: d.Traits[0]})
		}
	}
	slices.SortStableFunc(base, func(a, b report.TrustedCode) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(base)
}

func firstTrait(d decl.Decl, traits ...string) string {
	if at := slices.IndexFunc(traits, func(trait string) bool { return slices.Contains(d.Traits, trait) }); at >= 0 {
		return traits[at]
	}
	return ""
}
