package inventory

import (
	"maps"
	"slices"
	"strings"

	"formal/internal/text/tomldoc"
	"formal/internal/text/tomlform"
)

// Load reads the inventory at path. If there is none, the error is fs.ErrNotExist.
func Load(path string) (*Inventory, error) { return load(path, Parse) }

// Parse reads an inventory; name is the file's, for messages. A fault is an
// *Error, which is also ErrNoRows if the file is valid but has no row.
func Parse(name string, data []byte) (*Inventory, error) {
	inv, err := ParseDraft(name, data)
	if err == nil && len(inv.Rows) == 0 {
		return nil, &Error{
			File: name, Line: 1, Message: ErrNoRows.Error() + ", so there is nothing to audit",
			Hint: "promise a theorem with `formal add NAME`, or audit without rows with `formal scan`", Cause: ErrNoRows,
		}
	}
	return inv, err
}

// ParseDraft is Parse for an inventory that may have no row yet.
func ParseDraft(name string, data []byte) (*Inventory, error) {
	inv, _, err := parseTree(name, data)
	return inv, err
}

func parseTree(name string, data []byte) (*Inventory, *node, error) {
	r, root, err := open(name, data)
	if err != nil {
		return nil, nil, err
	}
	inv := &Inventory{Kinds: map[string]Kind{}, tableLines: map[string]int{}}
	inventoryForm.read(r, inv, root.Children, "at the top of the inventory")
	r.checkCovers(inv)
	if r.Err != nil {
		return nil, nil, r.Err
	}
	return inv, root, nil
}

var inventoryForm = form[Inventory]{
	"constant":  (*reader).rows,
	"allowlist": (*reader).admissions,
	"claim":     (*reader).claim,
	"criterion": (*reader).criteria,
	"kind":      (*reader).kinds,
	"model":     (*reader).model,
}

var rowForm = form[Row]{
	"module":      func(r *reader, row *Row, n *node) { row.Module = r.Name(n.Line, strings.TrimSpace(r.Filled(n))) },
	"statement":   func(r *reader, row *Row, n *node) { row.Statement = r.Filled(n) },
	"assumptions": func(r *reader, row *Row, n *node) { row.Assumptions = r.assumptions(n) },
	"negative":    func(r *reader, row *Row, n *node) { row.Negative = r.Text(n) },
	"binding":     func(r *reader, row *Row, n *node) { row.Binding = r.Text(n) },
	"record":      func(r *reader, row *Row, n *node) { row.Record = r.Text(n) },
	"offered_as":  func(r *reader, row *Row, n *node) { row.OfferedAs = strings.TrimSpace(r.Text(n)) },
	"open":        func(r *reader, row *Row, n *node) { row.Open = r.Names(n) },
	"covers":      func(r *reader, row *Row, n *node) { row.Covers = r.Texts(n) },
}

func (r *reader) rows(inv *Inventory, n *node) {
	tables := r.named(n)
	if len(tables) > MaxRows {
		r.Fail(tables[MaxRows].Line, "split the package", "the inventory has more than the limit of %d rows", MaxRows)
	}
	inv.Rows = make([]Row, len(tables))
	seen := make(map[string]namedTable, len(tables))
	for i, t := range tables {
		row := &inv.Rows[i]
		*row = Row{Key: t.name, Name: r.Name(t.Line, t.name), Line: t.Line}
		row.fields = rowForm.read(r, row, t.fields, "in a row")
		r.Require(t.node, "row `"+t.name+"`", "module", "statement")
		r.once(seen, row.Name.String(), t)
		if len(row.Statement) > MaxStatementSize {
			r.Fail(row.LineOf("statement"), "give its parts names in Lean", "the statement is larger than the limit of %d MiB", MaxStatementSize>>20)
		}
	}
}

var admissionForm = form[Admission]{
	"record": func(r *reader, a *Admission, n *node) { a.Record = r.Text(n) },
}

func (r *reader) admissions(inv *Inventory, n *node) {
	seen := map[string]namedTable{}
	for _, t := range r.named(n) {
		r.Name(t.Line, t.name)
		r.once(seen, CanonicalAssumption(t.name), t)
		a := Admission{Assumption: t.name, Line: t.Line}
		admissionForm.read(r, &a, t.fields, "in an allowlist entry")
		inv.Allowlist = append(inv.Allowlist, a)
		inv.tableLines[a.TableKey()] = t.Line
	}
}

// TableKey returns the admission's key in TableDigests.
func (a Admission) TableKey() string {
	return "allowlist." + tomldoc.Quote(CanonicalAssumption(a.Assumption))
}

var claimForm = form[Claim]{
	"targets":  func(r *reader, c *Claim, n *node) { c.Targets = r.Texts(n) },
	"verified": func(r *reader, c *Claim, n *node) { c.Verified = r.Texts(n) },
	"trusted":  func(r *reader, c *Claim, n *node) { c.Trusted = r.Texts(n) },
	"rests_on": func(r *reader, c *Claim, n *node) { c.RestsOn = r.Texts(n) },
}

func (r *reader) claim(inv *Inventory, n *node) {
	inv.Claim = &Claim{Line: n.Line}
	inv.Claim.fields = claimForm.read(r, inv.Claim, r.Table(n), "in [claim]")
	inv.tableLines["claim"] = n.Line
}

var criterionForm = form[Criterion]{
	"says": func(r *reader, c *Criterion, n *node) { c.Says = r.Filled(n) },
	"waiver": func(r *reader, c *Criterion, n *node) {
		c.Waiver = &Waiver{}
		waiverForm.read(r, c.Waiver, r.Table(n), "in a waiver")
		r.Require(n, "the waiver", "kind", "reason")
	},
}

var waiverForm = form[Waiver]{
	"kind":   func(r *reader, w *Waiver, n *node) { w.Kind = r.OneOf(n, "judgment", "retired") },
	"reason": func(r *reader, w *Waiver, n *node) { w.Reason = r.Filled(n) },
}

// labelled returns the tables under n, whose keys are labels that must differ in more than case.
func (r *reader) labelled(inv *Inventory, n *node) []*node {
	seen := map[string]namedTable{}
	for _, t := range r.Table(n) {
		r.once(seen, strings.ToLower(t.Key), namedTable{node: t, name: t.Key})
		inv.tableLines[n.Key+"."+t.Key] = t.Line
	}
	return r.Table(n)
}

func (r *reader) criteria(inv *Inventory, n *node) {
	for _, t := range r.labelled(inv, n) {
		c := Criterion{ID: t.Key, Line: t.Line}
		criterionForm.read(r, &c, r.Table(t), `in a criterion (quote an ID with dots: [criterion."R.1"])`)
		r.Require(t, "criterion `"+t.Key+"`", "says")
		inv.Criteria = append(inv.Criteria, c)
	}
}

var kindForm = form[Kind]{
	"must_mention":     func(r *reader, k *Kind, n *node) { k.MustMention = r.Names(n) },
	"must_not_mention": func(r *reader, k *Kind, n *node) { k.MustNotMention = r.Names(n) },
	"reachability":     func(r *reader, k *Kind, n *node) { k.Reachability = r.Names(n) },
}

func (r *reader) kinds(inv *Inventory, n *node) {
	for _, t := range r.labelled(inv, n) {
		k := Kind{Line: t.Line}
		kindForm.read(r, &k, r.Table(t), "in a kind")
		inv.Kinds[t.Key] = k
	}
}

var modelForm = form[Model]{
	"total":        func(r *reader, m *Model, n *node) { m.Total = r.Flag(n) },
	"dependencies": func(r *reader, m *Model, n *node) { m.Dependencies = r.Texts(n) },
}

func (r *reader) model(inv *Inventory, n *node) {
	inv.Model = &Model{Line: n.Line}
	inv.Model.fields = modelForm.read(r, inv.Model, r.Table(n), "in [model]")
	inv.tableLines["model"] = n.Line
}

func (r *reader) checkCovers(inv *Inventory) {
	known := map[string]bool{}
	for _, c := range inv.Criteria {
		known[c.ID] = true
	}
	for _, row := range inv.Rows {
		for _, id := range row.Covers {
			if r.Err == nil && !known[id] {
				r.Fail(row.LineOf("covers"), tomlform.Choose(id, slices.Sorted(maps.Keys(known))), "`%s` covers %q, but there is no such [criterion]", row.Key, id)
			}
		}
	}
}
