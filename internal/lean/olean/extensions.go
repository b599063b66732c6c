package olean

import (
	"fmt"
	"iter"
	"maps"

	"formal/internal/lean/leanname"
)

// An Extension is one of Lean's environment extensions that keeps an entry for some declarations.
// Its entries are the module's own word.
type Extension struct {
	name leanname.Name
	// isSet says that an entry is a name, and not a pair of a name and a value.
	isSet bool
	// inPrelude says that Init.Prelude has entries of it, which shows whether a release still knows it by this name.
	inPrelude bool
	// isRewrite says that an entry is global or scoped, and holds two functions and then the lemma that it is kept under.
	isRewrite bool
}

// The extensions that can be read.
var (
	Ranges        = Extension{name: leanname.Of("Lean", "declRangeExt"), inPrelude: true}
	DocStrings    = Extension{name: leanname.Of("Lean", "docStringExt")}
	Projections   = Extension{name: leanname.Of("Lean", "projectionFnInfoExt"), inPrelude: true}
	Externs       = Extension{name: leanname.Of("Lean", "externAttr"), inPrelude: true}
	ImplementedBy = Extension{name: leanname.Of("Lean", "Compiler", "implementedByAttr"), inPrelude: true}
	Initializers  = Extension{name: leanname.Of("Lean", "regularInitAttr")}
	Noncomputable = Extension{name: leanname.Of("Lean", "noncomputableExt"), isSet: true, inPrelude: true}
	CSimpLemmas   = Extension{name: leanname.Of("Lean", "Compiler", "CSimp", "ext"), isRewrite: true}
	// Axioms is the table from which `collectAxioms` answers, from Lean 4.30 on.
	Axioms = Extension{name: leanname.Of("Lean", "exportedAxiomsExt")}
)

// Entries are those of one extension in one module, by declaration. They are safe for concurrent use.
type Entries struct {
	module *Module
	values map[leanname.Name]word
}

// Entries reads the names that an extension has entries for. Values are read when they are asked for.
func (m *Module) Entries(e Extension) (Entries, error) {
	entries := Entries{m, map[leanname.Name]word{}}
	var b leanname.Builder
	err := m.guarded(func() {
		for name, stored := range m.extensions {
			if name.UserFacing() != e.name {
				continue
			}
			for i := range stored.len() {
				key, value := stored.at(i), word(1)
				if e.isRewrite {
					scoped := m.object(key)
					isScoped := min(scoped.tag(), 1)
					key = m.object(scoped.constructor(isScoped, 1+int(isScoped)).field(int(isScoped))).constructor(0, 3).field(2)
				} else if !e.isSet {
					pair := m.object(key).constructor(0, 2)
					key, value = pair.field(0), pair.field(1)
				}
				m.buildName(&b, key, 0)
				entries.values[b.Take()] = value
			}
		}
	})
	if err != nil {
		err = fmt.Errorf("%w\n  in the entries of %s, which Lean %s may lay out in a way that is not known here", err, e.name, m.LeanVersion)
	}
	return entries, err
}

// Confirm fails if m, the toolchain's Init.Prelude, shows that its release keeps an extension under another name or layout.
// A module leaves out an extension that has no entries, so any other would just seem to have none.
func (m *Module) Confirm(e Extension) error {
	if !e.inPrelude {
		return nil
	}
	entries, err := m.Entries(e)
	if err == nil && len(entries.values) == 0 {
		err = fmt.Errorf("the verdict needs the entries of %s, and Lean %s does not keep them under that name\n  use a release of formal that supports it", e.name, m.LeanVersion)
	}
	return err
}

func (m *Module) extensions(yield func(leanname.Name, array) bool) {
	for i := range m.entries.len() {
		pair := m.object(m.entries.at(i)).constructor(0, 2)
		if stored := m.array(pair.field(1)); stored.len() > 0 && !yield(m.name(pair.field(0)), stored) {
			return
		}
	}
}

// Has reports whether a declaration has an entry.
func (e Entries) Has(name leanname.Name) bool { return e.values[name] != 0 }

// Keys returns the declarations that have an entry.
func (e Entries) Keys() iter.Seq[leanname.Name] { return maps.Keys(e.values) }

func read[T any](e Entries, name leanname.Name, decode func(word) T) (result T, err error) {
	if value := e.values[name]; value != 0 {
		err = e.module.guarded(func() { result = decode(value) })
	}
	return result, err
}

// Name reads an entry of ImplementedBy.
func (e Entries) Name(name leanname.Name) (leanname.Name, error) { return read(e, name, e.module.name) }

// Names reads an entry of Axioms.
func (e Entries) Names(name leanname.Name) ([]leanname.Name, error) {
	return read(e, name, func(w word) (names []leanname.Name) {
		stored := e.module.array(w)
		for i := range stored.len() {
			names = append(names, e.module.name(stored.at(i)))
		}
		return names
	})
}

// Text reads an entry of DocStrings. No verdict needs one, so one that cannot be read is empty.
func (e Entries) Text(name leanname.Name) string {
	text, _ := read(e, name, func(w word) string { return string(e.module.text(w)) })
	return text
}

// Ranges reads an entry of Ranges: the line and column of the start and the end, of a declaration and then of its name.
// No verdict needs them, so those that cannot be read are zero.
func (e Entries) Ranges(name leanname.Name) [2][4]int {
	ranges, _ := read(e, name, func(w word) (ranges [2][4]int) {
		m := e.module
		for i := range ranges {
			// Between the start and the end is the start's column in UTF-16.
			span := m.object(m.object(w).constructor(0, 2).field(i)).constructor(0, 4)
			for j := range 4 {
				ranges[i][j] = int(m.object(span.field(j&2)).constructor(0, 2).field(j & 1).scalar())
			}
		}
		return ranges
	})
	return ranges
}
