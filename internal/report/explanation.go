package report

import (
	"formal/allowlist"
	"formal/internal/sys/lists"
)

// A Footprint is what one constant states and rests on.
type Footprint struct {
	Name   string `json:"name"`
	Module string `json:"module"`
	// Kind is as in Tainted.
	Kind      string   `json:"kind"`
	Location  Location `json:"location,omitzero"`
	Statement string   `json:"statement"`
	// StatementPlain is as in Constant.
	StatementPlain string   `json:"statement_plain,omitempty"`
	Assumptions    []string `json:"assumptions"`
	// Inventoried says that a row was judged. Any other constant is held to the list that Scan applies.
	Inventoried bool      `json:"inventoried"`
	Verdict     Code      `json:"verdict"`
	Findings    []Finding `json:"findings"`
	// Evidence and Pending are as in Constant. Unsaved text has neither.
	Evidence Evidence `json:"evidence,omitempty"`
	Pending  bool     `json:"pending,omitempty"`
	// Note says why the statement is not as Lean prints it, if it is not.
	Note string `json:"note,omitempty"`
}

// SetNote sets the Note, of an Explanation too.
func (f *Footprint) SetNote(note string) { f.Note = note }

// An Explanation is a Footprint with its reasons.
type Explanation struct {
	Footprint
	// Routes holds the shortest path to each assumption; for sorryAx, to each hole.
	Routes []Route `json:"routes"`
	// ReadingList holds the package's definitions that give the statement its
	// meaning, each after those that it uses.
	ReadingList []Reading `json:"reading_list"`
	// Macros holds the package's macros and elaborators that can change what the source of those definitions means.
	Macros      []Reading     `json:"macros,omitempty"`
	TrustedBase []TrustedCode `json:"trusted_base"`
	Notes       []Note        `json:"notes,omitempty"`
}

// A Route leads from a constant to an assumption.
type Route struct {
	Assumption string `json:"assumption"`
	// Native says that the word native-evaluation stands for the assumption.
	Native bool   `json:"native,omitempty"`
	Path   []Step `json:"path"`
}

// A Reading is a definition that a reviewer must read.
type Reading struct {
	Step
	Source string `json:"source"`
}

// Only narrows an explanation to the routes to one assumption, or to those of native evaluation.
func (x *Explanation) Only(assumption string) error {
	if assumption == "sorry" {
		assumption = allowlist.Hole
	}
	if native := lists.Filter(x.Routes, func(r Route) bool { return r.Native }); assumption == allowlist.NativeEvaluation && len(native) > 0 {
		x.Routes = native
		return nil
	}
	if !ContainsName(x.Assumptions, assumption) {
		return &UnknownName{Kind: "assumption of `" + x.Name + "` called", Name: assumption, Near: x.Assumptions}
	}
	x.Routes = lists.Filter(x.Routes, func(r Route) bool { return ContainsName([]string{assumption}, r.Assumption) })
	return nil
}

// A Reference is a constant that a file uses, and where.
type Reference struct {
	Name   string `json:"name"`
	Module string `json:"module"`
	// Ranges hold a start line and column, then an end, as editors count: from 0, in UTF-16 units.
	Ranges [][4]int `json:"ranges"`
}

// A Declaration is a constant that is written in the package.
type Declaration struct {
	Step
	Kind string `json:"kind"`
}
