package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"formal/allowlist"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/inventory"
)

// A comparison collects the differences of two snapshots, in which an absent file counts as empty.
type comparison struct {
	before, after snapshot
	oldRows       map[leanname.Name]inventory.Row
	entries       []Entry
	// locks are as the files have them, and axiomDigests covers each axiom that today's lock admits.
	locks        [2]*inventory.Lock
	axiomDigests map[string]string
	// acrossVersions says that the locks were of different versions, and are seen through asV1.
	acrossVersions bool
	// restated holds today's rows whose statement differs from the base's.
	restated []inventory.Row
}

func compare(before, after snapshot) *comparison {
	c := &comparison{before: before.filled(), after: after.filled(), entries: []Entry{}}
	c.locks, c.axiomDigests = [2]*inventory.Lock{c.before.lock, c.after.lock}, map[string]string{}
	for name, digests := range axiomDigests(c.after.lock) {
		c.axiomDigests[name] = inventory.Digest(lists.SortedSet(digests)...)
	}
	if c.acrossVersions = c.before.lock.IsV1 != c.after.lock.IsV1 && before.lock != nil && after.lock != nil; c.acrossVersions {
		c.before.lock, c.after.lock = asV1(before.lock), asV1(after.lock)
	}
	c.followRenames()
	c.oldRows = byName(c.before.inventory)
	if before.inventory == nil && after.inventory != nil {
		c.add(Entry{Kind: InventoryAdded, Subject: inventory.FileName}, "is new in this folder, so no earlier promise was compared")
	}
	if before.lock != nil && after.lock == nil {
		c.add(Entry{Kind: LockDeleted, Subject: inventory.LockFileName, Breaks: true}, "was deleted, so nothing holds the definitions in place")
	}
	if c.acrossVersions && after.lock.IsV1 {
		c.add(Entry{Kind: LockDeleted, Subject: inventory.LockFileName, Breaks: true}, "went back to version 1, which holds less in place")
	}
	c.rows()
	c.definitions()
	c.axioms()
	c.assumptions()
	c.tables()
	c.holes(before.baseline, after.baseline)
	if after.lock != nil {
		c.seal()
	}
	return c
}

func (s snapshot) filled() snapshot {
	return snapshot{cmp.Or(s.inventory, &inventory.Inventory{}), cmp.Or(s.lock, &inventory.Lock{}), s.baseline}
}

func byName(inv *inventory.Inventory) map[leanname.Name]inventory.Row {
	rows := make(map[leanname.Name]inventory.Row, len(inv.Rows))
	for _, row := range inv.Rows {
		rows[row.Name] = row
	}
	return rows
}

// add records e with a message that starts with its subject.
func (c *comparison) add(e Entry, format string, args ...any) {
	e.Message = "`" + e.Subject + "` " + fmt.Sprintf(format, args...)
	if e.Kind == PromiseAdded || e.Kind == PromiseReworded || e.Kind == PromiseChanged {
		e.Plain = c.after.lock.Rows[inventory.CanonicalAssumption(e.Subject)].Plain
	}
	if e.Breaks {
		e.sealed = inventory.Digest(sealedAs(c.locks[0], e.Subject), sealedAs(c.locks[1], e.Subject), c.axiomDigests[e.Subject])
	}
	c.entries = append(c.entries, e)
}

func (c *comparison) rows() {
	newRows := byName(c.after.inventory)
	for _, old := range c.before.inventory.Rows {
		if _, kept := newRows[old.Name]; !kept {
			c.add(Entry{Kind: PromiseRemoved, Subject: old.Key, Breaks: true, Text: old.Statement}, "is no longer promised")
		}
	}
	for _, row := range c.after.inventory.Rows {
		if old, kept := c.oldRows[row.Name]; kept {
			c.row(old, row)
		} else if row.Pending {
			c.add(Entry{Kind: PromiseAdded, Subject: row.Key, Line: row.Line, Text: row.Statement}, "is newly promised, with its proof pending")
		} else {
			c.add(Entry{Kind: PromiseAdded, Subject: row.Key, Line: row.Line, Text: row.Statement}, "is newly promised")
		}
	}
}

func (c *comparison) row(old, row inventory.Row) {
	oldSeal, wasSealed := c.before.lock.Rows[row.Name.String()]
	seal, isSealed := c.after.lock.Rows[row.Name.String()]
	// A seal speaks of a row only if it was made from that row.
	current := wasSealed && isSealed && old.IsSealedBy(oldSeal.Row) && row.IsSealedBy(seal.Row)
	sameTerm := current && (oldSeal.Term == seal.Term || oldSeal.Meaning == seal.Meaning)
	restated := false
	for _, edit := range edits(old.Content(), row.Content()) {
		e := Entry{Kind: PromiseChanged, Subject: row.Key, Breaks: true, Line: row.LineOf(edit.key), Change: report.NewChange(edit.before, edit.after)}
		switch edit.key {
		case "assumptions": // reported by assumption, with the allowlist
		case "statement":
			e.Kind, e.Change = PromiseReworded, report.NewChange(old.Statement, row.Statement)
			if restated = !sameTerm; restated {
				c.add(e, "has another statement")
			} else {
				c.add(e, "has another text for its statement; by the lock, the term is the same")
			}
		case "proof":
			if e.Change = nil; row.Pending {
				c.add(e, "was proved, and is pending again")
			} else {
				e.Kind, e.Breaks = PromiseProved, false
				c.add(e, "is no longer pending")
			}
		case "negative":
			e.Kind = PromiseReworded
			c.add(e, "says otherwise what it leaves open")
		case "module":
			e.Kind, e.Breaks = PromiseMoved, !sameTerm
			c.add(e, "is in another module")
		default:
			e.Breaks = edit.key == "open" && !sameTerm || edit.key != "open" && edit.key != "record" && !edit.grew
			c.add(e, "has another `%s`", edit.key)
		}
	}
	e := Entry{Kind: PromiseChanged, Subject: row.Key, Breaks: true, Line: row.LineOf("statement")}
	switch {
	case restated:
		c.restated = append(c.restated, row)
	case !wasSealed || !isSealed || oldSeal.Meaning == seal.Meaning && !c.after.lock.IsV1:
	case c.acrossVersions && (oldSeal.Meaning == "" || seal.Meaning == ""):
		c.add(e, "reads as before, but since the lock's upgrade a definition under it was changed or renamed")
	case oldSeal.Term != seal.Term:
		e.Change = report.NewChange(oldSeal.Statement, seal.Statement)
		c.add(e, "reads as before, but was sealed as another term")
	case oldSeal.Meaning != seal.Meaning:
		e.IsConsequence = true
		c.add(e, "reads as before, but a definition or an axiom under it changed")
	}
}

// An edit is a key whose value differs between two tables.
type edit struct {
	key, before, after string
	// grew says that every earlier value is still there.
	grew bool
}

func edits(before, after inventory.Table) (found []edit) {
	values := func(t inventory.Table) map[string][]string {
		m := make(map[string][]string, len(t))
		for _, f := range t {
			m[f.Key] = f.Values
		}
		return m
	}
	old, now := values(before), values(after)
	for _, key := range lists.KeysOf(old, now) {
		if !slices.Equal(old[key], now[key]) {
			found = append(found, edit{key, strings.Join(old[key], ", "), strings.Join(now[key], ", "), len(without(old[key], now[key])) == 0})
		}
	}
	return found
}

func without(items, others []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(others, item) })
}

func (c *comparison) tables() {
	old, now := c.before.inventory.Tables(), c.after.inventory.Tables()
	for _, key := range lists.KeysOf(old, now) {
		before, was := old[key]
		after, is := now[key]
		isAdmission := strings.HasPrefix(key, "allowlist.")
		e := Entry{Kind: TableChanged, Subject: key, Breaks: was && !isAdmission, Line: c.after.inventory.TableLine(key)}
		switch {
		case was && is && before.Digest() != after.Digest():
			e.Change = report.NewChange(spell(before), spell(after))
			c.add(e, "changed")
		case was == is || isAdmission:
		case was:
			e.Text = spell(before)
			c.add(e, "was removed")
		default:
			e.Text = spell(after)
			c.add(e, "was added")
		}
	}
	for _, citation := range slices.Sorted(maps.Keys(c.after.lock.Records)) {
		if digest, was := c.before.lock.Records[citation]; was && digest != c.after.lock.Records[citation] {
			c.add(Entry{Kind: RecordChanged, Subject: citation}, "is a cited record, and was edited")
		}
	}
}

func spell(t inventory.Table) string {
	return strings.Join(lists.Map(t, func(f inventory.Field) string { return f.Key + " = " + cmp.Or(strings.Join(f.Values, ", "), "[]") }), "\n")
}

// seal reports the rows that today's lock does not speak for.
func (c *comparison) seal() {
	for _, row := range c.after.inventory.Rows {
		_, wasSealed := c.before.lock.Rows[row.Name.String()]
		e := Entry{Kind: SealOutOfDate, Subject: row.Key, Line: row.Line}
		if seal, isSealed := c.after.lock.Rows[row.Name.String()]; !isSealed {
			e.Breaks = wasSealed
			c.add(e, "is not in the lock; `formal seal` shows how to add it")
		} else if !row.IsSealedBy(seal.Row) {
			c.add(e, "was edited after it was sealed; `formal seal` shows how")
		}
	}
}

// packageList returns what a row with no `assumptions` admits, taking each record on trust.
func packageList(inv *inventory.Inventory) []string {
	return allowlist.Of(append(lists.Map(inv.Allowlist, func(a inventory.Admission) string { return a.Assumption }), allowlist.Default...)...).Admitted
}

func admittedBy(row inventory.Row, pkg []string) []string {
	if row.Assumptions == nil {
		return pkg
	}
	return allowlist.Of(row.Assumptions...).Admitted
}

func (c *comparison) assumptions() {
	oldList, newList := packageList(c.before.inventory), packageList(c.after.inventory)
	// widened and narrowed map an assumption to the promises of the base that gain or lose it.
	widened, narrowed := map[string][]string{}, map[string][]string{}
	note := func(into map[string][]string, words []string, rows ...string) {
		for _, word := range words {
			into[word] = append(into[word], rows...)
		}
	}
	note(widened, without(newList, oldList))
	note(narrowed, without(oldList, newList))
	for _, row := range c.after.inventory.Rows {
		now := admittedBy(row, newList)
		if old, kept := c.oldRows[row.Name]; kept {
			note(widened, without(now, admittedBy(old, oldList)), row.Key)
			note(narrowed, without(admittedBy(old, oldList), now), row.Key)
		} else {
			note(widened, without(now, oldList))
		}
	}
	for _, word := range slices.Sorted(maps.Keys(widened)) {
		line := c.after.inventory.TableLine(inventory.Admission{Assumption: word}.TableKey())
		e := Entry{Kind: AssumptionAdmitted, Subject: word, Rows: widened[word], Breaks: len(widened[word]) > 0, Line: line}
		if e.Breaks {
			c.add(e, "is newly admitted, and earlier promises may now rest on it")
		} else {
			c.add(e, "is newly admitted, for no earlier promise")
		}
	}
	for _, word := range slices.Sorted(maps.Keys(narrowed)) {
		c.add(Entry{Kind: AssumptionWithdrawn, Subject: word, Rows: narrowed[word]}, "is admitted in fewer places")
	}
}
