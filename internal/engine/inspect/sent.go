package inspect

import (
	"math/big"

	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/lean/term"
)

// The kinds of node in a decl.SentTerm.
const (
	sentZero = iota
	sentSucc
	sentMax
	sentIMax
	sentParam
	sentCons
	sentVar
	sentSort
	sentConstant
	sentApp
	sentLambda
	sentPi
	sentLet
	sentProj
	sentNat
	sentString
)

// Sent returns the form of a term from the helper, whose names mean what they do in the module of id.
// It is nil if the term is malformed, or names what that module does not import.
func (f *Former) Sent(id term.Const, sent *decl.SentTerm) *decl.Form {
	if sent == nil || len(sent.Nodes) == 0 {
		return nil
	}
	r := &receiver{Former: f, subject: id, sent: sent}
	for _, n := range sent.Nodes {
		r.built = append(r.built, r.build(n[0], n[1], n[2], n[3]))
	}
	whole := r.expr(uint32(len(sent.Nodes) - 1))
	if r.malformed || f.Store.Nodes[whole].Loose != 0 {
		return nil
	}
	// Any proof stands for the proof of a `have`, so a text may claim only what the statement does.
	noting, hasClaims := *f, false
	noting.MeetsClaim = func() { hasClaims = true }
	withClaims := noting.Term("", nil, whole).Form
	if !hasClaims || !withClaims.Equal(noting.Statement(id).Form) {
		return &withClaims
	}
	return new(f.Term("", nil, whole).Form)
}

// Unnameable returns a constant of a statement of id whose name means another in the module of id, or zero.
// Forms hold names, so no text may be taken for such a statement.
func (f *Former) Unnameable(id term.Const, statement decl.Term) leanname.Name {
	for i, name := range statement.Form.Constants {
		if meant := f.Resolve(f.Home(id), name); meant == 0 || f.Ref(f.owner(meant)) != statement.Uses[i] {
			return name
		}
	}
	return leanname.Name{}
}

// A receiver adds a sent term to the store. After a fault it goes on with zeros.
type receiver struct {
	*Former
	subject term.Const
	sent    *decl.SentTerm
	// built holds a term or a level for each node so far.
	built     []uint32
	malformed bool
}

func itemAt[T any](r *receiver, items []T, index uint32) (item T) {
	if int(index) < len(items) {
		return items[index]
	}
	r.malformed = true
	return item
}

func (r *receiver) earlier(index, firstKind, lastKind uint32) uint32 {
	if kind := itemAt(r, r.sent.Nodes, index)[0]; kind < firstKind || kind > lastKind {
		r.malformed = true
		return 0
	}
	return itemAt(r, r.built, index)
}

func (r *receiver) expr(index uint32) term.Expr {
	return term.Expr(r.earlier(index, sentVar, sentString))
}

func (r *receiver) level(index uint32) term.Level {
	return term.Level(r.earlier(index, sentZero, sentParam))
}

func (r *receiver) levels(index uint32) term.Level {
	if itemAt(r, r.sent.Nodes, index)[0] == sentZero {
		return term.Nil
	}
	return term.Level(r.earlier(index, sentCons, sentCons))
}

func (r *receiver) constant(name uint32) term.Const {
	id := r.Resolve(r.Home(r.subject), itemAt(r, r.sent.Names, name))
	r.malformed = r.malformed || id == 0
	return id
}

func (r *receiver) build(kind, a, b, c uint32) uint32 {
	s := r.Store
	switch kind {
	case sentZero:
		return uint32(term.Zero)
	case sentSucc:
		return uint32(s.Level(term.Succ, r.level(a), term.Zero))
	case sentMax:
		return uint32(s.Level(term.Max, r.level(a), r.level(b)))
	case sentIMax:
		return uint32(s.Level(term.IMax, r.level(a), r.level(b)))
	case sentParam:
		return uint32(s.Param(itemAt(r, r.sent.Names, a)))
	case sentCons:
		return uint32(s.Level(term.Cons, r.level(a), r.levels(b)))
	case sentVar:
		return uint32(s.Var(uint64(a)))
	case sentSort:
		return uint32(s.Sort(r.level(a)))
	case sentConstant:
		return uint32(s.Constant(r.constant(a), r.levels(b)))
	case sentApp:
		return uint32(s.App(r.expr(a), r.expr(b)))
	case sentLambda:
		return uint32(s.Binder(term.Lambda, 0, term.Explicit, r.expr(a), 0, r.expr(b)))
	case sentPi:
		if c <= uint32(term.InstImplicit) {
			return uint32(s.Binder(term.Pi, 0, term.BinderInfo(c), r.expr(a), 0, r.expr(b)))
		}
	case sentLet:
		return uint32(s.Binder(term.Let, 0, term.Explicit, r.expr(a), r.expr(c), r.expr(b)))
	case sentProj:
		return uint32(s.Proj(r.constant(c), uint64(b), r.expr(a)))
	case sentNat:
		if n, ok := new(big.Int).SetString(itemAt(r, r.sent.Texts, a), 10); ok && n.Sign() >= 0 {
			return uint32(s.BigNat(n))
		}
	case sentString:
		return uint32(s.String(itemAt(r, r.sent.Texts, a)))
	}
	r.malformed = true
	return 0
}
