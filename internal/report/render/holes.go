package render

import (
	"fmt"
	"slices"
	"strconv"

	"formal/internal/report"
	"formal/internal/sys/lists"
)

// addProgress says, of a package with holes, which to close next and how far each module is.
func (v *view) addProgress(r *report.ScanReport) {
	holes, sorries := table{Title: "open holes", Header: []string{"In", "Where", "Sorries", "Theorems blocked", "Rows blocked", "Alone blocks"}}, 0
	for _, c := range r.OpenHoles() {
		sorries += c.Sorries()
		holes.Rows = append(holes.Rows, []string{c.Cause, c.Location.String(), strconv.Itoa(c.Sorries()), strconv.Itoa(c.Theorems()), strconv.Itoa(len(c.Rows)), firstNames(c.Completes)})
	}
	if len(holes.Rows) == 0 {
		return
	}
	modules, theorems, proved := table{Title: "unfinished modules", Header: []string{"Module", "Theorems proved", "Sorries"}}, 0, 0
	for _, m := range slices.SortedStableFunc(slices.Values(r.Progress), func(a, b report.ModuleProgress) int { return b.Theorems - b.Proved - (a.Theorems - a.Proved) }) {
		if theorems, proved = theorems+m.Theorems, proved+m.Proved; m.Proved < m.Theorems || m.Sorries > 0 {
			modules.Rows = append(modules.Rows, []string{m.Module, fmt.Sprintf("%d of %d", m.Proved, m.Theorems), strconv.Itoa(m.Sorries)})
		}
	}
	v.Tables = lists.Filter([]table{holes, modules}, func(t table) bool { return len(t.Rows) > 0 })
	v.addFact("progress", fmt.Sprintf("%d of %s proved; %s in %s", proved, report.Count(theorems, "theorem"),
		report.Counted(sorries, "sorry", "sorries"), report.Count(len(holes.Rows), "declaration")))
}

// sites writes each `sorry` of a finding with its goal. The first line of the finding gives the place of a lone one.
func (p *printer) sites(it item) {
	for _, site := range it.Sites {
		if len(it.Sites) > 1 || site.Location != it.Location {
			p.block("sorry: ", site.Location.String())
		}
		p.block("goal:  ", site.Goal)
	}
}

// atEachSite returns a copy of an item for each of its places, with only the site that is there.
func atEachSite(it item) []item {
	return lists.Map(it.Places(), func(at report.Location) item {
		one := it
		one.Location, one.Sites = at, lists.Filter(it.Sites, func(s report.Site) bool { return s.Location == at })
		return one
	})
}

// withOtherSites returns the items at their first places, and then at their others.
func withOtherSites(items []item) []item {
	var first, others []item
	for _, it := range items {
		all := atEachSite(it)
		first, others = append(first, all[0]), append(others, all[1:]...)
	}
	return append(first, others...)
}
