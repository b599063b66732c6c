package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"formal/internal/text/tomldoc"
	"formal/internal/text/tomlform"
)

type node = tomldoc.Node

type reader struct{ *tomlform.Reader }

// Parse reads the content of a formal.toml. A fault is a *tomlform.Error.
func Parse(data []byte) (*File, error) {
	opened, root, err := tomlform.Open(FileName, data)
	if err != nil {
		return nil, err
	}
	r, f := reader{opened}, &File{}
	r.Read(root.Children, "at the top of "+FileName, tomlform.Fields{
		"explore":      func(n *node) { f.Explore = each(r, n, r.explore) },
		"differential": func(n *node) { f.Differential = each(r, n, r.differential) },
	})
	if r.Err != nil {
		return nil, r.Err
	}
	return f, nil
}

// each reads the tables under parent. Their names become those of files.
func each[T any](r reader, parent *node, read func(Table, *node) T) (tables []T) {
	plain, seen := regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_-]{0,63}$`), map[string]bool{}
	for _, n := range r.Table(parent) {
		switch {
		case !n.IsTable():
			r.Fail(n.Line, fmt.Sprintf("give the table a name: end its header with %s.NAME]", parent.Key), "%q under %s must be a table", n.Key, parent.Key)
		case !plain.MatchString(n.Key):
			r.Fail(n.Line, "use at most 64 letters, digits, _ and -", "%q cannot be a name", n.Key)
		case seen[strings.ToLower(n.Key)]:
			r.Fail(n.Line, "rename one of the two", "%q differs from an earlier name only in case", n.Key)
		}
		seen[strings.ToLower(n.Key)] = true
		tables = append(tables, read(Table{n.Key, n.Line}, n))
	}
	return tables
}

// expect fails at a key's line, or at the table's if it has no such key.
func (r reader) expect(ok bool, table *node, key, message, hint string) {
	if child := table.Child(key); child != nil {
		table = child
	}
	if !ok {
		r.Fail(table.Line, hint, "%s", message)
	}
}

func (r reader) explore(t Table, n *node) Explore {
	e := Explore{Table: t, MaxStates: DefaultMaxStates, Budget: DefaultBudget}
	what := "[explore." + t.Name + "]"
	r.Read(r.Table(n), "in "+what, tomlform.Fields{
		"module": &e.Module, "initial": &e.Initial, "enabled": &e.Enabled, "step": &e.Step, "invariants": &e.Invariants,
		"step_invariants": &e.StepInvariants, "key": &e.Key,
		"max_depth": &e.MaxDepth, "max_states": &e.MaxStates, "exhaustive": &e.Exhaustive, "budget": &e.Budget,
	})
	r.Require(n, what, "module", "initial", "enabled", "step")
	r.expect(len(e.Invariants)+len(e.StepInvariants) > 0, n, "invariants", what+" has no invariant, so nothing could fail", `add invariants = ["…"]`)
	r.expect(e.MaxDepth > 0 || n.Child("max_depth") == nil, n, "max_depth", `"max_depth" must be at least 1`, "raise it, or remove it for no limit")
	r.expect(e.MaxStates > 0, n, "max_states", `"max_states" must be at least 1`, "raise it, or remove it")
	return e
}

func (r reader) differential(t Table, n *node) Differential {
	d := Differential{
		Table: t, Corpus: "corpus/" + t.Name + ".json",
		Cases: DefaultCases, Steps: DefaultSteps, Budget: DefaultBudget, Timeout: DefaultTimeout,
	}
	what, stateful := "[differential."+t.Name+"]", false
	r.Read(r.Table(n), "in "+what, tomlform.Fields{
		"schema": &d.Schema, "corpus": &d.Corpus, "cases": &d.Cases, "stateful": &stateful, "steps": &d.Steps,
		"ignore": &d.Ignore, "budget": &d.Budget, "timeout": &d.Timeout,
		"decider": func(n *node) { d.Deciders = each(r, n, r.decider) },
	})
	r.Require(n, what, "schema")
	r.expect(len(d.Deciders) >= 2, n, "decider", what+" needs at least two deciders", "give each a table [differential."+t.Name+".decider.NAME]")
	r.expect(stateful || n.Child("steps") == nil, n, "steps", `"steps" is for a stateful suite`, "add stateful = true, or remove it")
	r.expect(0 < d.Steps && d.Steps <= maxSteps, n, "steps", fmt.Sprintf(`"steps" must be from 1 to %d`, maxSteps), "run more, shorter sequences")
	for _, pointer := range d.Ignore {
		r.expect(strings.HasPrefix(pointer, "/"), n, "ignore", fmt.Sprintf("%q is not a JSON Pointer", pointer), fmt.Sprintf("write %q", "/"+pointer))
	}
	if !stateful {
		d.Steps = 0
	}
	return d
}

func (r reader) decider(t Table, n *node) Decider {
	d := Decider{Table: t}
	r.Read(r.Table(n), "in a decider", tomlform.Fields{
		"lake": &d.Lake, "wasi": &d.WASI, "command": &d.Command, "build": &d.Build,
		"build_env": func(n *node) {
			for _, variable := range r.Table(n) {
				d.BuildEnv = append(d.BuildEnv, variable.Key+"="+r.Text(variable))
			}
		},
	})
	ways := slices.DeleteFunc([]bool{d.Lake != "", d.WASI != "", len(d.Command) > 0}, func(given bool) bool { return !given })
	r.expect(len(ways) == 1, n, "", "decider `"+t.Name+"` needs exactly one of `lake`, `command` and `wasi`",
		`write lake = "EXECUTABLE", command = ["PROGRAM", "ARGUMENT"] or wasi = "FILE.wasm"`)
	r.expect(!strings.HasPrefix(d.Lake, "-"), n, "lake", `"lake" must name an executable target`, "use the name of a [[lean_exe]] in the lakefile")
	r.expect(d.BuildEnv == nil || len(d.Build) > 0, n, "build_env", `"build_env" is for a "build" command`, `add build = ["…"], or remove it`)
	return d
}
