package report

import (
	"cmp"
	"slices"

	"formal/internal/sys/lists"
)

// A Site is one `sorry`. One that has no place of its own has that of its declaration.
type Site struct {
	Location Location `json:"location"`
	// Goal has a line for each hypothesis, and one for what is to be proved.
	Goal string `json:"goal,omitempty"`
}

// DistinctSites returns the first site at each place, in order.
func DistinctSites(sites []Site) []Site {
	return slices.CompactFunc(slices.SortedStableFunc(slices.Values(sites), func(a, b Site) int { return compareLocations(a.Location, b.Location) }),
		func(a, b Site) bool { return a.Location == b.Location })
}

// Places returns where a finding is shown: at its location, and at each of its other sites.
func (f Finding) Places() []Location {
	others := lists.Filter(f.Sites, func(s Site) bool { return s.Location != f.Location })
	return append([]Location{f.Location}, lists.Map(others, func(s Site) Location { return s.Location })...)
}

// ModuleProgress says how far one module is.
type ModuleProgress struct {
	Module string `json:"module"`
	// Theorems counts those that it writes, and Proved those of them that no cause taints.
	Theorems int `json:"theorems"`
	Proved   int `json:"proved"`
	Sorries  int `json:"sorries"`
}

// IsWrittenTheorem leaves out what Lean generates.
func (t Tainted) IsWrittenTheorem() bool {
	return t.Kind == "theorem" && t.Author == "" && t.Location.Line > 0
}

// Theorems counts the written theorems that rest on the cause.
func (c Cause) Theorems() int { return len(lists.Filter(c.Tainted, Tainted.IsWrittenTheorem)) }

// Sorries counts the sites of a hole. An `example` has none listed, and counts as one.
func (c Cause) Sorries() int { return max(len(c.Sites), 1) }

// OpenHoles returns the causes that are holes, the one that blocks most first.
func (r *ScanReport) OpenHoles() []Cause {
	holes := lists.Filter(r.Causes, func(c Cause) bool { return c.Code == CodeProofHoleAssumption })
	slices.SortStableFunc(holes, func(a, b Cause) int {
		return cmp.Or(len(b.Rows)-len(a.Rows), len(b.Completes)-len(a.Completes), b.Theorems()-a.Theorems())
	})
	return holes
}

// concludeProgress works out, from the joined causes, what each blocks and how far each module is.
func (r *ScanReport) concludeProgress() {
	causesOf, open, sorries := map[Step]int{}, map[string]int{}, map[string]int{}
	for _, c := range r.Causes {
		for _, t := range c.Tainted {
			if causesOf[t.Step]++; causesOf[t.Step] == 1 && t.IsWrittenTheorem() {
				open[t.Module]++
			}
		}
		if c.Code == CodeProofHoleAssumption {
			sorries[c.Module] += c.Sorries()
		}
	}
	name := func(t Tainted) string { return t.Name }
	for i, c := range r.Causes {
		rows := lists.Filter(c.Tainted, func(t Tainted) bool { return t.IsRow })
		r.Causes[i].Rows = lists.Map(rows, name)
		r.Causes[i].Completes = lists.Map(lists.Filter(rows, func(t Tainted) bool { return causesOf[t.Step] == 1 }), name)
	}
	r.Progress = lists.Map(r.Progress, func(m ModuleProgress) ModuleProgress {
		return ModuleProgress{m.Module, m.Theorems, max(0, m.Theorems-open[m.Module]), sorries[m.Module]}
	})
}
