// Package review says what a change does to a package's promises. It reads
// only the inventory, the lock and the baseline, in git and in the working tree: no build, no Lean.
package review

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/lake"
	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/inventory"
)

// Schema names the version of Report's JSON form.
const Schema = "formal-diff/1"

// A Report lists the differences between a commit and the working tree.
type Report struct {
	Schema string `json:"schema"`
	// Base is the commit that the working tree is compared with.
	Base string `json:"base"`
	// Entries has those that break a promise first.
	Entries []Entry `json:"entries"`
	// Digest stands for the entries that break a promise, if any do. Approved says that a reviewer gave it.
	Digest   string `json:"digest,omitempty"`
	Approved bool   `json:"approved,omitempty"`
}

// An Entry is one difference.
type Entry struct {
	Kind Kind `json:"kind"`
	// Package is its folder, from the repository's top, where every package was compared and it is not the top.
	Package string `json:"package,omitempty"`
	// Subject is the row, definition, assumption, table, citation or file that differs.
	Subject string `json:"subject"`
	Message string `json:"message"`
	// Breaks says that a promise of the base was removed or changed.
	Breaks bool `json:"breaks"`
	// Line is the place in today's inventory, if there is one.
	Line int `json:"line,omitempty"`
	// Text is what was added or removed; Change holds both sides of what was edited.
	Text   string         `json:"text,omitempty"`
	Change *report.Change `json:"change,omitempty"`
	// Plain is the row's sealed statement as printed without the package's notation, if that took part.
	Plain string `json:"plain,omitempty"`
	// Rows are the promises of the base that it bears on, if Subject is not one.
	Rows []string `json:"rows,omitempty"`
	// IsConsequence marks a row that changed only by the definitions under it.
	IsConsequence bool `json:"-"`

	// sealed covers what both locks hold for Subject, which the texts may not show.
	sealed string
}

// A Kind is the stable name of a kind of difference.
type Kind string

// The kinds of difference.
const (
	PromiseAdded          Kind = "PromiseAdded"
	PromiseRemoved        Kind = "PromiseRemoved"
	PromiseReworded       Kind = "PromiseReworded"
	PromiseChanged        Kind = "PromiseChanged"
	PromiseProved         Kind = "PromiseProved"
	PromiseRenamed        Kind = "PromiseRenamed"
	ToolchainChanged      Kind = "ToolchainChanged"
	DefinitionRemoved     Kind = "DefinitionRemoved"
	PromiseMoved          Kind = "PromiseMoved"
	StatementWithoutProof Kind = "StatementWithoutProof"
	DefinitionChanged     Kind = "DefinitionChanged"
	DefinitionAdded       Kind = "DefinitionAdded"
	AssumptionAdmitted    Kind = "AssumptionAdmitted"
	AssumptionWithdrawn   Kind = "AssumptionWithdrawn"
	RecordChanged         Kind = "RecordChanged"
	TableChanged          Kind = "TableChanged"
	InventoryAdded        Kind = "InventoryAdded"
	LockDeleted           Kind = "LockDeleted"
	SealOutOfDate         Kind = "SealOutOfDate"
)

// Breaking counts the entries that remove or change a promise.
func (r *Report) Breaking() int { return len(lists.Filter(r.Entries, isBreaking)) }

func isBreaking(e Entry) bool { return e.Breaks }

// A snapshot is a package's promises at one time. A file that is absent is nil.
type snapshot struct {
	inventory *inventory.Inventory
	lock      *inventory.Lock
	baseline  *inventory.Baseline
}

// A source returns a file of the package, or fs.ErrNotExist, and its name for messages.
type source func(file string) (name string, data []byte, err error)

func read[T any](from source, file string, parse func(string, []byte) (*T, error)) (*T, error) {
	name, data, err := from(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return parse(name, data)
}

func readSnapshot(from source) (s snapshot, err error) {
	if s.inventory, err = read(from, inventory.FileName, inventory.ParseDraft); err == nil {
		s.lock, err = read(from, inventory.LockFileName, inventory.ParseLock)
	}
	if err == nil {
		s.baseline, err = read(from, inventory.BaselineFileName, inventory.ParseBaseline)
	}
	return s, err
}

// Diff compares the package at root with itself at the git revision rev or, with
// mergeBase, at the commit where HEAD's history left rev's.
func Diff(ctx context.Context, root, rev string, mergeBase bool) (*Report, error) {
	repo, base, err := openAt(ctx, root, rev, mergeBase)
	if err != nil {
		return nil, err
	}
	entries, err := repo.diff(ctx, base, repo.workingTree)
	if errors.Is(err, errNoInventory) {
		err = noInventory(root, rev)
	}
	return newReport(base, entries), err
}

// DiffAll is Diff for the packages in roots, and for all others that the base had outside the folders to skip.
// top is the repository's.
func DiffAll(ctx context.Context, top string, roots []string, skip func(folder string) bool, rev string, mergeBase bool) (*Report, error) {
	repo, base, err := openAt(ctx, top, rev, mergeBase)
	if err != nil {
		return nil, err
	}
	earlier, err := repo.packagesAt(ctx, base, skip)
	if err != nil {
		return nil, err
	}
	now := lists.Map(roots, func(root string) string { name, _ := filepath.Rel(top, root); return filepath.ToSlash(name) })
	names := lists.SortedSet(slices.Concat(earlier, now))
	if len(names) == 0 {
		return nil, noInventory(top, rev)
	}
	var all []Entry
	for _, name := range names {
		pkg := &repository{top: repo.top, prefix: strings.TrimPrefix(name+"/", "./")}
		files := pkg.workingTree
		// What no check will find promises nothing, whatever files are left.
		if !slices.Contains(now, name) {
			files = func(file string) (string, []byte, error) { return file, nil, fs.ErrNotExist }
		}
		entries, err := pkg.diff(ctx, base, files)
		if err != nil {
			return nil, fmt.Errorf("in %s: %w", name, err)
		}
		for _, e := range entries {
			e.Package = strings.TrimSuffix(pkg.prefix, "/")
			all = append(all, e)
		}
	}
	return newReport(base, all), nil
}

var errNoInventory = errors.New("no inventory")

func noInventory(root, rev string) error {
	return fmt.Errorf("there is no %s, either now or at %s\n  promise a theorem with `formal add NAME`", filepath.Join(root, inventory.FileName), rev)
}

func (r *repository) diff(ctx context.Context, base string, now source) ([]Entry, error) {
	before, err := readSnapshot(r.at(ctx, base))
	if err != nil {
		return nil, err
	}
	after, err := readSnapshot(now)
	if err != nil {
		return nil, err
	}
	if before.inventory == nil && after.inventory == nil && before.baseline == nil && after.baseline == nil {
		return nil, errNoInventory
	}
	c := compare(before, after)
	if was, is := r.pin(ctx, base), r.pin(ctx, ""); was != is && before.inventory != nil && after.inventory != nil {
		c.add(Entry{Kind: ToolchainChanged, Subject: lake.PinFile, Change: report.NewChange(was, is)}, "pins another Lean")
	}
	err = c.checkProofs(ctx, r, base)
	return c.entries, err
}
