package rules

import (
	"fmt"
	"slices"

	"formal/allowlist"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/internal/text/selfreport"
)

// A SelfReport is a formalization.yaml, with the facts about its main results.
type SelfReport struct {
	*selfreport.Status
	File string
	// Challenges are the modules that state results for a comparator. Their holes are meant.
	Challenges map[leanname.Name]bool
	// Results holds the declarations of each main result.
	Results [][]decl.Constant
	// IsPartial says that the scan covers only some modules, so that nothing can be compared.
	IsPartial bool
}

// A selfReportJudge adds to a scan's report where the file says less than is so.
type selfReportJudge struct {
	*SelfReport
	src    *SourceMap
	result *report.ScanReport
}

func judgeSelfReport(f *ScanFacts, result *report.ScanReport) {
	j := selfReportJudge{f.SelfReport, f.Sources, result}
	if j.IsPartial {
		j.note("SelfReportNotChecked", 0, "%s is checked only by a scan of the whole package", j.File)
		return
	}
	var causes []decl.Cause
	scanned := map[leanname.Name]bool{}
	for _, module := range f.Modules {
		scanned[module] = true
	}
	isUsed := func(c decl.Cause) bool {
		return slices.ContainsFunc(c.Tainted, func(d decl.Decl) bool { return !j.Challenges[d.Module] })
	}
	for _, a := range slices.Concat(f.Assumptions...) {
		if a.Kind != decl.CauseHole || scanned[a.Decl.Module] && isUsed(a.Cause) {
			causes = append(causes, a.Cause)
		}
	}
	j.counts(causes)
	j.axioms("the package", j.Claims, causes)
	for i, result := range j.MainResults {
		subject, causes := "`"+result.Declaration.Text+"`", []decl.Cause(nil)
		if len(j.Results[i]) == 0 && result.Declaration.Text != "" {
			j.contradict(result.Declaration.Line, "the main result %s does not exist", subject)
		}
		for _, c := range j.Results[i] {
			causes = append(causes, c.Causes...)
		}
		if len(j.Results[i]) > 0 {
			j.count(result.Sorries, j.sorries(causes), j.sorries(causes), "under "+subject)
			j.axioms(subject, result.Claims, causes)
		}
	}
}

func (j selfReportJudge) contradict(line int, format string, args ...any) {
	j.result.Findings = append(j.result.Findings, report.Finding{Code: report.CodeSelfReportContradicted, Location: report.Location{File: j.File, Line: line},
		Message: fmt.Sprintf(format, args...), Hint: "correct the file, or the proofs"})
}

func (j selfReportJudge) note(kind string, line int, format string, args ...any) {
	j.result.Notes = append(j.result.Notes, report.Note{Kind: kind, Location: report.Location{File: j.File, Line: line}, Message: fmt.Sprintf(format, args...)})
}

// sorries counts the places at which the causes have a `sorry`.
func (j selfReportJudge) sorries(causes []decl.Cause) int {
	var all []report.Site
	for _, c := range causes {
		sites, _ := j.src.sites(c)
		all = append(all, sites...)
	}
	return len(report.DistinctSites(all))
}

// counts lets sorry_count include the holes in definitions, or leave them to sorry_in_definitions.
func (j selfReportJudge) counts(causes []decl.Cause) {
	inWritten := func(theorems bool) int {
		return j.sorries(lists.Filter(causes, func(c decl.Cause) bool { return c.Decl.Author.IsZero() && c.Decl.Kind == "theorem" == theorems }))
	}
	all := j.sorries(causes)
	least, where := all, "in the package"
	if j.InDefinitions != nil {
		least, where = max(inWritten(true), all-j.InDefinitions.Value), "in the package, apart from those reported in definitions"
	}
	j.count(j.Sorries, least, all, where)
	j.count(j.InDefinitions, inWritten(false), all-inWritten(true), "in definitions")
}

func (j selfReportJudge) count(reported *selfreport.Count, least, most int, where string) {
	sorries := func(n int) string { return report.Counted(n, "sorry", "sorries") }
	switch {
	case reported == nil:
	case reported.Value < least:
		j.contradict(reported.Line, "%s reported, but %d found %s", sorries(reported.Value), least, where)
	case reported.Value > most:
		j.note("SelfReportOutOfDate", reported.Line, "%s reported, but %d found %s", sorries(reported.Value), most, where)
	}
}

func (j selfReportJudge) axioms(subject string, claims selfreport.Claims, causes []decl.Cause) {
	if claims.Axioms == nil {
		return
	}
	listsAny := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return report.ContainsName(claims.Axioms.Names, name) })
	}
	var unlisted, standard []string
	for _, c := range causes {
		a := Assumption{Cause: c, InToolchain: j.src.Modules[c.Decl.Module].InToolchain}
		if !a.isAxiom() {
			continue
		}
		switch name, class := NameOf(c.Decl), allowlist.Classify(a.axiom()); {
		case class == allowlist.ClassOther && slices.Contains(allowlist.Standard, name):
			unlisted = append(unlisted, name+" of "+c.Decl.Module.String())
		case listsAny(name), class == allowlist.ClassHole && claims.Sorries != nil,
			class == allowlist.ClassNative && listsAny(allowlist.NativeEvaluation, "Lean.ofReduceBool"):
		case class == allowlist.ClassStandard && !listsAny(allowlist.Standard...):
			standard = append(standard, name)
		default:
			unlisted = append(unlisted, name)
		}
	}
	if len(unlisted) > 0 {
		j.contradict(claims.Axioms.Line, "%s rests on %s, which the list of axioms leaves out", subject, report.Quoted(lists.SortedSet(unlisted)))
	}
	if len(standard) > 0 {
		j.note("SelfReportOutOfDate", claims.Axioms.Line, "%s also rests on Lean's standard %s", subject, report.Quoted(lists.SortedSet(standard)))
	}
}
