package edit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"formal/internal/engine"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/rules"
	"formal/internal/sys/lists"
	"formal/internal/text/suggest"
	"formal/inventory"
)

// A rewrite edits rows, and keeps the lock in step without accepting any drift.
type rewrite struct {
	*draft
	data []byte
	// lock is empty if there is none.
	lock *inventory.Lock
}

func rewriting(ctx context.Context, e *engine.Engine, change func(*rewrite) error) error {
	_, err := exclusive(ctx, e, func(pkg *engine.Package) (none struct{}, err error) {
		d, err := newDraft(pkg)
		if err != nil {
			return none, err
		}
		defer d.discard()
		w := &rewrite{d, d.original, cmp.Or(d.before.Lock, &inventory.Lock{})}
		if err := change(w); err != nil {
			return none, err
		}
		return none, w.save()
	})
	return err
}

func (w *rewrite) save() error {
	after, err := w.parse(w.data, w.before.Lock)
	if err == nil {
		err = w.writeInventory(w.data)
	}
	if err != nil {
		return err
	}
	if w.before.Lock != nil {
		if sealed, ok := w.lock.Tables["claim"]; ok && sealed == w.before.TableDigests()["claim"] {
			w.lock.Tables["claim"] = after.TableDigests()["claim"]
		}
		maps.DeleteFunc(w.lock.Records, func(citation, _ string) bool {
			_, was := w.before.Sections[citation]
			_, is := after.Sections[citation]
			return was && !is
		})
		if err := w.write(w.pkg.Files.LockPath(), w.lock.Bytes()); err != nil {
			return err
		}
	}
	w.undo = nil
	return nil
}

func (w *rewrite) row(name string) (inventory.Row, error) {
	row, ok := w.before.RowNamed(name)
	if !ok {
		keys := lists.Map(w.before.Rows, func(row inventory.Row) string { return row.Key })
		return row, &report.UnknownName{Kind: "row", Name: name, Near: suggest.Near(name, keys)}
	}
	return row, nil
}

// locate finds a constant, in the module given if that declares it.
func (w *rewrite) locate(ctx context.Context, name, module leanname.Name) (leanname.Name, error) {
	found, err := w.pkg.Finder.In(ctx, []leanname.Name{module}, []leanname.Name{name})
	if err != nil || slices.ContainsFunc(found[0], func(d decl.Decl) bool { return d.Module == module }) {
		return module, err
	}
	decls, err := w.pkg.Finder.Constants(ctx, name)
	if err != nil {
		return module, err
	}
	return decls[0].Module, nil
}

// Rename gives a row the new name of its theorem. A check then holds that theorem to the old seal.
func Rename(ctx context.Context, e *engine.Engine, old, name string) error {
	return rewriting(ctx, e, func(w *rewrite) error {
		was, err := w.row(old)
		if err != nil {
			return err
		}
		row := was
		if row.Name, err = leanname.Parse(name); err != nil {
			return err
		}
		_, isSealed := w.before.SealedRow(row)
		if _, taken := w.before.RowNamed(name); taken || isSealed {
			return fmt.Errorf("`%s` has a row or a seal already", name)
		}
		if row.Module, err = w.locate(ctx, row.Name, was.Module); err != nil {
			return err
		}
		if w.data, err = inventory.RenameRow(w.data, was.Name, row.Name); err == nil && row.Module != was.Module {
			w.data, err = inventory.SetFields(w.data, []inventory.Edit{{Key: name, Field: "module", Value: row.Module.String()}})
		}
		w.lock.Move(was, row)
		return err
	})
}

// Remove withdraws promises. It builds nothing.
func Remove(ctx context.Context, e *engine.Engine, names []string) error {
	return rewriting(ctx, e, func(w *rewrite) error {
		var gone []leanname.Name
		for _, name := range lists.SortedSet(lists.Map(names, inventory.CanonicalAssumption)) {
			row, err := w.row(name)
			if err != nil {
				return err
			}
			if w.before.IsTarget(name) {
				return fmt.Errorf("`%s` is a target of the claim\n  drop it from `targets` first", name)
			}
			gone = append(gone, row.Name)
		}
		w.lock.Remove(gone)
		var err error
		w.data, err = inventory.RemoveRows(w.data, gone)
		return err
	})
}

// Follow updates the module of each row whose theorem has moved, and returns those rows. It accepts no drift.
func Follow(ctx context.Context, e *engine.Engine) (moved []string, err error) {
	err = rewriting(ctx, e, func(w *rewrite) error {
		gathered, err := w.pkg.GatherCheck(ctx, nil)
		if err != nil {
			return err
		}
		var edits []inventory.Edit
		for _, r := range lists.Filter(gathered.Rows, func(r *rules.RowFacts) bool { return r.Decl == nil }) {
			row := r.Row
			if row.Module, err = w.locate(ctx, row.Name, row.Module); err != nil {
				if _, isGone := errors.AsType[*report.UnknownName](err); isGone {
					continue
				}
				return err
			}
			edits = append(edits, inventory.Edit{Key: row.Key, Field: "module", Value: row.Module.String()})
			w.lock.Move(r.Row, row)
		}
		moved = lists.Map(edits, func(e inventory.Edit) string { return e.Key })
		w.data, err = inventory.SetFields(w.data, edits)
		return err
	})
	return moved, err
}
