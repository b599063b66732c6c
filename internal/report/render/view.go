package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/inventory"
)

// A view is what the formats show of a report. Its JSON form feeds the HTML page.
type view struct {
	Command string `json:"command"`
	Passed  bool   `json:"passed"`
	// Summary is one line, which ends with the first failing constant.
	Summary  string           `json:"summary"`
	Facts    []fact           `json:"facts"`
	Items    []item           `json:"-"`
	Notes    []report.Note    `json:"notes"`
	Claim    *report.Claim    `json:"claim"`
	Coverage *report.Coverage `json:"coverage"`
	Trusted  []trusted        `json:"trusted"`
	Tables   []table          `json:"tables,omitempty"`

	// One of the reports is set.
	blueprint *report.BlueprintReport
	check     *report.Report
	scan      *report.ScanReport
	// unfinished counts the rows that the audit did not get to judge.
	unfinished int
	// home is where a finding with no place of its own is shown.
	home report.Location
}

type fact struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

// An item is a finding, with what a scan adds to it.
type item struct {
	report.Finding
	// Tainted names the declarations that rest on it, those new since the baseline first.
	Tainted []string `json:"-"`
	// Rows are those that fail for this reason, if several do.
	Rows []string `json:"rows,omitempty"`
	// Known says that the baseline excuses it.
	Known bool `json:"known,omitempty"`
}

func itemsOf(findings []report.Finding) []item {
	return lists.Map(findings, func(f report.Finding) item { return item{Finding: f} })
}

type trusted struct {
	report.TrustedCode
	Rows []string `json:"rows"`
}

func checkView(r *report.Report) *view {
	v := &view{Command: "check", Notes: r.Notes, Claim: r.Claim, Coverage: r.Coverage, check: r, home: report.Location{File: inventory.FileName}}
	v.Items = itemsOf(r.AllFindings())
	var failing []string
	index := map[report.TrustedCode]int{}
	for _, c := range r.Constants {
		if c.Verdict != report.OK || len(c.Findings) > 0 {
			failing = append(failing, c.Name)
		}
		if c.Verdict == report.Unfinished || c.Evidence == report.Unknown {
			v.unfinished++
		}
		for _, code := range c.TrustedBase {
			if _, ok := index[code]; !ok {
				index[code], v.Trusted = len(v.Trusted), append(v.Trusted, trusted{TrustedCode: code})
			}
			v.Trusted[index[code]].Rows = append(v.Trusted[index[code]].Rows, c.Name)
		}
	}
	seal := "not sealed"
	if r.Sealed {
		seal = "sealed"
	}
	v.addFacts(r.Origin, r.Replay, r.Kernels, r.Shard, r.Allowlist)
	v.addFact("inventory", seal)
	v.addFact("evidence", evidenceCounts(r.Evidence))

	v.Passed = len(failing) == 0 && len(v.Items) == 0
	parts := []string{fmt.Sprintf("%d of %s passed", len(r.Constants)-len(failing), report.Count(len(r.Constants), "row"))}
	if pending := r.Evidence[report.Pending]; pending > 0 {
		parts = append(parts, fmt.Sprintf("%d pending", pending))
	}
	if v.unfinished > 0 {
		parts = append(parts, fmt.Sprintf("the audit of %d did not finish", v.unfinished))
	}
	if len(r.Findings) > 0 {
		parts = append(parts, report.Count(len(r.Findings), "finding")+" on the whole package")
	}
	if len(failing) > 0 {
		parts = append(parts, "first failing constant: "+failing[0])
	}
	v.Summary = strings.Join(parts, "; ")
	return v
}

func evidenceCounts(counts map[report.Evidence]int) string {
	var parts []string
	for _, e := range []report.Evidence{report.Proved, report.ProvedConditional, report.Assumed, report.Defined, report.Pending, report.NotRefuted, report.NotProved, report.Unknown} {
		if counts[e] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[e], e))
		}
	}
	return strings.Join(parts, ", ")
}

func scanView(r *report.ScanReport) *view {
	v := &view{Command: "scan", Notes: r.Notes, scan: r, home: report.Location{File: "lean-toolchain"}}
	v.Items = itemsOf(r.Findings)
	failing, known, first := map[report.Step]bool{}, 0, ""
	for _, c := range r.Causes {
		var fresh, old []string
		for _, t := range c.Tainted {
			if t.Known || c.Known {
				old = append(old, t.Name)
			} else {
				fresh, failing[t.Step], first = append(fresh, t.Name), true, cmp.Or(first, t.Name)
			}
		}
		if c.Known {
			known++
		}
		v.Items = append(v.Items, item{Finding: c.Finding, Tainted: slices.Concat(fresh, old), Known: c.Known})
	}
	v.addFacts(r.Origin, r.Replay, r.Kernels, r.Shard, r.Allowlist)
	v.addFact("axioms reached", list(r.Assumptions))
	v.addProgress(r)

	v.Passed = len(r.Findings) == 0 && known == len(r.Causes)
	parts := []string{fmt.Sprintf("scanned %s in %s", report.Count(r.Declarations, "declaration"), report.Count(len(r.Modules), "module"))}
	if causes := len(r.Causes) - known; causes > 0 {
		parts = append(parts, fmt.Sprintf("%d tainted by %s", len(failing), report.Count(causes, "root cause")))
	}
	if known > 0 {
		parts = append(parts, report.Count(known, "root cause")+" in the baseline")
	}
	if len(r.Findings) > 0 {
		parts = append(parts, report.Count(len(r.Findings), "finding")+" on the whole package")
	}
	if first != "" {
		parts = append(parts, "first failing constant: "+first)
	}
	v.Summary = strings.Join(parts, "; ")
	return v
}

func (v *view) addFact(label, value string) {
	if value != "" {
		v.Facts = append(v.Facts, fact{label, value})
	}
}

func (v *view) addFacts(origin report.Origin, replay report.Replay, kernels []string, shard *report.Shard, allowlist []string) {
	lean := origin.Toolchain.Resolved
	if origin.Toolchain.Commit != "" {
		lean += " (" + shortCommit(origin.Toolchain.Commit) + ")"
	}
	v.addFact("Lean", lean)
	commit := shortCommit(origin.Commit)
	if commit != "" && !origin.WorktreeClean {
		commit += " with uncommitted changes"
	}
	v.addFact("commit", commit)
	if shard != nil {
		v.addFact("shard", fmt.Sprintf("%d of %d", shard.Index, shard.Count))
	}
	v.addFact("kernel replay", string(replay))
	v.addFact("kernels", strings.Join(kernels, ", "))
	v.addFact("allowlist", list(allowlist))
}

func outcome(passed bool) string {
	if passed {
		return "ok"
	}
	return "failed"
}

// failures returns the items that the baseline does not excuse.
func (v *view) failures() []item {
	return lists.Filter(v.Items, func(it item) bool { return !it.Known })
}

func shortCommit(commit string) string { return commit[:min(len(commit), 12)] }

func list(words []string) string { return cmp.Or(strings.Join(words, ", "), "none") }

// firstNames lists the first names, and counts the rest.
func firstNames(names []string) string { return someNames(names, 5) }

func someNames(names []string, shown int) string {
	if len(names) <= shown+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// shortChain writes a path, without the middle of a long one.
func shortChain(path []report.Step) string {
	const head, tail = 3, 4
	if len(path) <= head+tail+1 {
		return report.Chain(path)
	}
	return fmt.Sprintf("%s → … %d more … → %s", report.Chain(path[:head]), len(path)-head-tail, report.Chain(path[len(path)-tail:]))
}

func coveredBy(c report.Criterion) string {
	if c.Status == "waived" {
		return c.WaiverKind + ": " + c.WaiverReason
	}
	return firstNames(c.Rows)
}

func claimLabel(c *report.Claim) string {
	if c.Holds {
		return "claim"
	}
	return "claim that does not hold"
}
