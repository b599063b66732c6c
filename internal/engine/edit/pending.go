package edit

import (
	"context"
	"fmt"

	"formal/internal/engine"
	"formal/internal/lean/decl"
	"formal/internal/report"
	"formal/internal/rules"
	"formal/internal/sys/atomicfile"
	"formal/internal/sys/lists"
	"formal/inventory"
)

// pendingAmong says of each declaration whether its row is to be pending.
func (a *adder) pendingAmong(ctx context.Context, s *engine.Session, decls []decl.Decl) ([]bool, error) {
	if !a.Pending {
		return make([]bool, len(decls)), nil
	}
	constants, err := s.Constants(ctx, lists.Map(decls, func(d decl.Decl) decl.Target { return decl.Target{Ref: d.Ref} }))
	return lists.Map(constants, func(c decl.Constant) bool { return rules.RestsOnHole(c.Causes) }), err
}

// promote ends the pending state of the rows that are proved, in the inventory's file and in their facts.
// The lock holds either way, so the two files need not be written together.
func promote(pkg *engine.Package, gathered *rules.CheckFacts, checked *report.Report) (promoted []string, err error) {
	var names []inventory.Name
	for i, r := range gathered.Rows {
		if checked.Constants[i].CanBePromoted() {
			r.Row.Pending, names, promoted = false, append(names, r.Row.Name), append(promoted, r.Row.Key)
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	data, err := readIfPresent(pkg.Options.Inventory)
	if err == nil {
		data, err = inventory.Promote(data, names)
	}
	if err != nil {
		return nil, fmt.Errorf("promote `%s`: %w", promoted[0], err)
	}
	return promoted, atomicfile.Write(pkg.Options.Inventory, data)
}
