package report

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"formal/internal/sys/lists"
)

// ScanSchema names the version of ScanReport's JSON form.
const ScanSchema = "formal-scan/1"

// A ScanReport is the result of a scan.
type ScanReport struct {
	Schema string `json:"schema"`
	Origin
	// Allowlist is the list that was applied.
	Allowlist []string `json:"allowlist"`
	Replay    Replay   `json:"replay"`
	// Kernels are those that checked declarations again.
	Kernels []string `json:"kernels"`
	// Baseline says that a baseline was applied.
	Baseline bool   `json:"baseline"`
	Shard    *Shard `json:"shard,omitempty"`
	// Scope is a digest of the list of all modules to scan; Modules are those that this report covers.
	Scope        string   `json:"scope"`
	Modules      []string `json:"modules"`
	Declarations int      `json:"declarations"`
	// Assumptions are all the axioms that the declarations reach.
	Assumptions []string `json:"assumptions"`
	// Causes are the root causes, the one that taints most first.
	Causes []Cause `json:"causes"`
	// Progress has an entry for each module.
	Progress []ModuleProgress `json:"progress,omitempty"`
	// Findings are those that taint no declaration, such as a failed build.
	Findings []Finding `json:"findings"`
	Notes    []Note    `json:"notes"`
}

// A Cause is a hole, an axiom or a rejected declaration, with all that rests on it.
// Its Path is that of one tainted declaration.
type Cause struct {
	Finding
	// What is the cause as a phrase, and Module the one that declares it.
	What    string    `json:"what"`
	Module  string    `json:"module"`
	Tainted []Tainted `json:"tainted"`
	// Rows are the tainted declarations that have one, and Completes those of them that no other cause taints.
	Rows      []string `json:"rows,omitempty"`
	Completes []string `json:"completes,omitempty"`
	// Known says that the baseline lists every tainted declaration, so the cause fails nothing.
	Known bool `json:"known"`
}

// Tainted is a declaration that rests on a Cause.
type Tainted struct {
	Step
	// Kind is "theorem", "definition", "axiom", "opaque", "inductive", "constructor" or "recursor".
	Kind string `json:"kind"`
	// Author is the written declaration that Lean generated this one for.
	Author string `json:"author,omitempty"`
	Known  bool   `json:"known,omitempty"`
	IsRow  bool   `json:"row,omitempty"`
}

// AllFindings returns what fails the scan.
func (r *ScanReport) AllFindings() []Finding {
	all := append([]Finding(nil), r.Findings...)
	for _, c := range r.Causes {
		if !c.Known {
			all = append(all, c.Finding)
		}
	}
	return all
}

// Err returns every finding as a typed error, or nil if there is none.
func (r *ScanReport) Err() error { return Join(r.AllFindings()) }

// ErrNothingToScan says that a scan found no declaration, which is no pass.
var ErrNothingToScan = errors.New("nothing to scan: the modules declare nothing\n  name others with --module")

// Conclude joins what several modules or shards say of one cause, and puts all in order.
func (r *ScanReport) Conclude() {
	type identity struct{ code, what, module string }
	places := map[identity]int{}
	causes := []Cause{}
	for _, c := range r.Causes {
		id := identity{string(c.Code), c.What, c.Module}
		if at, known := places[id]; known {
			causes[at].Tainted = append(causes[at].Tainted, c.Tainted...)
			causes[at].Sites = DistinctSites(slices.Concat(causes[at].Sites, c.Sites))
			if len(c.Sites) > 0 && c.Location == causes[at].Sites[0].Location {
				causes[at].Location = c.Location
			}
		} else {
			c.Tainted = slices.Clone(c.Tainted)
			places[id], causes = len(causes), append(causes, c)
		}
	}
	for i := range causes {
		causes[i].conclude()
	}
	slices.SortFunc(causes, func(a, b Cause) int {
		return cmp.Or(len(b.Tainted)-len(a.Tainted), compareFindings(a.Finding, b.Finding))
	})
	slices.SortFunc(r.Notes, func(a, b Note) int { return strings.Compare(a.Message, b.Message) })
	r.Causes, r.Findings, r.Notes, r.Assumptions = causes, InOrder(r.Findings), lists.OrEmpty(slices.Compact(r.Notes)), lists.SortedSet(r.Assumptions)
	r.concludeProgress()
}

func (c *Cause) conclude() {
	slices.SortFunc(c.Tainted, func(a, b Tainted) int {
		return cmp.Or(strings.Compare(a.Module, b.Module), compareLocations(a.Location, b.Location), strings.Compare(a.Name, b.Name))
	})
	c.Tainted = slices.Compact(c.Tainted)
	// What Lean generates is counted only where nothing written is tainted.
	counts := lists.Filter(c.Tainted, func(t Tainted) bool { return t.Author == "" })
	if len(counts) == 0 {
		counts = c.Tainted
	}
	theorems := len(lists.Filter(counts, func(t Tainted) bool { return t.Kind == "theorem" }))
	var parts []string
	if theorems > 0 {
		parts = append(parts, Count(theorems, "theorem"))
	}
	if others := len(counts) - theorems; others > 0 && theorems > 0 {
		parts = append(parts, Count(others, "other declaration"))
	} else if others > 0 {
		parts = append(parts, Count(others, "declaration"))
	}
	what := c.What
	if strings.Contains(what, ", which") {
		what += ","
	}
	c.Message = what + " taints " + strings.Join(parts, " and ")
	c.Known = !slices.ContainsFunc(c.Tainted, func(t Tainted) bool { return !t.Known })
}

// HasBuildFailure reports whether some module went unscanned.
func (r *ScanReport) HasBuildFailure() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Code == CodeModuleBuildFailed })
}
