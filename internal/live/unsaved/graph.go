package unsaved

import (
	"cmp"
	"slices"

	"formal/allowlist"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
)

// A node is a declaration of the text, or an import on the way to an axiom.
type node struct {
	decl.Decl
	Unsafe bool
	// Uses are its direct uses. Reaches are axioms that an import rests on by a way that is not shown.
	Uses, Reaches []leanname.Name
	IsEquation    bool
	Sites         []decl.Site
}

// constantsOf gives each declaration of the module its causes, with a shortest path to each.
func constantsOf(module leanname.Name, nodes []*node) (constants []decl.Constant) {
	named, users := map[leanname.Name]*node{}, map[leanname.Name][]*node{}
	slices.SortFunc(nodes, func(a, b *node) int { return leanname.Compare(a.Name, b.Name) })
	for _, n := range nodes {
		named[n.Name] = n
		for _, use := range slices.Concat(n.Uses, n.Reaches) {
			users[use] = append(users[use], n)
		}
	}
	causes := map[*node][]decl.Cause{}
	for _, n := range nodes {
		cause := decl.Cause{Kind: decl.CauseAxiom, Decl: n.Decl}
		if slices.Contains(n.Uses, leanname.Of(allowlist.Hole)) {
			hole := decl.Cause{Kind: decl.CauseHole, Decl: n.Decl, Sites: n.Sites}
			spread(module, n, hole, users, causes)
		}
		if name, ok := decl.MinterName(n.Name); ok && n.IsEquation {
			if minter := cmp.Or(named[name], named[name.PrivateTo(n.Module)]); minter != nil {
				cause.Minter = &minter.Decl
			}
		}
		if n.Kind == "axiom" {
			spread(module, n, cause, users, causes)
		}
	}
	for _, n := range nodes {
		if n.Module == module && n.Author.IsZero() {
			constants = append(constants, decl.Constant{Decl: &n.Decl, Unsafe: n.Unsafe, Causes: causes[n]})
		}
	}
	return constants
}

// spread adds a cause to every declaration of the module that reaches its origin.
func spread(module leanname.Name, origin *node, cause decl.Cause, users map[leanname.Name][]*node, causes map[*node][]decl.Cause) {
	toward := map[*node]*node{origin: nil}
	for queue := []*node{origin}; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		for _, user := range users[n.Name] {
			if _, seen := toward[user]; !seen {
				toward[user], queue = n, append(queue, user)
			}
		}
		if n.Module == module && n.Author.IsZero() {
			cause.Path = nil
			for step := n; step != nil; step = toward[step] {
				cause.Path = append(cause.Path, step.Decl)
			}
			causes[n] = append(causes[n], cause)
		}
	}
}
