package snapshot

import (
	"context"
	"crypto/sha256"
	"os"
	"path/filepath"
	"strconv"

	"formal/internal/sys/stamp"
)

// HasOutlines reports whether statements of this package have been read before, and may be remembered.
func (p *Project) HasOutlines() bool { return p.Store.Get(p.key("outlines"), new(map[string]string)) }

// outlineDigests returns, for the modules that users edit, a digest of each one's outline: all of it but its
// proofs, comments and places. contents holds a digest of each module's own files. One that fails is left out.
func (t *taking) outlineDigests(ctx context.Context, contents []string) map[string]string {
	known, current := map[string]string{}, map[string]string{}
	t.Store.Get(t.key("outlines"), &known)
	// The build folder is locked, so the name is free, and what a killed run left is replaced.
	scratch := filepath.Join(t.Root, ".lake", "formal-outlines")
	var open []string
	var files [][2]string
	for i, module := range t.snapshot.Modules {
		if digest, ok := known[contents[i]]; ok {
			current[contents[i]] = digest
		} else if module.Origin <= Neighbour {
			open, files = append(open, contents[i]), append(files, [2]string{module.Olean, filepath.Join(scratch, strconv.Itoa(i))})
		}
	}
	if len(open) == 0 {
		return current
	}
	defer os.RemoveAll(scratch)
	if os.MkdirAll(scratch, 0o755) != nil || t.inspector.Outline(ctx, files) != nil {
		return current
	}
	for i, content := range open {
		if data, err := os.ReadFile(files[i][1]); err == nil {
			digest := sha256.Sum256(data)
			current[content] = string(digest[:])
		}
	}
	// An outline may have been read from another file than the one that was digested.
	if stamp.Hold(t.snapshot.Outputs) {
		t.Store.Put(t.key("outlines"), current)
	}
	return current
}
