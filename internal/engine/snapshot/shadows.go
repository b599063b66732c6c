package snapshot

import "fmt"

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
