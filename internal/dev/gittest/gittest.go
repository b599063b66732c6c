// Package gittest makes git repositories for tests, whatever the user's own git settings.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A Repo is a repository in a folder that goes away with its test.
type Repo struct {
	t   testing.TB
	Dir string
}

// New returns an empty repository; flags go to `git init`.
func New(t testing.TB, flags ...string) Repo {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	r := Repo{t: t, Dir: dir}
	r.check(err)
	r.Git(append([]string{"init", "--quiet"}, flags...)...)
	return r
}

// Git runs git in the repository, and returns what it printed.
func (r Repo) Git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}, args...)...)
	// With a fixed date, the same files always give the same commit.
	const date = "2026-01-01T00:00:00Z"
	cmd.Dir, cmd.Env = r.Dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_DATE=" + date, "GIT_COMMITTER_DATE=" + date}
	output, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %q: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// Write writes files, by their paths in the repository.
func (r Repo) Write(files map[string]string) {
	r.t.Helper()
	for name, text := range files {
		r.check(os.WriteFile(r.place(name), []byte(text), 0o644))
	}
}

// Link makes name a symbolic link to target.
func (r Repo) Link(name, target string) {
	r.t.Helper()
	r.check(os.Symlink(target, r.place(name)))
}

// Remove removes a file or folder.
func (r Repo) Remove(name string) {
	r.t.Helper()
	r.check(os.RemoveAll(filepath.Join(r.Dir, name)))
}

// Commit commits every file that is not ignored, and returns the commit's hash.
func (r Repo) Commit() string {
	r.t.Helper()
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", "test")
	return r.Git("rev-parse", "HEAD")
}

func (r Repo) place(name string) string {
	path := filepath.Join(r.Dir, name)
	r.check(os.MkdirAll(filepath.Dir(path), 0o755))
	return path
}

func (r Repo) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}
