package replay

import (
	"fmt"
	"testing"

	"formal/internal/dev/oleantest"
	"formal/internal/lean/kernel"
	"formal/internal/lean/leanname"
	"formal/internal/lean/term"
	"formal/internal/lean/walk"
	"formal/internal/sys/lists"
)

func TestOnlyPlannedModulesAreChecked(t *testing.T) {
	module := func(name string, imports ...string) []byte {
		f := oleantest.NewFile()
		f.Axiom(name+".p", f.Prop())
		f.Axiom(name+".given", f.Const(name+".p"))
		f.Theorem(name+".right", f.Const(name+".p"), f.Const(name+".given"))
		f.Theorem(name+".wrong", f.Const(name+".p"), f.Prop())
		return f.Finish(imports)
	}
	lib := oleantest.Load(t, "Own", map[string][]byte{"Trusted": module("Trusted"), "Own": module("Own", "Trusted")})
	graph, all := &walk.Graph{Library: lib}, []term.Const{}
	for id := 1; id < lib.Len(); id++ {
		all = append(all, term.Const(id))
	}
	if err := graph.Read(t.Context(), all...); err != nil {
		t.Fatal(err)
	}
	primitives, err := kernel.FindPrimitives(t.Context(), lib.NewReader(false), true)
	if err != nil {
		t.Fatal(err)
	}
	k := &Kernels{Primitives: primitives, Jobs: 2, Plan: func(m leanname.Name) Plan { return Plan{BuiltIn: m == leanname.Of("Own")} }}
	verdicts, err := k.Check(t.Context(), graph, lists.Map(all, func(id term.Const) Job { return Job{Members: []term.Const{id}} }), nil)
	got := lists.Map(verdicts, func(v Verdict) string { return fmt.Sprint(lib.Name(v.Const), v.Outcome == Rejected) })
	if err != nil || fmt.Sprint(got) != "[Own.wrong true]" {
		t.Error(verdicts, err)
	}
}
