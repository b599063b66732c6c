package ndjson

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"formal/internal/lean/leanname"
	"formal/internal/lean/term"

	"github.com/go-json-experiment/json"
)

// Limits, far above what Lean makes. Lines share their parts, so without them a small file could stand for a vast one.
const (
	maxLineSize   = 64 << 20
	maxLines      = 1 << 30
	maxNameSize   = 1 << 14
	maxNamesSize  = 1 << 31
	maxListLength = 1 << 16
	maxLevelDepth = 1 << 16
	maxCount      = 1 << 20
	maxDigits     = 1 << 20
)

// A SyntaxError says that a line is not of the format, or is past a limit. It says nothing of the file's logic.
type SyntaxError struct {
	Line   int
	Reason string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

type parser struct {
	*File
	line                             int
	hasMeta                          bool
	nameIndex, levelIndex, exprIndex indices
	levelDepths                      []uint32
	namesSize                        int64
}

// Read reads an export in version 3.0 or 3.1 of the format, and trusts nothing in it. It returns a *SyntaxError, the error
// of r, or a *kernel.Rejection for a name that is declared twice or an inductive family that is not whole.
func Read(r io.Reader) (*File, error) {
	p := &parser{
		File:      &File{atoms: term.NewStore(), declarations: make([]*declaration, 1), constants: make([]term.Const, 1), byName: map[leanname.Name]term.Const{}},
		nameIndex: indices{of: "name"}, levelIndex: indices{of: "level"}, exprIndex: indices{of: "term"},
	}
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 1<<16), maxLineSize)
	err := catch(func() {
		p.exprs.add(expr{})
		p.define(&p.nameIndex, 0, 0)
		p.define(&p.levelIndex, 0, uint32(term.Zero))
		for p.line = 1; lines.Scan(); p.line++ {
			p.parse(lines.Bytes())
		}
		if errors.Is(lines.Err(), bufio.ErrTooLong) {
			p.fail("it is longer than %d MB", maxLineSize>>20)
		}
		must(0, lines.Err())
		p.requireMeta()
	})
	if err != nil {
		return nil, err
	}
	return p.File, nil
}

func (p *parser) fail(format string, args ...any) {
	panic(failure{&SyntaxError{p.line, fmt.Sprintf(format, args...)}})
}

func (p *parser) requireMeta() {
	if !p.hasMeta {
		p.fail("an export must begin with a `meta` object that gives the format's version, 3.0 or 3.1")
	}
}

func (p *parser) parse(line []byte) {
	if p.line > maxLines {
		p.fail("the file has more than %d lines", maxLines)
	}
	if p.hasMeta && p.parseCommon(line) {
		return
	}
	if p.line == 1 {
		line = bytes.TrimPrefix(line, []byte("\ufeff"))
	}
	if line = bytes.Trim(line, " \t\r"); len(line) == 0 {
		return
	}
	if line[0] != '{' {
		p.requireMeta()
	}
	var r record
	p.unmarshal(line, &r)
	if r.kinds() != 1 {
		p.requireMeta()
		p.fail("it must hold exactly one name, level, term or declaration")
	}
	if r.Meta != nil {
		p.readMeta(r.Meta.Format.Version)
		return
	}
	p.requireMeta()
	switch {
	case r.Str != nil:
		p.addName(need(p, r.In, "in"), p.atoms.NameOf(p.name(r.Str.Pre, "pre")).Append(need(p, r.Str.Str, "str")))
	case r.Num != nil:
		p.addName(need(p, r.In, "in"), p.atoms.NameOf(p.name(r.Num.Pre, "pre")).AppendNumber(strconv.FormatUint(need(p, r.Num.I, "i"), 10)))
	case r.IL != nil:
		p.readLevel(&r)
	case r.IE != nil:
		p.readExpr(&r)
	default:
		p.readDeclarations(&r)
	}
}

func (p *parser) unmarshal(text []byte, into any) {
	if err := json.Unmarshal(text, into); err != nil {
		var semantic *json.SemanticError
		if errors.As(err, &semantic) {
			p.fail("the value at %.100q is of the wrong kind, or out of range", semantic.JSONPointer)
		}
		p.fail("it is not valid JSON: %.200s", strings.TrimPrefix(err.Error(), "jsontext: "))
	}
}

func (p *parser) readMeta(version string) {
	if p.hasMeta {
		p.fail("the file has a second `meta` object")
	}
	if !strings.HasPrefix(version+".", "3.0.") && !strings.HasPrefix(version+".", "3.1.") {
		p.fail("the file is in version %.40q of the export format; only 3.0 and 3.1 can be read", version)
	}
	p.hasMeta = true
}

// need returns the value of a member that the format requires.
func need[T any](p *parser, member *T, key string) T {
	if member == nil {
		p.fail("%q is missing", key)
	}
	return *member
}

// oneOf returns the place of a member's value among the words that it may be.
func (p *parser) oneOf(words []string, member *string, key string) uint8 {
	at := slices.Index(words, need(p, member, key))
	if at < 0 {
		p.fail("%q must be one of %q", key, words)
	}
	return uint8(at)
}

func (p *parser) list(member *[]uint64, key string) []uint64 {
	if len(need(p, member, key)) > maxListLength {
		p.fail("%q has more than %d elements", key, maxListLength)
	}
	return *member
}

func (p *parser) name(member *uint64, key string) term.Name {
	return term.Name(p.lookUp(&p.nameIndex, need(p, member, key)))
}

func (p *parser) level(member *uint64, key string) term.Level {
	return term.Level(p.lookUp(&p.levelIndex, need(p, member, key)))
}

func (p *parser) expr(member *uint64, key string) uint32 {
	return p.lookUp(&p.exprIndex, need(p, member, key))
}

func (p *parser) addName(index uint64, name leanname.Name) {
	encoded, _ := name.MarshalBinary()
	if p.namesSize += int64(len(encoded)); len(encoded) > maxNameSize || p.namesSize > maxNamesSize {
		p.fail("a name is longer than %d bytes, or all together are longer than %d MB", maxNameSize, maxNamesSize>>20)
	}
	id := p.atoms.Name(name)
	cell(&p.constants, id)
	p.define(&p.nameIndex, index, uint32(id))
}

func (p *parser) readLevel(r *record) {
	var kind term.LevelKind
	var a, b term.Level
	switch {
	case r.Param != nil:
		p.define(&p.levelIndex, *r.IL, uint32(p.atoms.Level(term.Param, term.Level(p.name(r.Param, "param")), term.Zero)))
		return
	case r.Succ != nil:
		kind, a = term.Succ, p.level(r.Succ, "succ")
	case r.Max != nil:
		kind, a, b = term.Max, p.level(r.Max[0], "max"), p.level(r.Max[1], "max")
	case r.IMax != nil:
		kind, a, b = term.IMax, p.level(r.IMax[0], "imax"), p.level(r.IMax[1], "imax")
	default:
		p.fail(`only a level may have "il"`)
	}
	depth := 1 + max(*cell(&p.levelDepths, a), *cell(&p.levelDepths, b))
	if depth > maxLevelDepth {
		p.fail("a level is nested deeper than %d", maxLevelDepth)
	}
	level := p.atoms.Level(kind, a, b)
	*cell(&p.levelDepths, level) = depth
	p.define(&p.levelIndex, *r.IL, uint32(level))
}

func (p *parser) readExpr(r *record) {
	var e expr
	// A number that is cut down to this is still too large to mean anything.
	clamp := func(n uint64) uint32 { return uint32(min(n, math.MaxUint32)) }
	switch {
	case r.Metadata != nil:
		p.define(&p.exprIndex, *r.IE, p.expr(r.Metadata.Expr, "expr"))
		return
	case r.BVar != nil:
		e = expr{kind: term.Var, a: clamp(*r.BVar)}
	case r.Sort != nil:
		e = expr{kind: term.Sort, a: uint32(p.level(r.Sort, "sort"))}
	case r.Const != nil:
		var levels []term.Level
		for _, index := range p.list(r.Const.Us, "us") {
			levels = append(levels, p.level(&index, "us"))
		}
		e = expr{kind: term.Constant, name: p.name(r.Const.Name, "name"), b: uint32(p.atoms.List(levels...))}
	case r.App != nil:
		e = expr{kind: term.App, a: p.expr(r.App.Fn, "fn"), b: p.expr(r.App.Arg, "arg")}
	case r.Lambda != nil:
		e = p.binder(term.Lambda, r.Lambda)
	case r.Pi != nil:
		e = p.binder(term.Pi, r.Pi)
	case r.Let != nil:
		e = p.binder(term.Let, r.Let)
	case r.Proj != nil:
		e = expr{kind: term.Proj, a: p.expr(r.Proj.Struct, "struct"), b: clamp(need(p, r.Proj.Idx, "idx")), name: p.name(r.Proj.TypeName, "typeName")}
	case r.Nat != nil:
		if *r.Nat == "" || len(*r.Nat) > maxDigits || strings.Trim(*r.Nat, "0123456789") != "" {
			p.fail(`"natVal" must be 1 to %d decimal digits`, maxDigits)
		}
		n, _ := new(big.Int).SetString(*r.Nat, 10)
		e, p.bigs = expr{kind: term.Nat, a: uint32(len(p.bigs))}, append(p.bigs, n)
	case r.String != nil:
		e = expr{kind: term.String, a: uint32(p.atoms.Text(*r.String))}
	default:
		p.fail(`only a term may have "ie"`)
	}
	p.addExpr(*r.IE, e)
}

func (p *parser) binder(kind term.Kind, r *binderRecord) expr {
	e := expr{kind: kind, name: p.name(r.Name, "name"), a: p.expr(r.Type, "type"), b: p.expr(r.Body, "body")}
	if kind == term.Let {
		e.c = p.expr(r.Value, "value")
	} else {
		e.info = term.BinderInfo(p.oneOf(binderInfos, r.BinderInfo, "binderInfo"))
	}
	return e
}

func (p *parser) addExpr(index uint64, e expr) {
	switch e.kind {
	case term.App, term.Lambda, term.Pi, term.Let:
		e.depth = max(p.exprs.at(e.a).depth, p.exprs.at(e.b).depth, p.exprs.at(e.c).depth)
	case term.Proj:
		e.depth = p.exprs.at(e.a).depth
	}
	if e.depth++; e.depth > term.MaxDepth {
		p.fail("a term is nested deeper than %d", term.MaxDepth)
	}
	p.define(&p.exprIndex, index, p.exprs.add(e))
}
