// Package export writes the source of a git commit or working tree into an
// empty folder, and says how a working tree differs from a commit.
//
// The repository may be a stranger's, configuration included. So git is only
// asked for names and raw objects: no hook, filter, attribute, replacement or
// remote has any effect, and every object is checked against its hash.
package export

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"formal/internal/sys/proc"
)

// A Repository is a git checkout.
type Repository struct {
	Dir string // absolute, and holds .git
}

// A Revision is a commit and its tree, as hashes.
type Revision struct{ Commit, Tree string }

// ErrAbsent means that a checkout or an object is not on this machine.
var ErrAbsent = errors.New("not on this machine")

// Open returns the checkout whose top is dir. It does not search, since git
// would also accept a folder of committed files that looks like a repository.
func Open(dir string) (*Repository, error) {
	if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil {
		return nil, fmt.Errorf("a git checkout at %s: %w", dir, ErrAbsent)
	}
	dir, err := filepath.EvalSymlinks(dir)
	return &Repository{Dir: dir}, err
}

// Nested returns the checkout at a path within r. The user's own symbolic
// links are followed; a committed one could lead to any repository of theirs.
func (r *Repository) Nested(ctx context.Context, path string) (*Repository, error) {
	for part := filepath.Clean(path); filepath.IsLocal(part) && part != "."; part = filepath.Dir(part) {
		if _, err := os.Readlink(filepath.Join(r.Dir, part)); err != nil {
			continue
		}
		if own, err := r.Untracked(ctx, part); err != nil {
			return nil, err
		} else if !own {
			return nil, fmt.Errorf("%q is reached through the committed symbolic link %q, which is not followed", path, part)
		}
	}
	return Open(filepath.Join(r.Dir, path))
}

// Untracked reports whether git tracks nothing at or beneath path, a path
// within r, which is also in no submodule and behind no tracked link.
func (r *Repository) Untracked(ctx context.Context, path string) (bool, error) {
	tracked, err := r.list(ctx, "--cached")
	path = filepath.ToSlash(path) + "/"
	for _, file := range tracked {
		if path == "./" || strings.HasPrefix(file+"/", path) || strings.HasPrefix(path, file+"/") {
			return false, nil
		}
	}
	return err == nil, err
}

// IsHash reports whether text is the full name of a git object.
func IsHash(text string) bool {
	matched, _ := regexp.MatchString(`^([0-9a-f]{40}|[0-9a-f]{64})$`, text)
	return matched
}

// Resolve returns the commit that rev names, or ErrAbsent.
func (r *Repository) Resolve(ctx context.Context, rev string) (Revision, error) {
	name, err := r.output(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", rev+"^{commit}")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return Revision{}, fmt.Errorf("commit %q of %s: %w", rev, r.Dir, ErrAbsent)
	} else if err != nil {
		return Revision{}, err
	}
	objects, err := r.objects(ctx)
	if err != nil {
		return Revision{}, err
	}
	defer objects.close()
	commit := strings.TrimSpace(name)
	tree, err := objects.treeOf(commit)
	return Revision{Commit: commit, Tree: tree}, err
}

func (r *Repository) command(args ...string) *exec.Cmd {
	cmd := exec.Command("git", append([]string{
		"--git-dir=" + filepath.Join(r.Dir, ".git"), "--work-tree=" + r.Dir, "--no-replace-objects",
		"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull,
	}, args...)...)
	cmd.Dir = r.Dir
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "GIT_") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	// A partial clone would fetch what it lacks; older gits know only the second variable.
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_OPTIONAL_LOCKS=0")
	return cmd
}

func (r *Repository) output(ctx context.Context, args ...string) (string, error) {
	cmd := r.command(args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := proc.Run(ctx, cmd); err != nil {
		return "", fmt.Errorf("`git %s` in %s: %w\n  %s", args[0], r.Dir, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout.String(), nil
}

// list runs `git ls-files`, which reads no file's content.
func (r *Repository) list(ctx context.Context, args ...string) ([]string, error) {
	names, err := r.output(ctx, append([]string{"ls-files", "-z"}, args...)...)
	return strings.FieldsFunc(names, func(c rune) bool { return c == 0 }), err
}
