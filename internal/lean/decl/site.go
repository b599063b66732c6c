package decl

import "formal/internal/lean/leanname"

// A Site is one `sorry` in a declaration.
type Site struct {
	// Label tells it from others. Its copies, in the declarations that Lean generates, have the same.
	Label string
	// Module and Range are where it is written. They are zero for a bare `sorryAx`.
	Module leanname.Name
	Range  Range
	Goal   string
}
