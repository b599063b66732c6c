//go:build unix

package export

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"formal/internal/dev/gittest"
)

func open(t *testing.T, g gittest.Repo) *Repository {
	t.Helper()
	r, err := Open(g.Dir)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func wantFiles(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(file string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			data, _ := os.ReadFile(filepath.Join(dir, file))
			got[file] = string(data)
		}
		return err
	})
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
}

func TestCommitGivesTheCommittedSourceAndNothingElse(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		g := gittest.New(t, "--object-format="+format)
		const attributes = "Hidden.lean export-ignore\nA.lean export-subst ident filter=mine eol=crlf\n"
		g.Write(map[string]string{
			".gitattributes": attributes, "A.lean": "$Format:%H$ $Id$\n", "Hidden.lean": "hidden",
			".lake/build/A.trace": "x", "out/A.olean": "x", "out/A.olean.private": "x",
		})
		g.Link("B.lean", "A.lean")
		g.Link("absolute", filepath.Join(g.Dir, "A.lean"))
		g.Link("up", "..")
		g.Link("via-up", "up/x")
		commit := g.Commit()
		g.Write(map[string]string{"A.lean": "edited", "New.lean": "new"})
		g.Git("replace", g.Git("rev-parse", "HEAD:Hidden.lean"), g.Git("hash-object", "-w", "New.lean"))
		marker := filepath.Join(t.TempDir(), "ran")
		for _, key := range []string{"core.fsmonitor", "filter.mine.smudge", "filter.mine.clean"} {
			g.Git("config", key, "touch '"+marker+"'; cat")
		}

		r, dir := open(t, g), t.TempDir()
		omitted, err := r.Commit(t.Context(), commit, dir)
		if err != nil || !slices.Equal(omitted, []string{"absolute", "up", "via-up"}) {
			t.Errorf("omitted %q, %v", omitted, err)
		}
		wantFiles(t, dir, map[string]string{".gitattributes": attributes, "A.lean": "$Format:%H$ $Id$\n", "B.lean": "$Format:%H$ $Id$\n", "Hidden.lean": "hidden"})
		if _, err := r.Changes(t.Context(), commit); errors.Join(err, r.Worktree(t.Context(), t.TempDir())) != nil {
			t.Errorf("reading the working tree failed: %v", err)
		}
		if _, err := os.Stat(marker); err == nil {
			t.Error("git ran a command of the repository's configuration")
		}
	}
}

func TestSubmodules(t *testing.T) {
	inner, outer := gittest.New(t), gittest.New(t)
	inner.Write(map[string]string{"S.lean": "pinned"})
	inner.Commit()
	outer.Git("-c", "protocol.file.allow=always", "submodule", "add", inner.Dir, "sub dir")
	const listing = "[submodule \"any name\"]\n\tpath = \"sub dir\"\n"
	outer.Write(map[string]string{".gitmodules": listing})
	commit := outer.Commit()
	outer.Write(map[string]string{"sub dir/S.lean": "edited"})

	r, exported, copied := open(t, outer), t.TempDir(), t.TempDir()
	if _, err := r.Commit(t.Context(), commit, exported); errors.Join(err, r.Worktree(t.Context(), copied)) != nil {
		t.Fatal(err)
	}
	wantFiles(t, exported, map[string]string{".gitmodules": listing, "sub dir/S.lean": "pinned"})
	wantFiles(t, copied, map[string]string{".gitmodules": listing, "sub dir/S.lean": "edited"})

	outer.Remove("sub dir/.git")
	if _, err := r.Commit(t.Context(), commit, t.TempDir()); err == nil || !strings.Contains(err.Error(), "submodule update --init --recursive -- 'sub dir'") {
		t.Errorf("an absent submodule gave %v", err)
	}
}

func TestAGitlinkThatIsNoSubmoduleIsAnEmptyFolder(t *testing.T) {
	for _, files := range []map[string]string{{"A.lean": "a"}, {".gitmodules": ""}, {".gitmodules": "[submodule \"left/over\"]\npath = other\n"}} {
		g := gittest.New(t)
		g.Write(files)
		g.Git("update-index", "--add", "--cacheinfo", "160000,"+g.Commit()+",left/over")
		g.Git("commit", "-m", "x")
		r, commit, dir := open(t, g), g.Git("rev-parse", "HEAD"), t.TempDir()
		if _, err := r.Commit(t.Context(), commit, dir); err != nil {
			t.Fatal(err)
		}
		if entries, err := os.ReadDir(filepath.Join(dir, "left/over")); err != nil || len(entries) > 0 {
			t.Errorf("the folder holds %v, %v", entries, err)
		}
		if changes, err := r.Changes(t.Context(), commit); err != nil || len(changes) > 0 {
			t.Errorf("changes are %v, %v", changes, err)
		}
	}
}

func TestDamagedCommitsAreRefused(t *testing.T) {
	g := gittest.New(t)
	g.Write(map[string]string{"A.lean": "a", "B.lean": "b"})
	commit := g.Commit()
	object := func(file string) string {
		id := g.Git("rev-parse", "HEAD:"+file)
		return ".git/objects/" + id[:2] + "/" + id[2:]
	}
	g.Write(map[string]string{"tree": "100644 ..\x00" + strings.Repeat("x", 20)})
	escaping := g.Git("commit-tree", "-m", "x", g.Git("hash-object", "-w", "--literally", "-t", "tree", "tree"))
	if err := os.Rename(filepath.Join(g.Dir, object("B.lean")), filepath.Join(g.Dir, object("A.lean"))); err != nil {
		t.Fatal(err)
	}
	for commit, want := range map[string]string{commit: "does not match its hash", escaping: "git would not check out"} {
		if _, err := open(t, g).Commit(t.Context(), commit, t.TempDir()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for _, rev := range []string{"nowhere", "--all"} {
		if _, err := open(t, g).Resolve(t.Context(), rev); !errors.Is(err, ErrAbsent) {
			t.Errorf("%s gave %v", rev, err)
		}
	}
}

func TestOnlyTheUsersOwnLinksLeadToCheckouts(t *testing.T) {
	private, g := gittest.New(t), gittest.New(t)
	g.Link("committed", filepath.Dir(private.Dir))
	g.Commit()
	g.Link("own", filepath.Dir(private.Dir))
	if _, err := open(t, g).Nested(t.Context(), "own/"+filepath.Base(private.Dir)); err != nil {
		t.Error(err)
	}
	if _, err := open(t, g).Nested(t.Context(), "committed/"+filepath.Base(private.Dir)); err == nil || !strings.Contains(err.Error(), "committed symbolic link") {
		t.Errorf("a committed link gave %v", err)
	}
}

func TestWorktreeAndChanges(t *testing.T) {
	g := gittest.New(t)
	g.Write(map[string]string{".gitignore": "gen/", "Edited.lean": "old", "Gone.lean": "x", "Windows.lean": "a\nb\n"})
	commit := g.Commit()
	g.Remove("Gone.lean")
	g.Write(map[string]string{
		"Edited.lean": "new", "Windows.lean": "a\r\nb\r\n", "p/New.lean": "new", "gen/Ignored.lean": "ignored",
		".env": "MADE_UP=1", ".lake/Output.lean": "x",
	})
	r, dir := open(t, g), t.TempDir()
	if err := r.Worktree(t.Context(), dir); err != nil {
		t.Fatal(err)
	}
	wantFiles(t, dir, map[string]string{".gitignore": "gen/", "Edited.lean": "new", "Windows.lean": "a\r\nb\r\n", "p/New.lean": "new", "gen/Ignored.lean": "ignored"})
	changes, err := r.Changes(t.Context(), commit)
	if want := []Change{{"Edited.lean", "changed"}, {"Gone.lean", "removed"}, {"p/New.lean", "added"}}; err != nil || !slices.Equal(changes, want) {
		t.Errorf("changes are %v, %v; want %v", changes, err, want)
	}
}
