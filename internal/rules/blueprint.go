package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"formal/allowlist"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/internal/text/blueprint"
)

// BlueprintFacts holds a blueprint, and what the package has for its names.
type BlueprintFacts struct {
	*blueprint.Blueprint
	// Display turns the path of a TeX file into that of a report.Location.
	Display   func(string) string
	Inventory *Inventory
	Sources   *SourceMap
	Origin    report.Origin
	Policy    allowlist.Policy
	Modules   []leanname.Name
	Named     map[leanname.Name]decl.Named
	// Assumptions are the causes of each landmark.
	Assumptions map[decl.Ref][]Assumption
}

// Of returns what the package has for an argument of \lean.
func (f *BlueprintFacts) Of(word blueprint.Word) decl.Named {
	name, _ := leanname.Parse(word.Text)
	return f.Named[name]
}

func (f *BlueprintFacts) location(p blueprint.Place) report.Location {
	return report.Location{File: f.Display(p.File), Line: p.Line, Column: p.Column, EndLine: p.Line, EndColumn: p.EndColumn}
}

// MissingNames returns a finding for each argument of \lean that names nothing.
func (f *BlueprintFacts) MissingNames() (findings []report.Finding) {
	for _, node := range f.Nodes {
		for _, word := range node.Names {
			named := f.Of(word)
			if len(named.Landmarks) > 0 {
				continue
			}
			hint := "write the full name of a declaration of the package or of its imports"
			if len(named.Near) > 0 {
				hint = "did you mean `" + strings.Join(named.Near, "` or `") + "`?"
			}
			findings = append(findings, report.Finding{Code: report.CodeBlueprintNameMissing, Cause: word.Text, Location: f.location(word.At),
				Message: fmt.Sprintf("there is no declaration `%s`", word.Text), Hint: hint})
		}
	}
	return findings
}

// A plannedNode is a node with what the package has for it.
type plannedNode struct {
	*blueprint.Node
	label     string
	landmarks []decl.Landmark
	isMissing bool
	// faults are its own: in its declarations, or in helpers that belong to no node.
	faults []fault
	// isTainted says that it rests on a fault, its own or another's.
	isTainted bool
	// listed are the nodes of its \uses, and used those that its declarations reach without passing another.
	listed, used []int
}

func (n *plannedNode) isStated() bool   { return len(n.landmarks) > 0 && !n.isMissing }
func (n *plannedNode) isFinished() bool { return n.isStated() && len(n.faults) == 0 }
func (n *plannedNode) isTheorem() bool {
	return slices.ContainsFunc(n.landmarks, func(l decl.Landmark) bool { return l.Kind == "theorem" })
}

// A plan judges a blueprint.
type plan struct {
	*BlueprintFacts
	nodes  []*plannedNode
	index  map[*blueprint.Node]int
	owners map[decl.Ref][]int
	result *report.BlueprintReport
}

// Blueprint judges the names and marks of a blueprint, and gives each node its real state.
func Blueprint(f *BlueprintFacts) (*report.BlueprintReport, error) {
	p := &plan{BlueprintFacts: f, index: map[*blueprint.Node]int{}, owners: map[decl.Ref][]int{}, result: &report.BlueprintReport{
		Schema: report.BlueprintSchema, Origin: f.Origin, Allowlist: f.Policy.Admitted, Notes: []report.Note{},
		Findings: slices.Concat(BuildFindings(f.Sources, f.Modules...), f.MissingNames()),
	}}
	for _, all := range f.Assumptions {
		if err := undecided(all); err != nil {
			return nil, err
		}
	}
	for _, node := range f.Nodes {
		p.add(node)
	}
	for i := range p.nodes {
		p.connect(i)
	}
	p.spreadTaint()
	for i, n := range p.nodes {
		p.judgeMark(n)
		p.judgeUses(i)
		p.result.Nodes = append(p.result.Nodes, report.Node{
			Label: n.label, Kind: n.Kind, Location: f.location(n.At), State: p.state(n), Uses: lists.OrEmpty(sortedInts(slices.Concat(n.listed, n.used))),
			Declarations: lists.Map(n.landmarks, func(l decl.Landmark) report.Step { return f.Sources.Step(l.Decl) }),
		})
	}
	for _, label := range f.Strays {
		p.result.Findings = append(p.result.Findings, report.Finding{Code: report.CodeBlueprintNameMissing, Cause: label.Text, Location: f.location(label.At),
			Message: fmt.Sprintf("no node has the label `%s`, so this proof was not checked", label.Text), Hint: "give `\\proves` the label of a theorem"})
	}
	p.result.Findings = report.InOrder(p.result.Findings)
	return p.result, nil
}

func sortedInts(numbers []int) []int { return slices.Compact(slices.Sorted(slices.Values(numbers))) }

func (p *plan) add(node *blueprint.Node) {
	n := &plannedNode{Node: node, label: cmp.Or(node.Label, cmp.Or(node.Names...).Text, p.location(node.At).String())}
	for _, word := range node.Names {
		landmarks := p.Of(word).Landmarks
		n.landmarks, n.isMissing = append(n.landmarks, landmarks...), n.isMissing || len(landmarks) == 0
		for _, l := range landmarks {
			p.owners[l.Ref] = append(p.owners[l.Ref], len(p.nodes))
		}
	}
	p.index[node], p.nodes = len(p.nodes), append(p.nodes, n)
}

func (p *plan) note(kind string, at blueprint.Place, format string, args ...any) {
	p.result.Notes = append(p.result.Notes, report.Note{Kind: kind, Location: p.location(at), Message: fmt.Sprintf(format, args...)})
}

// connect finds a node's edges and its own faults.
func (p *plan) connect(i int) {
	n := p.nodes[i]
	for _, word := range n.Uses {
		if target := p.Labels[word.Text]; target != nil {
			n.listed = append(n.listed, p.index[target])
		} else {
			p.note("BlueprintLabelUnknown", word.At, "no node has the label `%s`", word.Text)
		}
	}
	for _, l := range n.landmarks {
		for _, ref := range l.Uses {
			if !slices.Contains(p.owners[ref], i) {
				n.used = append(n.used, p.owners[ref]...)
			}
		}
		faultsOf(p.Sources, p.Assumptions[l.Ref], p.Policy, p.Inventory.trusted(), func(found fault, a Assumption) {
			// What Lean generated for another node's declaration is a part of that node.
			if authors := p.owners[decl.Ref{Name: a.Decl.Author, Module: a.Decl.Module}]; authors == nil || slices.Contains(authors, i) {
				n.faults = append(n.faults, found)
			}
			n.isTainted = true
		})
		if len(n.faults) == 0 && (l.Unsafe || l.Kind == "axiom" && !p.Sources.Modules[l.Module].InToolchain) {
			n.faults = append(n.faults, fault{Cause: NameOf(l.Decl), Location: p.Sources.Location(l.Decl), Message: fmt.Sprintf("`%s`, which is an axiom or unsafe", NameOf(l.Decl))})
			n.isTainted = true
		}
	}
	n.used = sortedInts(n.used)
}

func (p *plan) spreadTaint() {
	users := make([][]int, len(p.nodes))
	var tainted []int
	for i, n := range p.nodes {
		for _, used := range n.used {
			users[used] = append(users[used], i)
		}
		if n.isTainted {
			tainted = append(tainted, i)
		}
	}
	for i, isReached := range p.reach(tainted, func(i int) []int { return users[i] }) {
		p.nodes[i].isTainted = isReached
	}
}

// reach says of each node whether it is one of from, or some edges lead there.
func (p *plan) reach(from []int, edges func(int) []int) []bool {
	reached := make([]bool, len(p.nodes))
	for stack := slices.Clone(from); len(stack) > 0; {
		i := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; !reached[i] {
			reached[i], stack = true, append(stack, edges(i)...)
		}
	}
	return reached
}

func (p *plan) state(n *plannedNode) report.NodeState {
	allListed := func(holds func(*plannedNode) bool) bool {
		return !slices.ContainsFunc(n.listed, func(i int) bool { return p.nodes[i] != n && !holds(p.nodes[i]) })
	}
	switch {
	case n.isMissing:
		return report.NodeMissing
	case !n.isStated() && (n.NotReady || !allListed((*plannedNode).isStated)):
		return report.NodeNotReady
	case !n.isStated():
		return report.NodeCanState
	case !n.isFinished() && allListed((*plannedNode).isFinished):
		return report.NodeCanProve
	case !n.isFinished():
		return report.NodeStated
	case n.isTainted:
		return report.NodeProved
	case n.isTheorem():
		return report.NodeFullyProved
	}
	return report.NodeDefined
}

func (p *plan) judgeMark(n *plannedNode) {
	switch isMarked := !n.ProofMark.IsZero(); {
	case isMarked && len(n.Names) == 0:
		p.note("BlueprintProofUnchecked", n.ProofMark, "the proof of `%s` is marked as done, but the node has no `\\lean` to check", n.label)
	case isMarked:
		for _, found := range n.faults {
			p.result.Findings = append(p.result.Findings, report.Finding{
				Code: report.CodeBlueprintProofUnfinished, Constant: n.label, Location: p.location(n.ProofMark), Cause: found.Cause, Assumption: found.Assumption, Path: found.Path,
				Message: fmt.Sprintf("the proof of `%s` is marked as done, but rests on %s", n.label, found.Message),
				Detail:  found.Location.String(), Hint: "finish the proof, or remove the mark",
			})
		}
	case n.isFinished() && n.isTheorem() && !n.Proof.IsZero():
		p.note("BlueprintProofUnmarked", n.Proof, "the proof of `%s` is finished; mark it with `\\leanok`", n.label)
	}
}

// judgeUses compares a finished proof with its \uses. On either side, a use through other nodes counts.
func (p *plan) judgeUses(i int) {
	n := p.nodes[i]
	if !n.isFinished() || !n.isTheorem() || n.Proof.IsZero() {
		return
	}
	reallyUsed := sync.OnceValue(func() []bool { return p.reach([]int{i}, func(i int) []int { return p.nodes[i].used }) })
	for _, word := range n.Uses {
		if at, known := p.index[p.Labels[word.Text]]; known && !slices.Contains(n.used, at) && p.canBeMissed(n, p.nodes[at]) && !reallyUsed()[at] {
			p.note("BlueprintUseNotNeeded", word.At, "the finished proof of `%s` does not use `%s`", n.label, word.Text)
		}
	}
	// Blueprints seldom list every definition. A declaration of several nodes need be listed only once.
	listed := sync.OnceValue(func() []bool { return p.reach([]int{i}, func(i int) []int { return p.nodes[i].listed }) })
	var unlisted []string
	for _, l := range n.landmarks {
		for _, ref := range l.Uses {
			owners := p.owners[ref]
			if first := p.nodes[owners[0]]; first.isTheorem() && first.Label != "" &&
				!slices.ContainsFunc(owners, func(at int) bool { return slices.Contains(n.listed, at) || listed()[at] }) {
				unlisted = append(unlisted, first.Label)
			}
		}
	}
	if len(unlisted) > 0 {
		p.note("BlueprintUseNotListed", n.Proof, "the proof of `%s` uses %s, which its `\\uses` does not lead to", n.label, report.Quoted(lists.SortedSet(unlisted)))
	}
}

// canBeMissed reports whether the walk would have seen the user reach the other node.
func (p *plan) canBeMissed(user, other *plannedNode) bool {
	return other.isStated() && !slices.ContainsFunc(slices.Concat(user.landmarks, other.landmarks), func(l decl.Landmark) bool { return !p.Sources.InRepository(l.Module) }) &&
		!slices.ContainsFunc(other.landmarks, func(l decl.Landmark) bool {
			return slices.ContainsFunc(user.landmarks, func(own decl.Landmark) bool { return own.Ref == l.Ref })
		})
}
