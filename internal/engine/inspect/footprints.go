package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"formal/internal/engine/cache"
	"formal/internal/engine/replay"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/lean/library"
	"formal/internal/lean/term"
	"formal/internal/lean/walk"
	"formal/internal/sys/lists"
)

// Footprints finds what declarations rest on. It is for one goroutine.
//
// One walk serves all requests. It orders the strongly connected components under the roots, since an inductive type
// and its constructors form a cycle. The kernels then check the components in parallel. That is as good as adding them
// in order, because nothing else may be circular, and a name means only what its module imports.
// Last, each declaration gets the union of the causes beneath it.
type Footprints struct {
	*Catalog
	graph   *walk.Graph
	kernels *replay.Kernels
	records *records

	sets *causeSets
	// footprint is by constant. marks holds what a declaration is itself, and reasons why.
	footprint []setID
	marks     map[term.Const]causeKind
	reasons   map[cause]string
	// confers says what using a constant makes of its user.
	confers map[term.Const]causeKind
	// equations holds, for some modules, the lemmas that have the shape of a rewrite.
	equations map[*library.Module][]rewrite
	// sites holds the holes that were asked about, and siteReader reads them with the names of their variables.
	sites      map[term.Const][]decl.Site
	siteReader *library.Reader
}

// Names that Lean's kernel gives a meaning of its own. Another declaration of one would make that kernel unsound.
var reservedNames = strings.Fields(`Nat Nat.zero Nat.succ Nat.add Nat.sub Nat.mul Nat.div Nat.mod Nat.gcd Nat.beq Nat.ble Nat.land
	Nat.lor Nat.xor Nat.shiftLeft Nat.shiftRight Nat.pow Nat.log2 String String.mk String.ofList Char.ofNat Quot Quot.mk Quot.lift Quot.ind
	Lean.reduceBool Lean.reduceNat eagerReduce optParam autoParam outParam semiOutParam`)

// NewFootprints keeps what it learns in store, which may be nil, under the key that replayKey gives for each module.
// That must cover the module, its imports, and the kernels that check each. place sets this package apart from others.
func NewFootprints(c *Catalog, graph *walk.Graph, kernels *replay.Kernels, store *cache.Store, place string, replayKey func(leanname.Name) string) *Footprints {
	f := &Footprints{Catalog: c, graph: graph, kernels: kernels, sets: newCauseSets(), footprint: make([]setID, c.Len()),
		marks: map[term.Const]causeKind{}, reasons: map[cause]string{}, confers: map[term.Const]causeKind{}, equations: map[*library.Module][]rewrite{}}
	named := func(dotted string) []term.Const { return c.Named(leanname.Of(strings.Split(dotted, ".")...)) }
	for _, id := range slices.Concat(lists.Map(reservedNames, named)...) {
		if home := c.Home(id); !home.InToolchain && kernels.Plan(home.Name).Replays() {
			f.mark(id, isRejected, "the kernel has its own meaning for this name, so only Lean's library may declare it")
		}
	}
	for _, id := range named("sorryAx") {
		if c.declaration(id).Kind == term.Axiom {
			f.confers[id] = hasHole
		}
	}
	for _, id := range slices.Concat(named("Lean.reduceBool"), named("Lean.reduceNat")) {
		if c.Home(id).InToolchain {
			f.confers[id] = evaluates
		}
	}
	f.records = newRecords(f, store, place, replayKey)
	return f
}

// mark keeps the first reason, unless a rejection follows it.
func (f *Footprints) mark(id term.Const, kind causeKind, reason string) {
	if known, marked := f.marks[id]; !marked || kind == isRejected && known != isRejected {
		f.marks[id], f.reasons[causeOf(id, kind)] = kind, reason
	}
}

func (f *Footprints) isKnown(id term.Const) bool {
	f.records.restore(f.Home(id))
	return f.footprint[id] != 0
}

// find works out the footprints of the roots, and of all that they reach.
func (f *Footprints) find(ctx context.Context, roots []term.Const) error {
	if err := f.graph.Expand(ctx, roots, f.isKnown); err != nil {
		return err
	}
	components := f.graph.Components(roots, f.isKnown)
	var jobs []replay.Job
	for _, members := range components {
		home := f.Home(members[0])
		isWellFormed := f.markMalformed(members)
		if accepted := f.records.identify(members); isWellFormed && !accepted && f.kernels.Plan(home.Name).Replays() {
			jobs = append(jobs, replay.Job{Members: members, Evaluates: f.usesEvaluator(members[0])})
		}
	}
	verdicts, err := f.kernels.Check(ctx, f.graph, jobs, func(id term.Const) bool { return f.marks[id] == isRejected })
	if err != nil {
		return err
	}
	for _, v := range verdicts {
		kind := map[replay.Outcome]causeKind{replay.Rejected: isRejected, replay.Undecided: isUndecided, replay.Native: evaluates, replay.LeftToLean: leftToLean}
		f.mark(v.Const, kind[v.Outcome], v.Reason)
	}
	for _, members := range components {
		f.conclude(members)
	}
	return f.Err()
}

func (f *Footprints) markMalformed(members []term.Const) (isWellFormed bool) {
	if f.graph.IsCircular(members) {
		names := lists.Map(members[:min(len(members), 8)], func(id term.Const) string { return fmt.Sprintf("`%s`", f.Name(id)) })
		f.mark(members[0], isRejected, "it is circular, through "+strings.Join(names, ", "))
	}
	for _, id := range members {
		if extra := f.graph.Node(id).Extra; extra != nil && extra.Fault != "" {
			f.mark(id, isRejected, extra.Fault)
		}
	}
	return !slices.ContainsFunc(members, func(id term.Const) bool { return f.marks[id] == isRejected })
}

func (f *Footprints) usesEvaluator(id term.Const) bool {
	return !f.Home(id).InToolchain && slices.ContainsFunc(f.graph.Node(id).Edges, func(used term.Const) bool { return f.confers[used] == evaluates })
}

// conclude gives a component the causes of all that it uses, and its own.
func (f *Footprints) conclude(members []term.Const) {
	set, own := noCause, []cause(nil)
	for _, id := range members {
		node := f.graph.Node(id)
		if node.Kind == term.Axiom {
			own = append(own, causeOf(id, isAxiom))
		}
		if kind, marked := f.marks[id]; marked {
			own = append(own, causeOf(id, kind))
		}
		for _, used := range node.Edges {
			// All that confers something rests on an axiom.
			if f.footprint[used] > noCause {
				set = f.sets.union(set, f.footprint[used])
				if kind := f.confers[used]; kind == hasHole || kind == evaluates && !f.Home(id).InToolchain {
					own = append(own, causeOf(id, kind))
				}
			}
		}
	}
	if own != nil {
		set = f.sets.union(set, f.sets.of(own))
	}
	for _, id := range members {
		f.footprint[id] = set
	}
	f.records.changed[f.Home(members[0]).Index] = true
}

// Save stores what has been learnt of each module.
func (f *Footprints) Save() { f.records.save() }
