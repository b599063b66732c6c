package snapshot

import (
	"context"
	"fmt"
	"slices"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/sys/lists"
)

func isMathlib(d lake.Dependency) bool { return d.Name == "mathlib" && !d.ByPath && !d.Overridden }

// refuseToBuildMathlib fails if the modules import a part of Mathlib that has no outputs. Compiling it takes hours,
// and downloading it a minute. A recheck is spared: it rebuilds on purpose.
func (t *taking) refuseToBuildMathlib(ctx context.Context) error {
	at := slices.IndexFunc(t.Dependencies, isMathlib)
	if at < 0 || t.Confine != nil {
		return nil
	}
	f := newFinder(t.finder.Layout)
	isOutside := func(source string) bool { return !lake.Within(t.Dependencies[at].Dir, source) }
	missing := lists.Filter(f.guessForeignImports(t.requested, isOutside), func(module leanname.Name) bool {
		return module.HasPrefix(leanname.Of("Mathlib")) && len(f.sources(module)) > 0 && len(f.oleans(module)) == 0
	})
	// Lake may have them in its artifact cache.
	if stale, err := t.Stale(ctx, missing[:min(len(missing), 1)]); err != nil || len(stale) == 0 {
		return err
	}
	return fmt.Errorf("Mathlib's module %s is not built, and compiling Mathlib can take hours\n"+ //nolint:staticcheck // a proper name
		"  run `lake exe cache get` to download it, or `lake build +%[1]s` to compile it all the same", missing[0])
}
