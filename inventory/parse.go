package inventory

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"formal/internal/text/suggest"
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
		return nil, nil, withResolveHint(err, data)
	}
	inv := &Inventory{Kinds: map[string]Kind{}, tableLines: map[string]int{}}
	r.Read(root.Children, "at the top of the inventory", r.inventoryFields(inv))
	r.checkCovers(inv)
	r.checkKinds(inv)
	if r.Err != nil {
		return nil, nil, r.Err
	}
	return inv, root, nil
}

func (r *reader) inventoryFields(inv *Inventory) fields {
	return fields{
		"constant":  func(n *node) { r.rows(inv, n) },
		"allowlist": func(n *node) { r.admissions(inv, n) },
		"claim":     func(n *node) { r.claim(inv, n) },
		"criterion": func(n *node) { r.criteria(inv, n) },
		"kind":      func(n *node) { r.kinds(inv, n) },
		"model":     func(n *node) { r.model(inv, n) },
	}
}

func (r *reader) rowFields(row *Row) fields {
	return fields{
		"module": &row.Module, "statement": &row.Statement, "open": &row.Open, "covers": &row.Covers,
		"negative": (*optional)(&row.Negative), "binding": (*optional)(&row.Binding), "record": (*optional)(&row.Record),
		"offered_as": func(n *node) { row.OfferedAs = strings.TrimSpace(r.Text(n)) },
		"proof": func(n *node) {
			r.OneOf(new(string), ProofPending)(n)
			row.Pending = true
		},
		"assumptions": func(n *node) {
			row.Assumptions = r.Texts(n)
			for _, word := range row.Assumptions {
				r.Name(n.Line, word)
			}
		},
	}
}

func (r *reader) rows(inv *Inventory, n *node) {
	tables := r.namedTables(n)
	if len(tables) > MaxRows {
		r.Fail(tables[MaxRows].Line, "split the package", "the inventory has more than the limit of %d rows", MaxRows)
	}
	inv.Rows = make([]Row, len(tables))
	seen := make(map[string]namedTable, len(tables))
	for i, t := range tables {
		row := &inv.Rows[i]
		*row = Row{Key: t.name, Name: r.Name(t.Line, t.name), Line: t.Line, fields: linesOf(t.fields)}
		r.Read(t.fields, "in a row", r.rowFields(row))
		r.Require(t.node, "row `"+t.name+"`", "module", "statement")
		r.checkUnique(seen, row.Name.String(), t)
		if len(row.Statement) > MaxStatementSize {
			r.Fail(row.LineOf("statement"), "give its parts names in Lean", "the statement is larger than the limit of %d MiB", MaxStatementSize>>20)
		}
	}
}

func (r *reader) admissions(inv *Inventory, n *node) {
	seen := map[string]namedTable{}
	for _, t := range r.namedTables(n) {
		r.Name(t.Line, t.name)
		r.checkUnique(seen, CanonicalAssumption(t.name), t)
		a := Admission{Assumption: t.name, Line: t.Line}
		r.Read(t.fields, "in an allowlist entry", fields{"record": (*optional)(&a.Record)})
		inv.Allowlist = append(inv.Allowlist, a)
		inv.tableLines[a.TableKey()] = t.Line
	}
}

// TableKey returns the admission's key in TableDigests.
func (a Admission) TableKey() string {
	return "allowlist." + tomldoc.Quote(CanonicalAssumption(a.Assumption))
}

func (r *reader) claim(inv *Inventory, n *node) {
	c := &Claim{Line: n.Line, fields: linesOf(n.Children)}
	r.Read(r.Table(n), "in [claim]", fields{"targets": &c.Targets, "verified": &c.Verified, "trusted": &c.Trusted, "rests_on": &c.RestsOn, "require_test": &c.RequireTest})
	inv.Claim, inv.tableLines["claim"] = c, n.Line
}

// labelledTables returns the tables under n, whose keys are labels that must differ in more than case.
func (r *reader) labelledTables(inv *Inventory, n *node) []*node {
	seen := map[string]namedTable{}
	for _, t := range r.Table(n) {
		r.checkUnique(seen, strings.ToLower(t.Key), namedTable{node: t, name: t.Key})
		inv.tableLines[n.Key+"."+t.Key] = t.Line
	}
	return r.Table(n)
}

func (r *reader) criteria(inv *Inventory, n *node) {
	for _, t := range r.labelledTables(inv, n) {
		c := Criterion{ID: t.Key, Line: t.Line}
		r.Read(r.Table(t), `in a criterion (quote an ID with dots: [criterion."R.1"])`, fields{
			"says": &c.Says, "waiver": func(n *node) { c.Waiver = r.waiver(n) },
		})
		r.Require(t, "criterion `"+t.Key+"`", "says")
		inv.Criteria = append(inv.Criteria, c)
	}
}

func (r *reader) waiver(n *node) *Waiver {
	w := &Waiver{}
	r.Read(r.Table(n), "in a waiver", fields{"kind": r.OneOf(&w.Kind, "judgment", "retired"), "reason": &w.Reason})
	r.Require(n, "the waiver", "kind", "reason")
	return w
}

func (r *reader) kinds(inv *Inventory, n *node) {
	for _, t := range r.labelledTables(inv, n) {
		k := Kind{Line: t.Line}
		r.Read(r.Table(t), "in a kind", fields{"must_mention": &k.MustMention, "must_not_mention": &k.MustNotMention, "reachability": &k.Reachability, "forbidden": &k.Forbidden})
		if t.Key != Mediation && strings.EqualFold(t.Key, Mediation) {
			r.Fail(t.Line, tomlform.Choose(t.Key, []string{Mediation}), "the kind %q would not have the built-in rule", t.Key)
		}
		inv.Kinds[t.Key] = k
	}
}

func (r *reader) model(inv *Inventory, n *node) {
	m := &Model{Line: n.Line, fields: linesOf(n.Children)}
	r.Read(r.Table(n), "in [model]", fields{"total": &m.Total, "dependencies": &m.Dependencies})
	inv.Model, inv.tableLines["model"] = m, n.Line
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

// checkKinds refuses a near miss of a kind, which would be a label with no rule.
func (r *reader) checkKinds(inv *Inventory) {
	kinds := append(slices.Sorted(maps.Keys(inv.Kinds)), Mediation)
	for _, row := range inv.Rows {
		if row.OfferedAs == "" || slices.Contains(kinds, row.OfferedAs) {
			continue
		}
		if near := suggest.Near(row.OfferedAs, kinds); len(near) > 0 {
			r.Fail(row.LineOf("offered_as"), fmt.Sprintf("did you mean `%s`? If not, declare it: [kind.%s]", near[0], tomldoc.Quote(row.OfferedAs)),
				"`%s` is offered as %q, which has no rule but is close to a kind that has", row.Key, row.OfferedAs)
		}
	}
}
