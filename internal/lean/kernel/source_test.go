package kernel_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"formal/internal/lean/kernel"
	"formal/internal/lean/leanname"
	"formal/internal/lean/term"
)

// A source is a term.Source read from text. Terms are as term.Parse takes them, and `free` is a free variable.
// An indented line continues the one before it. The lines are:
//
//	KIND NAME.{u,v} OPTION… : TYPE ≔ VALUE    a declaration; a recursor has a ≔ for each rule
//	! RULE                                    the declaration above is rejected, for a rule that holds this text
//	?                                         it is only assumed, and may be ill typed
//	equal A ≔ B    differ A ≔ B               the kernel does or does not find two terms equal, which are not checked
//
// Constructors and recursors belong to the type that their name starts with, and get their counts from it. See apply
// for the options. A name means its first declaration, except within a later one.
type source struct {
	store   *term.Store
	entries []*entry
	first   map[leanname.Name]term.Const
}

type entry struct {
	term.Declaration
	options, terms []string
	// build makes the last term, where text cannot.
	build   func(*term.Store) term.Expr
	rule    string
	assumed bool
}

var kinds = map[string]term.DeclKind{"axiom": term.Axiom, "def": term.Definition, "theorem": term.Theorem, "opaque": term.Opaque,
	"quot": term.Quotient, "inductive": term.Inductive, "ctor": term.Constructor, "rec": term.Recursor}

func name(dotted string) leanname.Name { return leanname.Of(strings.Split(dotted, ".")...) }

func prelude(t *testing.T) string {
	text, err := os.ReadFile("testdata/prelude.txt")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

var continuation = regexp.MustCompile(`\n +`)

func newSource(text string) *source {
	s := &source{store: term.NewStore(), entries: []*entry{nil}, first: map[leanname.Name]term.Const{}}
	for line := range strings.SplitSeq(continuation.ReplaceAllString(text, " "), "\n") {
		s.read(line)
	}
	for id, e := range s.entries {
		if e != nil && e.Kind == term.Inductive {
			e.All = []term.Const{term.Const(id)}
			s.apply(e)
		}
	}
	for _, kind := range []term.DeclKind{term.Constructor, term.Recursor} {
		for id, e := range s.entries {
			if e != nil && e.Kind == kind {
				s.inherit(term.Const(id), e)
			}
		}
	}
	for _, e := range s.entries[1:] {
		s.apply(e)
	}
	return s
}

func (s *source) read(line string) {
	word, rest, _ := strings.Cut(line, " ")
	switch last := s.entries[len(s.entries)-1]; word {
	case "", "#":
	case "!":
		last.rule = rest
	case "?":
		last.assumed = true
	case "equal", "differ":
		left, right, _ := strings.Cut(rest, "≔")
		n := len(s.entries)
		for _, line := range []string{"def left%d : Prop ≔ Holds (" + left + ")", "?", "def right%d : Prop ≔ Holds (" + right + ")", "?",
			"axiom given%d : left%d", "theorem " + word + "%d : right%d ≔ given%d"} {
			s.read(strings.ReplaceAll(line, "%d", strconv.Itoa(n)))
		}
		if word == "differ" {
			s.read("! the value must have the declared type")
		}
	default:
		kind, known := kinds[word]
		if !known {
			panic("no such kind of line: " + line)
		}
		head, terms, _ := strings.Cut(rest, " : ")
		words := strings.Fields(head)
		own, params, _ := strings.Cut(strings.TrimSuffix(words[0], "}"), ".{")
		e := &entry{Declaration: term.Declaration{Name: name(own), Kind: kind, Height: 1}, options: words[1:], terms: strings.Split(terms, "≔")}
		for param := range strings.FieldsFuncSeq(params, func(r rune) bool { return r == ',' }) {
			e.LevelParams = append(e.LevelParams, name(param))
		}
		if s.first[e.Name] == 0 {
			s.first[e.Name] = term.Const(len(s.entries))
		}
		s.entries = append(s.entries, e)
	}
}

// inherit fills in what a constructor or a recursor takes from its type.
func (s *source) inherit(id term.Const, e *entry) {
	parent, _, _ := e.Name.Split()
	owner := s.entries[s.first[parent]]
	e.NumParams = owner.NumParams
	if e.Kind == term.Constructor {
		e.Induct, e.Index, owner.Ctors = s.first[parent], len(owner.Ctors), append(owner.Ctors, id)
		typ, _ := s.Decode(id, 0, 1)
		for e.NumFields = -e.NumParams; len(typ) > 0 && s.store.Nodes[typ[0]].Kind == term.Pi; e.NumFields++ {
			typ[0] = term.Expr(s.store.Nodes[typ[0]].B)
		}
		return
	}
	e.All, e.NumIndices, e.NumMotives = owner.All, owner.NumIndices, len(owner.All)+owner.NumNested
	for _, member := range owner.All {
		e.NumMinors += len(s.entries[member].Ctors)
	}
	e.Rules = s.rules(owner.Ctors[:min(len(owner.Ctors), len(e.terms)-1)])
}

func (s *source) rules(ctors []term.Const) (rules []term.Rule) {
	for _, ctor := range ctors {
		rules = append(rules, term.Rule{Ctor: ctor, NumFields: s.entries[ctor].NumFields})
	}
	return rules
}

func (s *source) apply(e *entry) {
	for _, option := range e.options {
		key, value, _ := strings.Cut(option, "=")
		number, _ := strconv.Atoi(value)
		var ids []term.Const
		for dotted := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' }) {
			ids = append(ids, s.id(dotted))
		}
		map[string]func(){
			"unsafe": func() { e.Safety = term.Unsafe }, "partial": func() { e.Safety = term.Partial },
			"recursive": func() { e.IsRec = true }, "reflexive": func() { e.IsReflexive = true }, "k": func() { e.K = true },
			"params": func() { e.NumParams = number }, "indices": func() { e.NumIndices = number }, "nested": func() { e.NumNested = number },
			"index": func() { e.Index = number }, "fields": func() { e.NumFields = number }, "kind": func() { e.QuotKind = uint8(number) },
			"motives": func() { e.NumMotives = number }, "minors": func() { e.NumMinors = number },
			"all": func() { e.All = ids }, "ctors": func() { e.Ctors = ids }, "of": func() { e.Induct = ids[0] },
			"rules": func() { e.Rules = s.rules(ids) }, "ruleFields": func() { e.Rules[0].NumFields = number },
		}[key]()
	}
}

func (s *source) id(dotted string) term.Const { return s.first[name(dotted)] }

func (s *source) Store() *term.Store { return s.store }

func (s *source) Builtin(name leanname.Name) term.Const { return s.first[name] }

func (s *source) Declaration(c term.Const) (*term.Declaration, error) {
	return &s.entries[c].Declaration, nil
}

func (s *source) Decode(c term.Const, first, count int) (terms []term.Expr, err error) {
	const free = term.MaxConst - 1
	e := s.entries[c]
	resolve := func(n leanname.Name) term.Const {
		switch n {
		case e.Name:
			return c
		case name("free"):
			return free
		}
		return s.first[n]
	}
	for i := first; i < first+count; i++ {
		if e.build != nil && i == len(e.terms)-1 {
			return append(terms, e.build(s.store)), nil
		}
		start := len(s.store.Nodes)
		parsed, err := term.Parse(s.store, e.terms[i], resolve)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", e.Name, err)
		}
		for at, n := range slices.Backward(s.store.Nodes[start:]) {
			if n.Kind == term.Constant && n.A == free {
				s.store.Nodes[start+at].Kind, s.store.Nodes[start+at].A = term.Invalid, uint32(s.store.Text("a free variable"))
			}
		}
		terms = append(terms, parsed)
	}
	return terms, nil
}

// checker takes the source for a toolchain's, so that division and its like need no real definitions.
func (s *source) checker(t *testing.T, limits kernel.Limits) *kernel.Checker {
	return kernel.New(s, s.primitives(t, true), limits)
}

func (s *source) primitives(t *testing.T, ofToolchain bool) *kernel.Primitives {
	t.Helper()
	primitives, err := kernel.FindPrimitives(t.Context(), s, ofToolchain)
	if err != nil {
		t.Fatal(err)
	}
	return primitives
}
