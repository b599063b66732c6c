package snapshot

import (
	"context"
	"slices"
	"strings"

	"formal/internal/lean/leanname"
	"formal/internal/lean/olean"
	"formal/internal/sys/parallel"
	"formal/internal/sys/stamp"
)

// HasOutlines reports whether statements of this package have been read before, and may be remembered.
func (p *Project) HasOutlines() bool { return p.Store.Get(p.key("outlines"), new(map[string]string)) }

// IsWritten reports whether someone gave a declaration its name, or other code to run. Its spelling alone does not tell.
// entries gives those of its module.
func IsWritten(name leanname.Name, entries func(olean.Extension) olean.Entries) bool {
	return !name.HasMacroScopes() && entries(olean.Ranges).Has(name) || entries(olean.ImplementedBy).Has(name) || entries(olean.Externs).Has(name)
}

// LooksLeftOver reports whether a name is like those of the lemmas that tactics leave behind.
// An outline leaves out such a theorem, unless someone wrote it.
func LooksLeftOver(name leanname.Name) bool {
	return slices.ContainsFunc(name.Public().Components(), func(part string) bool {
		stem := strings.TrimRight(part, "0123456789_")
		return strings.HasPrefix(part, "_") || stem != part && slices.Contains([]string{"", "eq", "match", "proof", "omega"}, stem)
	})
}

func outlineOf(module *olean.Module) (digest string, err error) {
	entries := map[olean.Extension]olean.Entries{}
	for _, extension := range []olean.Extension{olean.Ranges, olean.ImplementedBy, olean.Externs} {
		if entries[extension], err = module.Entries(extension); err != nil {
			return "", err
		}
	}
	sum, err := module.Outline(func(name leanname.Name) (mark, counts bool) {
		written := IsWritten(name, func(extension olean.Extension) olean.Entries { return entries[extension] })
		return written, written || !LooksLeftOver(name)
	})
	return string(sum[:]), err
}

// outlineDigests returns, for the modules that users edit, a digest of each one's outline: all of it but its
// proofs, comments and places. contents holds a digest of each module's own files. One that fails is left out.
func (t *taking) outlineDigests(ctx context.Context, contents []string) map[string]string {
	known, current := map[string]string{}, map[string]string{}
	t.Store.Get(t.key("outlines"), &known)
	var open []int
	for i, module := range t.snapshot.Modules {
		if digest, ok := known[contents[i]]; ok {
			current[contents[i]] = digest
		} else if module.IsEdited() {
			open = append(open, i)
		}
	}
	digests := make([]string, len(open))
	_ = parallel.Each(ctx, t.Jobs, len(open), 1, func(_, i int) error {
		if module, err := t.compiled.open(t.snapshot.Modules[open[i]]); err == nil {
			if digest, err := outlineOf(module.Module); err == nil {
				digests[i] = digest
			}
		}
		return nil
	})
	for i, digest := range digests {
		if digest != "" {
			current[contents[open[i]]] = digest
		}
	}
	// An outline may have been read from another file than the one that was digested.
	if len(open) > 0 && stamp.Hold(t.snapshot.Outputs) {
		t.Store.Put(t.key("outlines"), current)
	}
	return current
}
