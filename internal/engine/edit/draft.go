package edit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"formal/allowlist"
	"formal/internal/engine"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/rules"
	"formal/internal/sys/atomicfile"
	"formal/internal/sys/lists"
	"formal/internal/text/textfile"
	"formal/inventory"
)

// recordName is the decision record in which Add writes admissions.
const recordName = "admissions"

// A draft is an edit of the inventory, the lock and a record that is made whole or not at all.
type draft struct {
	pkg *engine.Package
	// original is the inventory's file, and before what it promises.
	original []byte
	before   *rules.Inventory

	rows       []inventory.Row
	edits      []inventory.Edit
	admissions []inventory.Admission
	withdrawn  map[string]bool
	// pins are those with which the rows were judged, if any were.
	pins inventory.Pins
	// undo restores the files written so far, the last first.
	undo []func()
}

func readIfPresent(path string) ([]byte, error) {
	data, err := textfile.Read(path, inventory.MaxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func newDraft(pkg *engine.Package) (*draft, error) {
	d := &draft{pkg: pkg, withdrawn: map[string]bool{}}
	var err error
	if d.original, err = readIfPresent(pkg.Options.Inventory); err != nil {
		return nil, err
	}
	lock, err := pkg.Files.Lock()
	if err != nil {
		return nil, err
	}
	d.before, err = d.parse(d.original, lock)
	return d, err
}

func (d *draft) parse(data []byte, lock *inventory.Lock) (*rules.Inventory, error) {
	parsed, err := inventory.ParseDraft(d.pkg.Files.Display(d.pkg.Options.Inventory), data)
	if err != nil {
		return nil, err
	}
	inv, _ := d.pkg.Files.Resolve(parsed, lock)
	return inv, nil
}

// write replaces a file, until discard puts it back.
func (d *draft) write(path string, data []byte) error {
	old, err := readIfPresent(path)
	if err != nil || bytes.Equal(old, data) {
		return err
	}
	var created []string
	for missing := path; old == nil; missing = filepath.Dir(missing) {
		if _, err := os.Lstat(missing); err == nil {
			break
		}
		created = append(created, missing)
	}
	d.undo = append(d.undo, func() {
		if old != nil {
			_ = atomicfile.Write(path, old)
		}
		for _, path := range created {
			_ = os.Remove(path)
		}
	})
	return atomicfile.Write(path, data)
}

func (d *draft) discard() {
	for _, undo := range slices.Backward(d.undo) {
		undo()
	}
}

// recordPath is where a citation of the record leads: the first place that has it, else the package's docs.
func (d *draft) recordPath() string {
	for _, dir := range d.pkg.Options.RecordDirs {
		for _, folder := range []string{"spec", "docs"} {
			path := filepath.Join(dir, folder, "adr", recordName+".md")
			if _, err := os.Stat(path); err == nil {
				return path
			}
		}
	}
	return filepath.Join(d.pkg.Options.Root, "docs", "adr", recordName+".md")
}

func (d *draft) recordName() string {
	if len(d.admissions) == 0 {
		return ""
	}
	return d.pkg.Files.Display(d.recordPath())
}

// admit writes the record for each assumption that the package does not admit yet.
func (d *draft) admit(assumptions []string, reason string) error {
	if len(assumptions) > 0 == (strings.TrimSpace(reason) == "") {
		return errors.New("--admit and --reason go together\n  the reason is written to the decision record")
	}
	for _, assumption := range lists.SortedSet(lists.Map(assumptions, inventory.CanonicalAssumption)) {
		if _, err := leanname.Parse(assumption); err != nil {
			return err
		}
		switch {
		case assumption == allowlist.Hole:
			return errors.New("nothing admits `sorryAx`")
		case slices.Contains(d.before.Policy.Admitted, assumption):
			continue
		case slices.ContainsFunc(d.before.Allowlist, func(a inventory.Admission) bool { return report.ContainsName([]string{a.Assumption}, assumption) }):
			return fmt.Errorf("%s has an entry for `%s` whose record does not hold\n  mend or remove the entry first; `formal check` says what is wrong", d.before.File, assumption)
		}
		record, err := readIfPresent(d.recordPath())
		if err != nil {
			return err
		}
		record, heading := allowlist.AppendAdmission(record, assumption, reason)
		if err := d.write(d.recordPath(), record); err != nil {
			return err
		}
		d.admissions = append(d.admissions, inventory.Admission{Assumption: assumption, Record: recordName + ": " + heading})
	}
	return nil
}

func (d *draft) withdraw(row inventory.Row) { d.withdrawn[row.Name.String()] = true }

// render returns the inventory as it will be.
func (d *draft) render() (data []byte, inv *rules.Inventory, err error) {
	data = d.original
	for _, admission := range d.admissions {
		if data, err = inventory.AddAdmission(data, admission); err != nil {
			return nil, nil, err
		}
	}
	if edits := lists.Filter(d.edits, func(e inventory.Edit) bool { return !d.withdrawn[e.Key] }); len(edits) > 0 {
		if data, err = inventory.SetFields(data, edits); err != nil {
			return nil, nil, err
		}
	}
	if rows := lists.Filter(d.rows, func(row inventory.Row) bool { return !d.withdrawn[row.Name.String()] }); len(rows) > 0 {
		if data, err = inventory.AddRows(data, rows); err != nil {
			return nil, nil, err
		}
	}
	inv, err = d.parse(data, d.before.Lock)
	return data, inv, err
}

func (d *draft) writeInventory(data []byte) error {
	path := d.pkg.Options.Inventory
	if now, err := readIfPresent(path); err != nil || !bytes.Equal(now, d.original) {
		return fmt.Errorf("%s was edited meanwhile, so nothing was written\n  run this again", d.before.File)
	}
	return d.write(path, data)
}

// commit writes the inventory, and seals the rows given and the new admissions, and nothing else.
// The other rows, where given, tell which definitions the lock still needs.
func (d *draft) commit(seals, others map[string]rowSeal) error {
	data, inv, err := d.render()
	if err != nil {
		return err
	}
	if err := d.writeInventory(data); err != nil {
		return err
	}
	accepted := map[string]bool{}
	for _, admission := range d.admissions {
		accepted[admission.TableKey()], accepted[admission.Record] = true, true
	}
	for name := range seals {
		accepted[name] = true
		if row, _ := inv.RowNamed(name); inv.Lock != nil && inv.Lock.Records[row.Record] == "" {
			accepted[row.Record] = true
		}
	}
	if inv.Lock != nil || len(seals) > 0 {
		all := map[string]rowSeal{}
		maps.Copy(all, others)
		maps.Copy(all, seals)
		lock := resealed(inv, all, func(name string) bool { return accepted[name] }, cmp.Or(d.pins, cmp.Or(inv.Lock, &inventory.Lock{}).Pins))
		if err := d.write(d.pkg.Files.LockPath(), lock.Bytes()); err != nil {
			return err
		}
	}
	d.undo = nil
	return nil
}
