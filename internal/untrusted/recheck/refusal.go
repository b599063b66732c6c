package recheck

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"formal/internal/lean/lake"
)

// maxWritable bounds the paths that a build may write, and so how often it is started again.
const maxWritable = 1000

// answerRefusal returns nil if it has granted what the build was refused, so that Lake can go on. Otherwise there is no verdict.
func (w *workspace) answerRefusal(ctx context.Context, refused *lake.RefusedError) error {
	if err := w.box.WaitForWriters(ctx); err != nil {
		return err
	}
	granted := false
	for _, file := range refused.Files {
		for _, p := range w.reused {
			if lake.Within(w.toUserPaths(p.link), w.toUserPaths(file)) {
				return p.unusable("stale or partial")
			}
		}
		granted = w.grantHashFile(file) || granted
	}
	if granted {
		return nil
	}
	return fmt.Errorf("%w\n  a build may write only in its build folder, and has no network; reuse a git dependency that needs more with --prebuilt NAME", refused)
}

// grantHashFile lets the build write the FILE.hash in which Lake remembers the hash of a FILE among
// the sources. The grant is for that one new file, so nothing of the commit can be changed or shadowed.
func (w *workspace) grantHashFile(path string) bool {
	hashed, isHash := strings.CutSuffix(path, ".hash")
	dir, err := w.inside(filepath.Dir(path))
	if _, absent := os.Lstat(hashed); !isHash || err != nil || absent != nil || len(w.writable) >= maxWritable {
		return false
	}
	file, err := os.OpenFile(filepath.Join(dir, filepath.Base(path)), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644)
	if err != nil {
		return false
	}
	w.writable = append(w.writable, file.Name())
	return file.Close() == nil
}
