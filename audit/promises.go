package audit

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"formal/allowlist"
	"formal/internal/lean/leanname"
	"formal/internal/sys/stamp"
	"formal/inventory"
)

// promises holds what the package says of itself: the inventory, its lock and its records.
type promises struct {
	*inventory.Inventory
	// file is the inventory's name in findings.
	file string
	// lock is nil if there is none.
	lock     *inventory.Lock
	records  *allowlist.Records
	policy   allowlist.Policy
	policies []allowlist.Policy // of the rows
	// sections holds the digest of each cited section that exists.
	sections map[string]string
	// places gives each constant's row.
	places map[leanname.Name]int
	// stamps are of all the files; settled is false if one was written too lately to be known by its stamp.
	stamps  []stamp.Stamp
	settled bool
}

// ErrNoInventory says that the package has no inventory.
var ErrNoInventory = errors.New("no " + inventory.FileName)

func (e *Engine) lockPath() string {
	return filepath.Join(filepath.Dir(e.options.Inventory), inventory.LockFileName)
}

// promises reads the inventory, the lock and the records, unless they are unchanged.
func (e *Engine) promises() (*promises, error) {
	if p := e.promised; p != nil && p.settled && stamp.Hold(p.stamps) {
		return p, nil
	}
	e.promised = nil
	began := time.Now()
	lockRead := make(chan error, 1)
	var lock *inventory.Lock
	go func() {
		var err error
		lock, err = e.loadLock()
		lockRead <- err
	}()
	inv, err := inventory.Load(e.options.Inventory)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w in %s\n  promise a theorem with `formal add NAME --negative TEXT`, or run `formal scan`, which needs no inventory",
			ErrNoInventory, filepath.Dir(e.options.Inventory))
	}
	if err := errors.Join(err, <-lockRead); err != nil {
		return nil, err
	}
	p := e.newPromises(inv, lock)
	p.stamps = stamp.All(slices.Concat(p.records.Files(), p.boundFiles(e.Top()), []string{e.options.Inventory, e.lockPath()}))
	p.settled = stamp.SettledBy(p.stamps, began)
	e.promised = p
	return p, nil
}

// optionalPromises is promises for requests that need no inventory; without one it is nil.
func (e *Engine) optionalPromises() (*promises, error) {
	p, err := e.promises()
	if errors.Is(err, ErrNoInventory) || errors.Is(err, inventory.ErrNoRows) {
		return nil, nil
	}
	return p, err
}

func (e *Engine) loadLock() (*inventory.Lock, error) {
	lock, err := inventory.LoadLock(e.lockPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return lock, err
}

func (e *Engine) newPromises(inv *inventory.Inventory, lock *inventory.Lock) *promises {
	p := &promises{Inventory: inv, file: e.display(e.options.Inventory), lock: lock, sections: map[string]string{}, places: map[leanname.Name]int{}}
	p.records = allowlist.NewRecords(e.options.RecordDirs...)
	p.policy = allowlist.ForPackage(inv, p.records)
	for i, row := range inv.Rows {
		p.places[row.Name] = i
		p.policies = append(p.policies, allowlist.ForRow(p.policy, row, p.records))
		p.cite(row.Record)
	}
	for _, admission := range inv.Allowlist {
		p.cite(admission.Record)
	}
	return p
}

func (p *promises) cite(citation string) {
	if _, known := p.sections[citation]; citation != "" && !known {
		if section, err := p.records.Section(citation); err == nil {
			p.sections[citation] = section.Digest
		}
	}
}

// boundFiles lists the code that the claim's targets are bound to.
func (p *promises) boundFiles(top string) (files []string) {
	if p.Claim == nil {
		return nil
	}
	for _, target := range p.Claim.Targets {
		row, _ := p.rowNamed(target)
		if binding, err := inventory.ParseBinding(row.Binding); err == nil {
			files = append(files, mapped(binding.Refs(), func(ref inventory.Ref) string { return filepath.Join(top, ref.Path) })...)
		}
	}
	return files
}

func (p *promises) rowOf(name leanname.Name) (place int, ok bool) {
	if p != nil {
		place, ok = p.places[name]
	}
	return place, ok
}

// rowNamed finds a row by a name that a user typed.
func (p *promises) rowNamed(text string) (inventory.Row, bool) {
	name, _ := leanname.Parse(text)
	if place, ok := p.rowOf(name); ok {
		return p.Rows[place], true
	}
	return inventory.Row{}, false
}

// withoutLock returns the promises as they would be before any seal.
func (p *promises) withoutLock() *promises {
	unsealed := *p
	unsealed.lock = nil
	return &unsealed
}

func (p *promises) at(line int) Location { return Location{File: p.file, Line: line} }

// generalPolicy applies to what has no row: the package's list, or without an inventory Lean's standard axioms.
func (p *promises) generalPolicy() allowlist.Policy {
	if p == nil {
		return allowlist.Of(allowlist.Standard...)
	}
	return allowlist.Of(p.policy.Admitted...)
}

func (p *promises) trusted() []string {
	if p == nil || p.Claim == nil {
		return nil
	}
	return p.Claim.Trusted
}
