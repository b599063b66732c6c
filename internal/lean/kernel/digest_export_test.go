package kernel

import "formal/internal/lean/term"

// ArithmeticNames lists the functions that the kernel computes with.
func ArithmeticNames() (names []string) {
	for _, f := range arithmetic {
		if f.op != opNone {
			names = append(names, f.name)
		}
	}
	return names
}

// Computes reports whether the constant was admitted as one of those.
func (p *Primitives) Computes(id term.Const) bool { return p.operations[id] > opSucc }
