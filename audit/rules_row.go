package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"formal/internal/lean/decl"
	"formal/internal/text/textfile"
)

// judge turns the facts of a row into its verdict. A row with no statement stands for a constant that has none in the inventory.
func judge(g *guide, p *promises, r *rowFacts) Constant {
	row := r.row
	c := Constant{
		Name: row.Key, Module: row.Module.String(), Present: r.Decl != nil, Row: p.at(row.Line),
		StatementExpected: row.Statement, Negative: row.Negative, Binding: row.Binding, OfferedAs: row.OfferedAs,
		Assumptions: assumptionsOf(r.grounds), Admitted: orEmpty(r.policy.Admitted),
	}
	if c.Present {
		c.Location, c.StatementElaborated = g.location(*r.Decl), r.statement.Printed
		c.StatementReads, c.StatementMatch = r.statement.Reads, r.matches()
		c.StatementDigest, c.MeaningDigest = r.termDigest, r.meaning.DeepDigest(r.meaningDigest, r.sealableAxioms())
		c.TrustedBase = trustedBase(g, r)
		c.Findings = slices.Concat(unsafeFindings(r), statementFindings(p, r), sealedRowFindings(g, p, r), kindFindings(g, p, r))
	} else {
		c.Findings = []Finding{missingFinding(g, p, r)}
	}
	c.Findings = slices.Concat(c.Findings, footprintFindings(g, p, r), negativeFindings(p, r), []Finding{})
	for i := range c.Findings {
		f := &c.Findings[i]
		f.Constant, f.Location = row.Key, cmp.Or(f.Location, c.Location, c.Row)
	}
	slices.SortStableFunc(c.Findings, func(a, b Finding) int { return a.Code.rank() - b.Code.rank() })
	switch c.Findings = orEmpty(c.Findings); {
	case len(c.Findings) > 0:
		c.Verdict = c.Findings[0].Code
	case r.statement.Err != nil:
		c.Verdict = Unfinished
	default:
		c.Verdict = OK
	}
	weigh(&c, r)
	return c
}

func missingFinding(g *guide, p *promises, r *rowFacts) Finding {
	row := r.row
	f := Finding{Code: CodeTheoremConstantMissing, Location: p.at(row.Line)}
	f.Message = fmt.Sprintf("module %s does not declare `%s`", row.Module, row.Key)
	switch {
	case r.failure != nil:
		f.Message = fmt.Sprintf("`%s` cannot be checked: module %s %s", row.Key, row.Module, r.failure.Reason)
		f.Location = cmp.Or(g.engine.failureLocation(*r.failure), p.at(row.LineOf("module")))
		f.Detail, f.Hint = r.failure.Log, "restore the module, or correct the row's `module`"
		if f.Detail != "" {
			f.Hint = buildHint
		}
	case len(r.elsewhere) > 0:
		f.Message += fmt.Sprintf("; %s does", r.elsewhere[0].Module)
		f.Location, f.Hint = p.at(row.LineOf("module")), fmt.Sprintf("set the row's module = %q", r.elsewhere[0].Module.String())
	case len(r.near) > 0:
		f.Hint = "did you mean `" + strings.Join(r.near, "` or `") + "`?"
	default:
		f.Hint = "restore the theorem, or withdraw the promise by removing its row"
	}
	return f
}

func unsafeFindings(r *rowFacts) []Finding {
	if !r.Unsafe {
		return nil
	}
	return []Finding{{
		Code: CodeUnsafeDeclaration, Message: fmt.Sprintf("`%s` is unsafe, so it proves nothing", r.row.Key),
		Hint: "state it as a `theorem`",
	}}
}

// matches compares what the reader says the text means with the type that the inspector found.
func (r *rowFacts) matches() bool {
	read := r.statement.Form
	return read != nil && read.Text == r.Form.Text && slices.Equal(read.Constants, r.Form.Constants)
}

func statementFindings(p *promises, r *rowFacts) []Finding {
	s := r.statement
	if r.row.Statement == "" || s.Err != nil || r.matches() {
		return nil
	}
	f := Finding{
		Code: CodeTheoremStatementDrift, Message: fmt.Sprintf("`%s` does not state what its row promises", r.row.Key),
		Change: NewChange(r.row.Statement, s.Printed), Offer: s.Offer,
		Hint: fmt.Sprintf("restore the statement, or accept it: `formal add --update %s` rewrites %s", shellWord(r.row.Key), p.at(r.row.LineOf("statement"))),
	}
	switch printsAlike := textfile.OneLine(r.row.Statement) == textfile.OneLine(s.Printed); {
	case s.Hidden != "":
		f.Detail = "the row's text does not read as a term. It is how the statement prints, but " + s.Hidden
		f.Change.Diff = wordDiff(r.row.Statement, cmp.Or(s.Offer, s.Printed))
	case s.Form == nil:
		f.Detail = "the row's text does not read as a term: " + s.Unread
	case len(s.Contrast) == 2:
		f.Change.Diff = wordDiff(s.Contrast[0], s.Contrast[1])
		if printsAlike {
			f.Detail = "the two print alike, but are different terms"
		}
	}
	return []Finding{f}
}

func negativeFindings(p *promises, r *rowFacts) []Finding {
	if r.row.Statement == "" || strings.TrimSpace(r.row.Negative) != "" {
		return nil
	}
	return []Finding{{
		Code: CodeTheoremWithoutNegativeSpace, Location: p.at(r.row.LineOf("negative")),
		Message: fmt.Sprintf("the row of `%s` does not say what the theorem leaves open", r.row.Key),
		Hint:    `give the row a negative = "Leaves open: …"`,
	}}
}

// trustedBase lists the repository's definitions under the statement in whose place other code runs.
func trustedBase(g *guide, r *rowFacts) (base []TrustedCode) {
	for _, d := range r.beneath {
		if reason := firstTrait(d.Decl, "partial", "extern", "implemented_by", "opaque"); reason != "" && g.InRepository(d.Module) {
			base = append(base, TrustedCode{Step: g.step(d.Decl), Reason: reason})
		}
	}
	slices.SortStableFunc(base, func(a, b TrustedCode) int { return strings.Compare(a.Name, b.Name) })
	return base
}

func firstTrait(d decl.Decl, traits ...string) string {
	if at := slices.IndexFunc(traits, func(trait string) bool { return slices.Contains(d.Traits, trait) }); at >= 0 {
		return traits[at]
	}
	return ""
}

// shellWord quotes a name for a command that a hint offers.
func shellWord(name string) string {
	if !strings.ContainsAny(name, " \t\n'\"\\$`!?*()[]{}<>|&;#~") {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}
