package snapshot

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"formal/internal/engine/cache"
	"formal/internal/lean/lake"
	"formal/internal/sys/stamp"
)

// noData matches sources and the files of git and Lake, which change with most revisions.
var noData = regexp.MustCompile(`^(?:\.git|lakefile\.|lake-manifest\.json$|lean-toolchain$)|\.(?:lean|hash|trace)$`)

// checkoutData stands for the files that a git dependency's modules may read, since their strings are not followed.
type checkoutData struct {
	digest string
	// These are the latest times of the files and their folders.
	modified, changed int64
	paths             []string
}

func dataOf(p lake.Dependency, outputs buildFolders) (data checkoutData) {
	// The package may lie in a folder of its checkout.
	top := cmp.Or(strings.TrimSuffix(p.Head, filepath.Join(".git", "HEAD")), p.Dir)
	var digests []string
	walkInputs(top, func(inner string, isFolder bool) {
		path := filepath.Join(top, inner)
		if !isFolder && noData.MatchString(filepath.Base(inner)) || outputs.hold(path) {
			return
		}
		if !isFolder {
			digests = append(digests, inner, digestMemo{}.of(path).SHA256)
		}
		file := stamp.Of(path)
		data.paths, data.modified, data.changed = append(data.paths, path), max(data.modified, file.Modified), max(data.changed, file.Changed)
	})
	data.digest = cache.Key(digests...)
	return data
}

// readsCheckout reports whether a git dependency's module may read the files around it.
func (c candidate) readsCheckout() bool {
	return c.Origin == Dependency && !c.isPrecious && (c.now.Reads || c.now.Computed || len(c.now.Files) > 0)
}

// checkoutOf reads those files once after each build, and has the snapshot watch them.
func (t *taking) checkoutOf(module Module) checkoutData {
	p := t.packages.around(module)
	if _, isKnown := t.checkouts[p.Dir]; !isKnown {
		t.checkouts[p.Dir] = dataOf(p.Dependency, t.buildFolders)
		for _, path := range t.checkouts[p.Dir].paths {
			t.alsoRead[path] = true
		}
	}
	return t.checkouts[p.Dir]
}

// standingByCheckout asks whether those files are as they were for the compile. Times decide where the ledger cannot.
func (t *taking) standingByCheckout(c candidate) standing {
	if !c.readsCheckout() {
		return current
	}
	hasChanged := c.was.Data != c.now.Data
	if data := t.checkoutOf(c.Module); c.isNew() || c.was.Data == "" {
		hasChanged = !c.justCompiled && data.modified > c.now.Trace.Modified
		if _, start, inPlace := t.compileStart(c); inPlace && !c.now.Writes {
			hasChanged = data.changed >= start
		}
	}
	switch {
	case !hasChanged:
		return current
	case c.justCompiled:
		return folderChanged
	}
	return stale
}
