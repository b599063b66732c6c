package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"

	"formal/allowlist"
	"formal/internal/report"
	"formal/internal/rules"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
	"formal/inventory"
)

// ErrNoInventory says that the package has no inventory.
var ErrNoInventory = errors.New("no " + inventory.FileName)

// Files reads what users write: the inventory, its lock and records, the baseline and the sources.
type Files struct {
	options   *Options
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
func (f *Files) Lock() (*inventory.Lock, error) { return optional(inventory.LoadLock(f.LockPath())) }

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
		parsed, err := inventory.Load(f.options.Inventory)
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
