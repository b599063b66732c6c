package engine

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"formal/allowlist"
	"formal/internal/engine/cache"
	"formal/internal/engine/facts"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/rules"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
	"formal/internal/text/textfile"
	"formal/inventory"
)

// ErrNoInventory says that the package has no inventory.
var ErrNoInventory = errors.New("no " + inventory.FileName)

// Files reads what users write: the inventory, its lock and records, the baseline and the sources.
type Files struct {
	options   *Options
	store     *cache.Store
	inventory stamp.Cached[*rules.Inventory]
}

// LockPath returns the place of the lock, beside the inventory.
func (f *Files) LockPath() string {
	return filepath.Join(filepath.Dir(f.options.Inventory), inventory.LockFileName)
}

// BaselinePath returns the place of the baseline.
func (f *Files) BaselinePath() string {
	return filepath.Join(f.options.Root, inventory.BaselineFileName)
}

// Lock returns nil if there is none.
func (f *Files) Lock() (*inventory.Lock, error) {
	return optional(parseCached(f.store, f.LockPath(), inventory.ParseLock))
}

// parseCached keeps what a file parses to under a digest of its content: decoding TOML would be most of an unchanged check.
func parseCached[T any](store *cache.Store, path string, parse func(name string, data []byte) (*T, error)) (*T, error) {
	data, err := textfile.Read(path, inventory.MaxFileSize)
	if err != nil {
		return nil, err
	}
	value := new(T)
	key := fmt.Sprintf("%T %x", value, sha256.Sum256(data))
	if store.Get(key, value) {
		return value, nil
	}
	if value, err = parse(filepath.Base(path), data); err == nil {
		store.Put(key, value)
	}
	return value, err
}

func optional[T any](value *T, err error) (*T, error) {
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return value, err
}

// Inventory reads the inventory, the lock and the records, unless they are unchanged.
func (f *Files) Inventory() (*rules.Inventory, error) {
	return f.inventory.Get(func() (*rules.Inventory, []string, error) {
		readLock := sync.OnceValues(f.Lock)
		go func() { _, _ = readLock() }()
		parsed, err := parseCached(f.store, f.options.Inventory, inventory.Parse)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil, fmt.Errorf("%w in %s\n  promise a theorem with `formal add NAME --negative TEXT`, or run `formal scan`, which needs no inventory",
				ErrNoInventory, filepath.Dir(f.options.Inventory))
		}
		lock, lockErr := readLock()
		if err := errors.Join(err, lockErr); err != nil {
			return nil, nil, err
		}
		inv, cited := f.Resolve(parsed, lock)
		return inv, append(cited, f.options.Inventory, f.LockPath()), nil
	})
}

// optionalInventory is Inventory for requests that need none.
func (f *Files) optionalInventory() (*rules.Inventory, error) {
	inv, err := f.Inventory()
	if errors.Is(err, ErrNoInventory) || errors.Is(err, inventory.ErrNoRows) {
		return rules.NoInventory(), nil
	}
	return inv, err
}

// Resolve looks up the records that an inventory cites and the code that its targets are bound to. It also lists those files.
func (f *Files) Resolve(parsed *inventory.Inventory, lock *inventory.Lock) (inv *rules.Inventory, files []string) {
	inv, records := rules.NewInventory(parsed), allowlist.NewRecords(f.options.RecordDirs...)
	inv.File, inv.Lock, inv.Policy = f.Display(f.options.Inventory), lock, allowlist.ForPackage(parsed, records)
	citations := lists.Map(inv.Allowlist, func(a inventory.Admission) string { return a.Record })
	for _, row := range inv.Rows {
		inv.RowPolicies = append(inv.RowPolicies, allowlist.ForRow(inv.Policy, row, records))
		citations = append(citations, row.Record)
	}
	for _, citation := range lists.SortedSet(lists.Filter(citations, func(c string) bool { return c != "" })) {
		if section, err := records.Section(citation); err == nil {
			inv.Sections[citation] = rules.Section{Digest: section.Digest, Location: report.Location{File: f.Display(section.File), Line: section.Line}}
		}
	}
	for _, target := range cmp.Or(inv.Claim, &inventory.Claim{}).Targets {
		row, _ := inv.RowNamed(target)
		if binding, err := inventory.ParseBinding(row.Binding); err == nil {
			for _, ref := range binding.Refs() {
				inv.Unresolved[ref], files = ref.Resolve(f.options.Top), append(files, filepath.Join(f.options.Top, ref.Path))
			}
		}
	}
	return inv, append(files, records.Files()...)
}

// Display returns a path as a report.Location holds it.
func (f *Files) Display(path string) string {
	if relative, err := filepath.Rel(f.options.Root, path); err == nil && lake.Within(f.options.Top, path) {
		path = relative
	}
	return filepath.ToSlash(path)
}

func (f *Files) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(f.options.Root, path)
}

// readSource returns a module's source, or nothing. The lakefile chooses the path,
// so for a confined package it must not lead out of the repository.
func (f *Files) readSource(path string) []byte {
	dirs := []string{f.options.Top}
	if f.options.Confine == nil {
		dirs = append(dirs, filepath.Dir(path))
	}
	data, _ := textfile.ReadWithin(path, inventory.MaxFileSize, dirs...)
	return data
}

// sourceMap describes a snapshot's modules, without their text.
func (f *Files) sourceMap(s *facts.Session) rules.SourceMap {
	src := rules.SourceMap{Modules: make(map[leanname.Name]rules.Module, len(s.Modules)), Failures: map[leanname.Name]rules.BuildFailure{}}
	for _, m := range s.Modules {
		if s.Module(m.Name) == nil {
			continue
		}
		module := rules.Module{InRepository: s.InRepository(m.Name), InToolchain: s.InToolchain(m.Name), LacksInit: m.IsEdited() && !m.SeesInit, Supplied: m.Supplied}
		if m.Source != "" {
			module.File = f.Display(m.Source)
		}
		src.Modules[m.Name] = module
	}
	for name, failure := range s.Failures {
		described := rules.BuildFailure{Reason: failure.Reason, Log: failure.Log}
		if failure.File != "" {
			described.Location = report.Location{File: f.Display(f.absolute(failure.File)), Line: failure.Line, Column: failure.Column}
		}
		src.Failures[name] = described
	}
	return src
}

// loadText adds a module's text to src.
func (f *Files) loadText(src *rules.SourceMap, module leanname.Name) {
	if file := src.Modules[module].File; file != "" && src.Lines[module] == nil {
		src.Lines[module] = strings.Split(textfile.Text(f.readSource(f.absolute(file))), "\n")
	}
}

// LoadDefinitions adds to src the text of the repository's definitions under the rows, so that they can be quoted.
func (f *Files) LoadDefinitions(src *rules.SourceMap, rows ...*rules.RowFacts) {
	for _, r := range rows {
		for _, d := range r.Definitions() {
			if src.InRepository(d.Module) {
				f.loadText(src, d.Module)
			}
		}
	}
}
