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

// noData matches sources, documents and the files of git and Lake, which change with most revisions.
var noData = regexp.MustCompile(`^(?:\.git|lakefile\.|lake-manifest\.json$|lean-toolchain$)|\.(?:lean|md|hash|trace)$`)

// checkoutData stands for the files that a git dependency's modules may read, since their strings are not followed.
type checkoutData struct {
	digest string
	// modified is when one was last written, or may have come or gone.
	modified int64
	paths    []string
}

func dataOf(p lake.Dependency) (data checkoutData) {
	// The package may lie in a folder of its checkout.
	top := cmp.Or(strings.TrimSuffix(p.Head, filepath.Join(".git", "HEAD")), p.Dir)
	var digests []string
	walkInputs(top, func(inner string, isFolder bool) {
		if !isFolder && noData.MatchString(filepath.Base(inner)) {
			return
		}
		path := filepath.Join(top, inner)
		if !isFolder {
			digests = append(digests, inner, digestMemo{}.of(path).SHA256)
		}
		data.paths, data.modified = append(data.paths, path), max(data.modified, stamp.Of(path).Modified)
	})
	data.digest = cache.Key(digests...)
	return data
}

// readsCheckout reports whether a git dependency's module may read the files around it.
func (c candidate) readsCheckout() bool {
	return c.Origin == Dependency && !c.isPrecious && (c.now.Reads || c.now.Computed || len(c.now.Files) > 0)
}

// hasOtherData reports whether those files are not as they were for the compile. Times decide where the ledger cannot.
func (t *taking) hasOtherData(c candidate) bool {
	switch {
	case c.justCompiled || !c.readsCheckout():
		return false
	case c.isNew() || c.was.Data == "":
		return t.packages.around(c.Module).data().modified > c.now.Trace.Modified
	}
	return c.was.Data != c.now.Data
}

// addCheckoutData fills in the digest of those files, and has the snapshot watch them, once for each package in noted.
func (t *taking) addCheckoutData(c *candidate, noted map[string]bool) {
	if !c.readsCheckout() {
		return
	}
	p := t.packages.around(c.Module)
	if c.now.Data = p.data().digest; !noted[p.Dir] {
		for _, path := range p.data().paths {
			t.alsoRead[path] = true
		}
	}
	noted[p.Dir] = true
}
