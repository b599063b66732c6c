package kernel

import (
	"context"
	"errors"
	"slices"
	"strings"

	"formal/internal/lean/leanname"
	"formal/internal/lean/term"
)

// An operation is a meaning that the kernel gives a constant beyond its declaration.
type operation uint8

const (
	opNone operation = iota
	opQuot
	opQuotMk
	opQuotLift
	opQuotInd
	opEagerReduce
	opNative
	opZero
	// Arithmetic on one argument, then on two.
	opSucc
	opLog2
	opAdd
	opSub
	opMul
	opDiv
	opMod
	opGcd
	opPow
	opLand
	opLor
	opXor
	opShiftLeft
	opShiftRight
	opBeq
	opBle
)

func (op operation) arity() uint32 {
	if op < opAdd {
		return 1
	}
	return 2
}

// Primitives are the declarations of a source that have been shown to be what their names say.
// Any other declaration of such a name is an ordinary one. They may be shared by checkers.
type Primitives struct {
	operations                                           map[term.Const]operation
	nat, zero, succ, boolFalse, boolTrue                 term.Const
	text, textOfList, char, charOfNat, listNil, listCons term.Const
}

func (p *Primitives) isQuotient(id term.Const) bool {
	return opQuot <= p.operations[id] && p.operations[id] <= opQuotInd
}

// A primitive is admitted if it has this type, and its definition satisfies the equations, which determine it.
// Its type and equations may mention only primitives that were admitted before it.
type primitive struct {
	name      string
	op        operation
	typ       string
	equations string
	// digest stands in for equations where they do not hold by computation; see digestOf.
	digest string
}

const (
	unary    = "Nat → Nat"
	binary   = "Nat → Nat → Nat"
	relation = "Nat → Nat → Bool"
)

var quotients = []primitive{
	{name: "Quot", op: opQuot, typ: "∀ (α : Sort u), (α → α → Prop) → Sort u"},
	{name: "Quot.mk", op: opQuotMk, typ: "∀ (α : Sort u) (r : α → α → Prop), α → Quot.{u} α r"},
	{name: "Quot.lift", op: opQuotLift, typ: `∀ (α : Sort u) (r : α → α → Prop) (β : Sort v) (f : α → β),
		(∀ (a b : α), r a b → Eq.{v} β (f a) (f b)) → Quot.{u} α r → β`},
	{name: "Quot.ind", op: opQuotInd, typ: `∀ (α : Sort u) (r : α → α → Prop) (β : Quot.{u} α r → Prop),
		(∀ (a : α), β (Quot.mk.{u} α r a)) → ∀ (q : Quot.{u} α r), β q`},
}

// In the equations, f is the function itself.
var arithmetic = []primitive{
	{name: "Nat.pred", typ: unary, equations: "f 0 = 0; f (Nat.succ x) = x"},
	{name: "Nat.add", op: opAdd, typ: binary, equations: "f x 0 = x; f x (Nat.succ y) = Nat.succ (f x y)"},
	{name: "Nat.sub", op: opSub, typ: binary, equations: "f x 0 = x; f x (Nat.succ y) = Nat.pred (f x y)"},
	{name: "Nat.mul", op: opMul, typ: binary, equations: "f x 0 = 0; f x (Nat.succ y) = Nat.add (f x y) x"},
	{name: "Nat.pow", op: opPow, typ: binary, equations: "f x 0 = 1; f x (Nat.succ y) = Nat.mul (f x y) x"},
	{name: "Nat.beq", op: opBeq, typ: relation, equations: `f 0 0 = Bool.true; f 0 (Nat.succ y) = Bool.false;
		f (Nat.succ x) 0 = Bool.false; f (Nat.succ x) (Nat.succ y) = f x y`},
	{name: "Nat.ble", op: opBle, typ: relation, equations: `f 0 0 = Bool.true; f 0 (Nat.succ y) = Bool.true;
		f (Nat.succ x) 0 = Bool.false; f (Nat.succ x) (Nat.succ y) = f x y`},
	{name: "Nat.shiftLeft", op: opShiftLeft, typ: binary, equations: "f x 0 = x; f x (Nat.succ y) = f (Nat.mul 2 x) y"},
	{name: "Nat.div", op: opDiv, typ: binary, digest: "5815db748f330ebcc234bf43921c8035cc68c69c1abb67c8a90301f1e09b10aa"},
	{name: "Nat.shiftRight", op: opShiftRight, typ: binary, equations: "f x 0 = x; f x (Nat.succ y) = Nat.div (f x y) 2"},
	{name: "Nat.mod", op: opMod, typ: binary, digest: "5af1f3382ad252149516d25e88d0b5b542d20352a44c5c64b4ac8192b27451bd"},
	{name: "Nat.gcd", op: opGcd, typ: binary, digest: "0357895f140479cba0ffebcb0b412de672c1e1aac24b5da6f6d9acd1278dfbde"},
	{name: "Nat.land", op: opLand, typ: binary, digest: "3190e1f59979bb05e85299e1590b0feeb2f2f8714b41db10d6f2b9762ed706e8"},
	{name: "Nat.lor", op: opLor, typ: binary, digest: "7c85ade65d249311305059a54bb18fdc2a34908c7b835d018580649e2f5b65e2"},
	{name: "Nat.xor", op: opXor, typ: binary, digest: "050b081415c526645080a76e2c228adfef5b8c512f4d0f709cdfbe737ec3b20b"},
	{name: "Nat.log2", op: opLog2, typ: unary, digest: "76118a5f9dc7686704c22934858d8da0929bac83e6f0aa01d7c4d72dd5db7e64"},
}

// Each question about a primitive is small. A definition that needs more work is not Lean's.
const primitiveWork = 5_000_000

// A survey finds the primitives of a source.
type survey struct {
	*Checker
	ofToolchain bool
	admitted    map[leanname.Name]term.Const
	err         error
}

// FindPrimitives examines the source's builtins. If they are a toolchain's, which is trusted, the few functions that
// no equation pins down are admitted by their types. If not, they must be the definitions that this kernel knows.
func FindPrimitives(ctx context.Context, source term.Source, ofToolchain bool) (*Primitives, error) {
	p := &Primitives{operations: map[term.Const]operation{}}
	s := &survey{Checker: New(source, p, Limits{Work: primitiveWork}), ofToolchain: ofToolchain, admitted: map[leanname.Name]term.Const{}}
	s.ctx = ctx
	// These three bear only on strategy, and on whether a failure is called ErrNative.
	s.give(s.builtin("eagerReduce"), opEagerReduce)
	s.give(s.builtin("Lean.reduceBool"), opNative)
	s.give(s.builtin("Lean.reduceNat"), opNative)

	s.admitInductive("Eq", 2, "∀ (α : Sort u), α → α → Prop", "refl", "∀ (α : Sort u) (a : α), Eq.{u} α a a")
	for i, q := range quotients {
		s.admit(q, func(k *constant) bool { return k.Kind == term.Quotient && int(k.QuotKind) == i })
	}
	if ids := s.admitInductive("Bool", 0, "Type", "false", "Bool", "true", "Bool"); ids != nil {
		p.boolFalse, p.boolTrue = ids[1], ids[2]
	}
	if ids := s.admitInductive("Nat", 0, "Type", "zero", "Nat", "succ", unary); ids != nil {
		p.nat, p.zero, p.succ = ids[0], ids[1], ids[2]
		s.give(p.zero, opZero)
		s.give(p.succ, opSucc)
	}
	for _, f := range arithmetic {
		s.admit(f, func(k *constant) bool {
			if k.Kind != term.Definition {
				return false
			} else if f.digest != "" {
				return ofToolchain || s.digestOf(k) == f.digest
			}
			return s.satisfies(f)
		})
	}
	s.admitStrings()
	return p, s.err
}

func nameOf(dotted string) leanname.Name { return leanname.Of(strings.Split(dotted, ".")...) }

func (s *survey) builtin(name string) term.Const { return s.source.Builtin(nameOf(name)) }

func (s *survey) give(id term.Const, op operation) {
	if id != 0 && op != opNone {
		s.primitives.operations[id] = op
		// The checker reads the operation when it first meets the constant.
		if int(id) < len(s.constants) && s.constants[id] != nil {
			s.constants[id].op = op
		}
	}
}

// holds asks a question. Any failure of the logic means no.
func (s *survey) holds(question func() bool) (answer bool) {
	err := s.run(s.ctx, 0, func() { answer = question() })
	var rejection *Rejection
	var undecided *Undecided
	if err != nil && s.err == nil && !errors.As(err, &rejection) && !errors.As(err, &undecided) && !errors.Is(err, ErrNative) {
		s.err = err
	}
	return answer
}

// read returns the value of a text that may mention the admitted primitives, and more.
func (s *survey) read(text string, more map[leanname.Name]term.Const) value {
	e, err := term.Parse(s.store, text, func(name leanname.Name) term.Const { return max(s.admitted[name], more[name]) })
	s.require(err == nil, "a primitive needs those that it is defined by")
	s.makeRoomForEvaluations()
	return s.eval(e, env{})
}

// hasType compares the type of k, with u and v for its universe parameters, with a text.
func (s *survey) hasType(k *constant, text string, more map[leanname.Name]term.Const) bool {
	var levels []term.Level
	for _, name := range []string{"u", "v"} {
		if strings.Contains(text, "Sort "+name) {
			levels = append(levels, s.store.Param(leanname.Of(name)))
		}
	}
	return k.Safety == term.Safe && distinct(k.LevelParams) && s.same(s.instantiate(k, 0, s.store.List(levels...)), s.read(text, more))
}

func (s *survey) admit(p primitive, isRight func(*constant) bool) {
	id := s.builtin(p.name)
	if id != 0 && s.holds(func() bool { return s.hasType(s.constant(id), p.typ, nil) && isRight(s.constant(id)) }) {
		s.admitted[nameOf(p.name)] = id
		s.give(id, p.op)
	}
}

// admitInductive takes the name and the type of each constructor. It returns the type and then its constructors, or nil.
func (s *survey) admitInductive(name string, numParams int, typ string, ctors ...string) []term.Const {
	ids := []term.Const{s.builtin(name)}
	own := map[leanname.Name]term.Const{nameOf(name): ids[0]}
	isRight := func() bool {
		k := s.constant(ids[0])
		right := k.Kind == term.Inductive && k.NumParams == numParams && s.hasType(k, typ, nil)
		for pair := range slices.Chunk(ctors, 2) {
			ids = append(ids, s.builtin(name+"."+pair[0]))
			right = right && s.hasType(s.constant(ids[len(ids)-1]), pair[1], own)
		}
		return right && slices.Equal(k.Ctors, ids[1:])
	}
	if !s.holds(isRight) {
		return nil
	}
	for _, id := range ids {
		s.admitted[s.nameOf(id)] = id
	}
	return ids
}

func (s *survey) satisfies(f primitive) bool {
	own := map[leanname.Name]term.Const{leanname.Of("f"): s.builtin(f.name)}
	// A later function could be checked with this one's shortcut, which would rest on it in turn.
	for _, other := range arithmetic {
		if strings.Contains(f.equations, other.name) && !s.ofToolchain && s.builtin(other.name) > s.builtin(f.name) {
			return false
		}
	}
	for equation := range strings.SplitSeq(f.equations, ";") {
		left, right, _ := strings.Cut(equation, "=")
		if !s.equal(s.read("fun (x y : Nat) => "+left, own), s.read("fun (x y : Nat) => "+right, own)) {
			return false
		}
	}
	return true
}

// admitStrings needs only that the term which a literal stands for is a String, since it gives literals no other meaning.
func (s *survey) admitStrings() {
	p := s.primitives
	p.char, p.charOfNat, p.listNil, p.listCons = s.builtin("Char"), s.builtin("Char.ofNat"), s.builtin("List.nil"), s.builtin("List.cons")
	// Before Lean 4.26 a string was a list of characters.
	if p.textOfList = s.builtin("String.ofList"); p.textOfList == 0 {
		p.textOfList = s.builtin("String.mk")
	}
	own := map[leanname.Name]term.Const{leanname.Of("ofList"): p.textOfList}
	for _, name := range []string{"String", "Char", "Char.ofNat", "List", "List.nil", "List.cons"} {
		own[nameOf(name)] = s.builtin(name)
	}
	// Over variables, since the types of particular characters and lists could happen to fit where others do not.
	const parts = `let text : List.{0} Char → String := ofList; let empty : List.{0} Char := List.nil.{0} Char;
		let cons : Nat → List.{0} Char → List.{0} Char := fun (n : Nat) => List.cons.{0} Char (Char.ofNat n); Prop`
	if s.holds(func() bool { return s.infer(s.read(parts, own), true) != 0 }) {
		p.text = s.builtin("String")
	}
}
