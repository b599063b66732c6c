package rules

import (
	"slices"

	"formal/internal/lean/decl"
	"formal/internal/report"
)

// sites places each `sorry` of a hole. It also returns the place for its finding: the first that lies within the declaration.
func (src *SourceMap) sites(hole decl.Cause) (sites []report.Site, first report.Location) {
	first = src.Location(hole.Decl)
	var within []report.Site
	for _, s := range hole.Sites {
		site := report.Site{Location: first, Goal: s.Goal}
		if at := src.Location(decl.Decl{Ref: decl.Ref{Module: s.Module}, Selection: s.Range}); at.Line > 0 {
			site.Location = at
		}
		if r := hole.Decl.Range; s.Module == hole.Decl.Module && slices.Compare(r[:2], s.Range[:2]) <= 0 && slices.Compare(s.Range[2:], r[2:]) <= 0 {
			within = append(within, site)
		}
		sites = append(sites, site)
	}
	if len(within) > 0 {
		first = report.DistinctSites(within)[0].Location
	}
	return report.DistinctSites(sites), first
}
