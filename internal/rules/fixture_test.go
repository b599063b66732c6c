package rules

import (
	"cmp"
	"strings"
	"testing"

	"formal/allowlist"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/inventory"
)

var (
	own  = leanname.Of("P")
	core = leanname.Of("Init")
)

func declared(kind, name string, module leanname.Name) decl.Decl {
	return decl.Decl{Ref: decl.Ref{Name: leanname.Of(strings.Split(name, ".")...), Module: module}, Kind: kind}
}

func axiom(name string, module leanname.Name) Assumption {
	return Assumption{Cause: decl.Cause{Kind: decl.CauseAxiom, Decl: declared("axiom", name, module)}, InToolchain: module == core}
}

func cause(kind, name string) Assumption {
	return Assumption{Cause: decl.Cause{Kind: kind, Decl: declared("theorem", name, own)}}
}

// native is what `native_decide` in the theorem `top` leaves.
func native() Assumption {
	a := axiom("top._native.native_decide.ax_1", own)
	a.Minter = new(declared("theorem", "top", own))
	return a
}

func definition(name, digest string, traits ...string) *Reached {
	d := declared("definition", name, own)
	d.Traits, d.Range = traits, decl.Range{1, 0, 1, 99}
	return &Reached{Definition: &Definition{Decl: d, Digests: decl.Digests{Own: digest, Deep: digest}}}
}

// passing returns the facts of a check that passes, with the one row `top`, whose table goes on with more.
func passing(t *testing.T, more string) (*CheckFacts, *RowFacts) {
	t.Helper()
	parsed, err := inventory.ParseDraft("inventory.toml", []byte("[constant.top]\nmodule = 'P'\nstatement = 'True'\nnegative = 'All else.'\n"+more))
	if err != nil {
		t.Fatal(err)
	}
	inv := NewInventory(parsed)
	inv.File, inv.Policy = "inventory.toml", allowlist.Of(allowlist.Default...)
	inv.RowPolicies = []allowlist.Policy{inv.Policy}
	f := &CheckFacts{
		Inventory: inv, Rows: inv.NewRows(nil), Origin: report.Origin{Toolchain: report.Toolchain{Pinned: "v4.33.0", Resolved: "4.33.0"}},
		Sources: &SourceMap{
			Modules:  map[leanname.Name]Module{own: {File: "P.lean", InRepository: true}, core: {InToolchain: true}},
			Failures: map[leanname.Name]BuildFailure{}, Lines: map[leanname.Name][]string{own: {"def limit := 3"}},
		},
	}
	r := f.Rows[0]
	r.Decl, r.Form = new(declared("theorem", "top", own)), decl.Form{Text: "c", Constants: []leanname.Name{leanname.Of("True")}}
	r.Statement = decl.Statement{Printed: "True", Form: new(r.Form), Reads: true}
	r.TermDigest, r.MeaningDigest = "term", "meaning"
	return f, r
}

// A ruleCase changes a passing check. want lists the findings, each as its code and its cause or else its constant.
type ruleCase struct {
	name, inventory string
	change          func(*CheckFacts, *RowFacts)
	want            string
}

func summary(findings []report.Finding) string {
	return strings.Join(lists.Map(findings, func(f report.Finding) string {
		return strings.TrimSpace(string(f.Code) + " " + cmp.Or(f.Cause, f.Constant))
	}), ", ")
}

func runCases(t *testing.T, prepare func(*CheckFacts, *RowFacts), cases []ruleCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			f, r := passing(t, c.inventory)
			for _, change := range []func(*CheckFacts, *RowFacts){prepare, c.change} {
				if change != nil {
					change(f, r)
				}
			}
			result, err := Check(f)
			if got := summary(result.AllFindings()); err != nil || got != c.want {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
		})
	}
}
