package export

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// A Change is a file that is not as it was committed.
type Change struct {
	Path string
	// Kind is "added", "removed" or "changed".
	Kind string
}

// Changes compares the working tree's source with a commit, by content.
func (r *Repository) Changes(ctx context.Context, commit string) ([]Change, error) {
	var changes []Change
	committed := map[string]bool{}
	w := walker{visit: func(_ *objects, file string, e entry) error {
		if e.mode == submoduleMode {
			return nil
		}
		committed[file] = true
		content, err := workingContent(filepath.Join(r.Dir, file), e.mode == linkMode)
		switch {
		case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
			changes = append(changes, Change{file, "removed"})
		case errors.Is(err, errOtherKind) || (err == nil && !isCheckoutOf(content, e.id)):
			changes = append(changes, Change{file, "changed"})
		default:
			return err
		}
		return nil
	}}
	if err := w.commit(ctx, r, commit, ""); err != nil {
		return nil, err
	}
	files, err := r.workingFiles(ctx, false)
	for _, file := range files {
		if _, err := os.Lstat(filepath.Join(r.Dir, file)); err == nil && !committed[file] {
			changes = append(changes, Change{file, "added"})
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, err
}

var errOtherKind = errors.New("another kind of file")

func workingContent(file string, isLink bool) ([]byte, error) {
	info, err := os.Lstat(file)
	switch {
	case err != nil:
		return nil, err
	case isLink && info.Mode().Type() == fs.ModeSymlink:
		target, err := os.Readlink(file)
		return []byte(filepath.ToSlash(target)), err
	case !isLink && info.Mode().IsRegular():
		return os.ReadFile(file)
	}
	return nil, errOtherKind
}

// isCheckoutOf reports whether content is the blob as git may check it out:
// unchanged, with CRLF line ends, or in place of a Git LFS pointer.
func isCheckoutOf(content []byte, blob string) bool {
	is := func(data []byte) bool {
		sum := newHash("blob", int64(len(data)), blob)
		sum.Write(data)
		return hex.EncodeToString(sum.Sum(nil)) == blob
	}
	return is(content) || is(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))) ||
		is(fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", sha256.Sum256(content), len(content)))
}
