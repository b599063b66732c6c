package review

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/sys/git"
	"formal/internal/text/textfile"
	"formal/inventory"
)

// A repository is the git history of one package.
type repository struct {
	top string
	// prefix is the package's folder from the top: empty, or ending in a slash.
	prefix string
}

// openAt returns the repository around a folder, and the commit to compare with.
func openAt(ctx context.Context, root, rev string, mergeBase bool) (repo *repository, base string, err error) {
	repo = &repository{top: root}
	place, err := repo.git(ctx, "rev-parse", "--show-cdup", "--show-prefix")
	if err != nil {
		return nil, "", fmt.Errorf("%w\n  `formal diff` reads history: install git, and run it in a repository", err)
	}
	up, prefix, _ := strings.Cut(strings.TrimSuffix(place, "\n"), "\n")
	if repo.top, err = filepath.EvalSymlinks(root); err != nil {
		return nil, "", err
	}
	repo.top, repo.prefix = filepath.Join(repo.top, up), prefix
	base, err = repo.resolve(ctx, rev, mergeBase)
	return repo, base, err
}

// packagesAt returns the folders that have an inventory beside a lakefile at a commit.
func (r *repository) packagesAt(ctx context.Context, commit string, skip func(folder string) bool) (folders []string, err error) {
	listing, err := r.git(ctx, "ls-tree", "-r", "--name-only", "-z", commit)
	files := strings.Split(listing, "\x00")
	for _, file := range files {
		dir, name := path.Split(file)
		if name == inventory.FileName && !slices.ContainsFunc(strings.Split(dir, "/"), skip) &&
			slices.ContainsFunc(lake.Lakefiles, func(lakefile string) bool { return slices.Contains(files, dir+lakefile) }) {
			folders = append(folders, path.Clean(dir))
		}
	}
	return folders, err
}

// pin returns the toolchain that the package is pinned to at a commit, by the nearest file.
func (r *repository) pin(ctx context.Context, commit string) string {
	for at := *r; ; at.prefix, _ = path.Split(strings.TrimSuffix(at.prefix, "/")) {
		if _, data, err := at.at(ctx, commit)(lake.PinFile); err == nil || at.prefix == "" {
			line, _, _ := strings.Cut(textfile.Text(data), "\n")
			return strings.TrimSpace(line)
		}
	}
}

func (r *repository) git(ctx context.Context, args ...string) (string, error) {
	return git.Run(ctx, r.top, args...)
}

const fetchHint = "a shallow clone may lack it: fetch the history (in GitHub's checkout step, `fetch-depth: 0`)"

func (r *repository) resolve(ctx context.Context, rev string, mergeBase bool) (string, error) {
	commit, err := r.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}")
	if err != nil || strings.HasPrefix(commit, "^") {
		return "", fmt.Errorf("%q is not a commit of this repository\n  check the spelling; %s", rev, fetchHint)
	}
	if mergeBase {
		if commit, err = r.git(ctx, "merge-base", strings.TrimSpace(commit), "HEAD"); err != nil {
			return "", fmt.Errorf("%q and HEAD have no commit in common\n  %s", rev, fetchHint)
		}
	}
	return strings.TrimSpace(commit), nil
}

func (r *repository) workingTree(file string) (string, []byte, error) {
	data, err := textfile.Read(filepath.Join(r.top, r.prefix, file), inventory.MaxFileSize)
	return file, data, err
}

// at returns the package's files at a commit, or in the working tree if commit is empty.
func (r *repository) at(ctx context.Context, commit string) source {
	if commit == "" {
		return r.workingTree
	}
	return func(file string) (string, []byte, error) {
		name := short(commit) + ":" + file
		listing, err := r.git(ctx, "ls-tree", "--long", commit, "--", r.prefix+file)
		if err != nil {
			return name, nil, err
		}
		fields := strings.Fields(listing) // mode, type, object, size, path
		if len(fields) < 4 {
			return name, nil, fs.ErrNotExist
		}
		if size, _ := strconv.Atoi(fields[3]); size > inventory.MaxFileSize {
			return name, nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, inventory.MaxFileSize>>20)
		}
		text, err := r.git(ctx, "cat-file", "blob", fields[2])
		return name, []byte(text), err
	}
}

// rowsAt returns no row where there is no valid inventory, as a commit of work in progress may have none.
func (r *repository) rowsAt(ctx context.Context, commit string) map[leanname.Name]inventory.Row {
	if inv, _ := read(r.at(ctx, commit), inventory.FileName, inventory.ParseDraft); inv != nil {
		return byName(inv)
	}
	return nil
}

func short(commit string) string { return commit[:min(len(commit), 12)] }

// A step leads from one commit to another or, if to is empty, to the working tree.
type step struct{ from, to, name string }

// steps returns the commits since base that edit the inventory, oldest first, then the uncommitted changes.
func (r *repository) steps(ctx context.Context, base string) (steps []step, err error) {
	log, err := r.git(ctx, "rev-list", "--reverse", "--no-merges", "--full-history", base+"..HEAD", "--", r.prefix+inventory.FileName)
	if err != nil {
		return nil, err
	}
	for commit := range strings.FieldsSeq(log) {
		// The first commit of a shallow clone has no parent to compare with.
		if parent, err := r.resolve(ctx, commit+"^", false); err == nil {
			steps = append(steps, step{parent, commit, "commit " + short(commit)})
		}
	}
	head, err := r.resolve(ctx, "HEAD", false)
	return append(steps, step{head, "", "the uncommitted change"}), err
}

// touched returns the files that a step edits, from the repository's top.
func (r *repository) touched(ctx context.Context, s step) ([]string, error) {
	diff := []string{"diff", "--name-only", "--no-relative", "--no-renames", "--no-ext-diff", "-z", s.from}
	untracked := ""
	if s.to != "" {
		diff = append(diff, s.to)
	} else {
		var err error
		if untracked, err = r.git(ctx, "ls-files", "--others", "--exclude-standard", "--full-name", "-z", "--", r.prefix+"*.lean"); err != nil {
			return nil, err
		}
	}
	edited, err := r.git(ctx, append(diff, "--")...)
	return strings.Split(edited+untracked, "\x00"), err
}

// checkProofs flags each new statement that came without an edit to its proof's module:
// then the promise was fitted to the proof, or what changed is a notation or a definition elsewhere.
func (c *comparison) checkProofs(ctx context.Context, repo *repository, base string) error {
	if len(c.restated) == 0 {
		return nil
	}
	steps, err := repo.steps(ctx, base)
	if err != nil {
		return err
	}
	// The whole change comes last, for the histories that have no step to blame.
	pending := c.restated
	for _, s := range append(steps, step{from: base, name: "this change"}) {
		before, after := repo.rowsAt(ctx, s.from), repo.rowsAt(ctx, s.to)
		touched, err := repo.touched(ctx, s)
		if err != nil {
			return err
		}
		pending = slices.DeleteFunc(pending, func(row inventory.Row) bool {
			old, was := before[row.Name]
			now, is := after[row.Name]
			if !was || !is || !slices.ContainsFunc(edits(old.Content(), now.Content()), func(e edit) bool { return e.key == "statement" }) ||
				slices.ContainsFunc(touched, c.isSourceOf(now, repo.prefix)) {
				return false
			}
			c.add(Entry{Kind: StatementWithoutProof, Subject: row.Key, Breaks: true, Line: row.LineOf("statement")},
				"got another statement in %s, which does not touch its module `%s`", s.name, now.Module)
			return true
		})
	}
	return nil
}

// isSourceOf returns a test for the file of a row's module, given from the repository's top.
func (c *comparison) isSourceOf(row inventory.Row, prefix string) func(file string) bool {
	ending := "/" + strings.Join(row.Module.Components(), "/") + ".lean"
	if source := c.after.lock.Rows[row.Name.String()].Source; strings.HasSuffix("/"+source, ending) {
		source = path.Join(prefix, source)
		return func(file string) bool { return file == source }
	}
	// Only Lake knows the source folders, so with no lock any folder of the package will do.
	return func(file string) bool { return strings.HasPrefix(file, prefix) && strings.HasSuffix("/"+file, ending) }
}
