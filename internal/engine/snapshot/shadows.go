package snapshot

import (
	"fmt"

	"formal/internal/sys/lists"
)

// refuseShadows fails if a deleted module has left an output under the name of one of the toolchain's, since Lean reads that in its place.
// It discards what may have been compiled against it.
func (t *taking) refuseShadows() error {
	for _, module := range t.snapshot.Modules {
		if module.Origin != Toolchain || t.snapshot.Module(module.Name) == nil {
			continue
		}
		if shadows := t.oleans(module.Name); len(shadows) > 0 {
			for _, built := range t.built {
				if built.IsEdited() || t.build.Compiled[built.Name.String()] {
					t.ArtifactCache.Discard(built.Olean)
				}
			}
			return fmt.Errorf("%s has no source, and hides Lean's own module %s\n  run `lake clean`, then run this again", shadows[0], module.Name)
		}
	}
	return nil
}

// leftBehind returns the outputs of moved modules that Lean could find on its search path, and those that may have been compiled against them.
func (t *taking) leftBehind() (oleans []string) {
	importsMoved := make([]bool, len(t.snapshot.Modules))
	for i, m := range t.snapshot.Modules {
		for _, at := range m.Imports {
			// The root of a program has no importer, and may well have a namesake.
			copies := lists.Filter(t.otherCopies[t.snapshot.Modules[at].Name], func(olean string) bool { return t.roots[olean].Olean == "" })
			oleans, importsMoved[i] = append(oleans, copies...), importsMoved[i] || importsMoved[at] || len(copies) > 0
		}
		// Lake tells Lean where each import is, but misses some under the module system.
		if importsMoved[i] && m.IsEdited() && m.IsModule {
			oleans = append(oleans, m.Olean)
		}
	}
	return oleans
}
