package config

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"formal/internal/lean/leanname"
)

const sample = `[explore.lock]
module = "M"
initial = "M.start"
enabled = "M.enabled"
step = "M.step"
invariants = ["M.«is safe»"]
max_depth = 9

[differential.store]
schema = "steps.json"
stateful = true
budget = "2m"
[differential.store.decider.model]
lake = "reference"
[differential.store.decider.engine]
build = ["make"]
build_env = { A = "b" }
wasi = "engine.wasm"
`

func TestParse(t *testing.T) {
	want := &File{
		Explore: []Explore{{
			Table: Table{"lock", 1}, Module: leanname.Of("M"), Initial: leanname.Of("M", "start"), Enabled: leanname.Of("M", "enabled"),
			Step: leanname.Of("M", "step"), Invariants: []leanname.Name{leanname.Of("M", "is safe")},
			MaxDepth: 9, MaxStates: DefaultMaxStates, Budget: 300 * time.Second,
		}},
		Differential: []Differential{{
			Table: Table{"store", 9}, Schema: "steps.json", Corpus: "corpus/store.json",
			Cases: DefaultCases, Steps: DefaultSteps, Budget: 2 * time.Minute, Timeout: DefaultTimeout,
			Deciders: []Decider{
				{Table: Table{"model", 13}, Lake: "reference"},
				{Table: Table{"engine", 15}, WASI: "engine.wasm", Build: []string{"make"}, BuildEnv: []string{"A=b"}},
			},
		}},
	}
	for _, text := range []string{sample, "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"), strings.ReplaceAll(sample, `"`, "'")} {
		if got, err := Parse([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestFaultsGiveTheLineAndTheFix(t *testing.T) {
	for _, c := range [][3]string{
		{"max_depth", "max_dept", "formal.toml:7: unknown key \"max_dept\" in [explore.lock]\n  did you mean `max_depth`?"},
		{"schema", "Schema", "formal.toml:10: unknown key \"Schema\" in [differential.store]\n  case matters"},
		{"[explore.", "[explor.", "formal.toml:1: unknown key \"explor\""},
		{"[explore.lock]", "[explore]", "formal.toml:2: \"module\" under explore must be a table"},
		{"explore.lock", `explore."../x"`, "cannot be a name"},
		{"decider.engine", "decider.Model", "formal.toml:15: \"Model\" differs from an earlier name only in case"},
		{`step = "M.step"`, "", "formal.toml:1: [explore.lock] has no `step`"},
		{`["M.«is safe»"]`, "[]", "formal.toml:6: [explore.lock] has no invariant"},
		{`"M.start"`, `"M.start 3"`, "formal.toml:3: \"M.start 3\" is not a Lean name"},
		{"= 9", "= -1", "formal.toml:7: \"max_depth\" must be a whole number"},
		{"= 9", "= 0", "formal.toml:7: \"max_depth\" must be at least 1"},
		{`"2m"`, "120", "formal.toml:12: \"budget\" must be a length of time"},
		{"stateful = true", "steps = 4", "formal.toml:11: \"steps\" is for a stateful suite"},
		{"stateful = true", `ignore = ["why"]`, `write "/why"`},
		{`build = ["make"]`, `command = ["x"]`, "formal.toml:15: decider `engine` needs exactly one of"},
		{"[differential.store.decider.model]\nlake = \"reference\"\n", "", "needs at least two deciders"},
	} {
		if _, err := Parse([]byte(strings.Replace(sample, c[0], c[1], 1))); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %q for %q: got %v, want %q", c[1], c[0], err, c[2])
		}
	}
}
