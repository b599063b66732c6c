package term

// Equal reports whether two terms are the same but for the names and brackets of binders.
// sameConst says whether two constants count as the same.
func (s *Store) Equal(a, b Expr, sameConst func(Const, Const) bool) bool {
	seen := map[[2]Expr]bool{}
	for open := [][2]Expr{{a, b}}; len(open) > 0; {
		pair := open[len(open)-1]
		if open = open[:len(open)-1]; seen[pair] {
			continue
		}
		seen[pair] = true
		x, y := &s.Nodes[pair[0]], &s.Nodes[pair[1]]
		same := x.Kind == y.Kind
		switch {
		case !same:
		case x.Kind == Constant:
			same = x.B == y.B && sameConst(Const(x.A), Const(y.A))
		case x.Kind == Proj:
			same, open = x.B == y.B && sameConst(Const(x.C), Const(y.C)), append(open, [2]Expr{Expr(x.A), Expr(y.A)})
		case x.Kind == Nat:
			p, q := s.NatOf(x)
			r, t := s.NatOf(y)
			same = p == r && (q == t || q != nil && t != nil && q.Cmp(t) == 0)
		case x.Kind == App || x.Kind == Lambda || x.Kind == Pi || x.Kind == Let:
			open = append(open, [2]Expr{Expr(x.A), Expr(y.A)}, [2]Expr{Expr(x.B), Expr(y.B)}, [2]Expr{Expr(x.C), Expr(y.C)})
		default:
			same = x.A == y.A
		}
		if !same {
			return false
		}
	}
	return true
}
