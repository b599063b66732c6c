package rules

import (
	"fmt"
	"slices"
	"strings"

	"formal/internal/lean/decl"
	"formal/internal/report"
	"formal/internal/sys/lists"

	"golang.org/x/mod/semver"
)

// Unfinished says why a row can be no pass even if nothing is found against it. It is nil for most.
func (r *RowFacts) Unfinished() error {
	if r.ReadErr != nil && r.Decl != nil {
		return fmt.Errorf("could not read the statement of `%s`: %w", r.Row.Key, r.ReadErr)
	}
	return undecided(r.Assumptions)
}

func undecided(all []Assumption) error {
	for _, a := range all {
		if a.Kind == decl.CauseUndecided {
			return fmt.Errorf("a kernel could not decide `%s`: %s\n  raise --memory, split the proof, or use Lean's kernel alone: --kernel lean", NameOf(a.Decl), a.Reason)
		}
	}
	return nil
}

// hasKnownBugs reports whether proofs of False have been published for a release's kernel. 4.34.0-rc1 came before the fixes.
func hasKnownBugs(release string) bool {
	number, _, _ := strings.Cut(release, "-")
	return semver.Compare("v"+number, "v4.33.1") < 0 || release == "4.34.0-rc1"
}

// kernelsUsed returns the kernels that ran, given those that were asked for, and what a reader should know of them.
func kernelsUsed(src *SourceMap, asked []string, toolchain report.Toolchain, assumptions [][]Assumption) (kernels []string, notes []report.Note) {
	kernels = slices.Clone(asked)
	if slices.Equal(asked, []string{report.LeanKernel}) && hasKnownBugs(toolchain.Resolved) {
		notes = append(notes, report.Note{Kind: report.NoteKernelHasKnownBugs,
			Message: fmt.Sprintf("only the kernel of Lean %s was asked, and that accepts published proofs of `False`; add `--kernel formal`", toolchain.Resolved)})
	}
	seen := map[decl.Ref]bool{}
	for _, all := range assumptions {
		for _, a := range all {
			if a.Kind != decl.CauseUndecided && a.Kind != decl.CauseLeftToLean || seen[a.Decl.Ref] {
				continue
			}
			note := report.Note{Kind: report.NoteKernelUndecided, Message: fmt.Sprintf("a kernel could not decide `%s`: %s", NameOf(a.Decl), a.Reason)}
			if a.Kind == decl.CauseLeftToLean {
				note = report.Note{Kind: report.NoteLeftToLean, Message: fmt.Sprintf("the built-in kernel could not decide `%s` of %s; Lean's accepts it", NameOf(a.Decl), a.Decl.Module)}
				kernels = append(kernels, report.LeanKernel)
			}
			note.Location = src.Location(a.Decl)
			seen[a.Decl.Ref], notes = true, append(notes, note)
		}
	}
	return lists.SortedSet(kernels), notes
}
