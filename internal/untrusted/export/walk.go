package export

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A small commit can unfold into a huge tree, by naming one folder many times.
const (
	maxEntries    = 1_000_000
	maxBytes      = 16 << 30
	maxPathLength = 4096
)

var errTooLarge = errors.New("the commit is too large: the limits are 1,000,000 files and folders, 16 GiB, and 4,096 bytes for a path")

// A walker visits each source file of a commit and of its submodules, and each
// gitlink that .gitmodules does not list, for which a clone has an empty folder.
type walker struct {
	visit   func(o *objects, file string, e entry) error
	entries int
}

// commit walks a commit of r, whose files lie under prefix.
func (w *walker) commit(ctx context.Context, r *Repository, commit, prefix string) error {
	o, err := r.objects(ctx)
	if err != nil {
		return err
	}
	defer o.close()
	tree, err := o.treeOf(commit)
	if err != nil {
		return err
	}
	return w.tree(o, sync.OnceValues(func() (map[string]bool, error) { return o.submodules(tree) }), tree, prefix, "")
}

func (w *walker) tree(o *objects, submodules func() (map[string]bool, error), tree, prefix, folder string) error {
	entries, err := o.entries(tree)
	if err != nil {
		return err
	}
	for _, e := range entries {
		file := path.Join(folder, e.name)
		w.entries++
		var listed map[string]bool
		if e.mode == submoduleMode {
			if listed, err = submodules(); err != nil {
				return err
			}
		}
		switch {
		case w.entries > maxEntries || len(prefix)+len(file) > maxPathLength:
			err = errTooLarge
		case isOutput(e.name):
		case e.mode == folderMode:
			err = w.tree(o, submodules, e.id, prefix, file)
		case listed[file]:
			err = w.submodule(o.ctx, o.repo, e.id, prefix, file)
		default:
			err = w.visit(o, path.Join(prefix, file), e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) submodule(ctx context.Context, parent *Repository, commit, prefix, folder string) error {
	r, err := parent.Nested(ctx, folder)
	if err == nil {
		_, err = r.Resolve(ctx, commit)
	}
	if errors.Is(err, ErrAbsent) {
		return fmt.Errorf("submodule %q is not on this machine at commit %s, and nothing is fetched\n  run `git -C %s submodule update --init --recursive -- %s`",
			folder, commit, ShellWord(parent.Dir), ShellWord(folder))
	} else if err != nil {
		return err
	}
	return w.commit(ctx, r, commit, path.Join(prefix, folder))
}

// isOutput reports whether a path is Lake's or a compiled module, which no build may find there.
func isOutput(file string) bool {
	return slices.ContainsFunc(strings.Split(file, "/"), func(name string) bool {
		return name == ".lake" || strings.Contains(name+".", ".olean.")
	})
}

// ShellWord quotes text for a command that the user may paste. Control
// characters, which could act on a terminal, become question marks.
func ShellWord(text string) string {
	if plain, _ := regexp.MatchString(`^[\w@%+=:,./-]+$`, text); plain {
		return text
	}
	return "'" + regexp.MustCompile(`\pC`).ReplaceAllString(strings.ReplaceAll(text, "'", `'\''`), "?") + "'"
}
