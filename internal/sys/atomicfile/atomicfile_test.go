//go:build unix

package atomicfile

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestWrite(t *testing.T) {
	path, link := filepath.Join(t.TempDir(), "new", "file"), filepath.Join(t.TempDir(), "link")
	must(0, Write(path, []byte("old")))
	if mode := must(os.Stat(path)).Mode(); mode != 0o644 {
		t.Errorf("a new file has mode %v", mode)
	}
	must(0, os.Chmod(path, 0o700))
	must(0, os.Symlink(path, link))
	reader := must(os.Open(path))
	defer reader.Close()

	must(0, Write(link, []byte("new")))
	if text, mode := must(os.ReadFile(path)), must(os.Stat(path)).Mode(); string(text) != "new" || mode != 0o700 {
		t.Errorf("the link's target holds %q with mode %v", text, mode)
	}
	if text := must(io.ReadAll(reader)); string(text) != "old" {
		t.Errorf("a reader that had the file open sees %q", text)
	}
	if left := must(os.ReadDir(filepath.Dir(path))); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}
