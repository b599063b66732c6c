//go:build unix

package watch

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"formal/internal/sys/stamp"
)

func put(path, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
}

// Each change is asked about at once, with no time for an event to arrive late.
func TestChangeIsSeenAtOnce(t *testing.T) {
	for _, c := range []struct {
		name, watched string
		change        func() error
		holds         bool
	}{
		{"written in place", "a/f", func() error { return put("a/f", "longer") }, false},
		{"replaced", "a/f", func() error { return os.Rename("b/f", "a/f") }, false},
		{"removed", "a/f", func() error { return os.Remove("a/f") }, false},
		{"its folder swapped", "a/f", func() error { return errors.Join(os.Rename("a", "old"), os.Rename("b", "a")) }, false},
		{"created in a new folder", "new/deep/f", func() error { return put("new/deep/f", "") }, false},
		{"a link's target written", "soft/f", func() error { return put("a/f", "longer") }, false},
		{"a link turned", "soft/f", func() error { return errors.Join(os.Remove("soft"), os.Symlink("b", "soft")) }, false},
		{"written through a later name", "a/f", func() error { return errors.Join(os.Link("a/f", "later"), put("later", "longer")) }, false},
		{"written through another name", "c/hard", func() error { return put("b/f", "longer") }, false},
		{"written behind `..`", "a/../b/f", func() error { return put("b/f", "longer") }, false},
		{"written behind a link and `..`", "deep/../f", func() error { return put("c/f", "longer") }, false},
		{"a neighbour written", "a/f", func() error { return put("a/g", "") }, true},
	} {
		for _, events := range []bool{true, false} {
			t.Run(c.name, func(t *testing.T) {
				dir := t.TempDir()
				t.Chdir(dir)
				if err := errors.Join(put("a/f", "a"), put("b/f", "b"), put("c/f", "c"), os.Symlink("a", "soft"), os.Link("b/f", "c/hard"),
					put("c/d/f", ""), os.Symlink("c/d", "deep")); err != nil {
					t.Fatal(err)
				}
				w := New()
				defer w.Close()
				if !events {
					w.Close()
				}
				set := w.Watch(stamp.All([]string{dir + "/" + c.watched}))
				if !set.Holds() {
					t.Fatal("broken before any change")
				}
				if err := c.change(); err != nil {
					t.Fatal(err)
				}
				if set.Holds() != c.holds || !set.Renewed().Holds() {
					t.Errorf("with events=%v: holds=%v, and once renewed %v", events, set.Holds(), set.Renewed().Holds())
				}
			})
		}
	}
}

func TestNewFolderIsWatched(t *testing.T) {
	w := New()
	defer w.Close()
	file := filepath.Join(t.TempDir(), "new", "f")
	set := w.Watch(stamp.All([]string{file}))
	for _, text := range []string{"1", "22", "333"} {
		if !set.Holds() {
			t.Fatalf("broken before %q was written", text)
		}
		if err := errors.Join(os.RemoveAll(filepath.Dir(file)), put(file, text)); err != nil {
			t.Fatal(err)
		}
		if set = set.Renewed(); !set.Holds() || put(file, text+"more") != nil || set.Holds() {
			t.Fatalf("missed the write after %q", text)
		}
		set = set.Renewed()
	}
}

func TestFolderLeftUpwardBecomesALink(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	if err := errors.Join(put("a/g", ""), put("f", ""), put("c/d/g", ""), put("c/f", "c")); err != nil {
		t.Fatal(err)
	}
	w := New()
	defer w.Close()
	hadEvents := w.events != nil
	set := w.Watch(stamp.All([]string{dir + "/a/../f"}))
	if !set.Holds() || hadEvents && w.events == nil {
		t.Fatal("a path with `..` is not watched by events")
	}
	if err := errors.Join(os.RemoveAll("a"), os.Symlink("c/d", "a")); err != nil {
		t.Fatal(err)
	}
	if set = set.Renewed(); !set.Holds() || put("c/f", "longer") != nil || set.Holds() {
		t.Error("missed a write behind the link")
	}
}
