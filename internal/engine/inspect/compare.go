package inspect

import (
	"context"
	"fmt"
	"slices"

	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/lean/term"
)

// A Comparison holds a solution to its challenge. Both are in one library, so what they import in common is
// one declaration, and needs no comparing.
//
// A definition counts by its content, so an instance may have another generated name. A type, an opaque constant,
// an axiom and a hole are known by nothing but their names, so those must agree.
type Comparison struct {
	*Meanings
	problem decl.Problem
	// holes has those of both sides.
	holes       map[term.Const]bool
	definitions map[term.Const]decl.Definition
}

// Compare returns an error if the challenge lacks something that the problem names.
func (m *Meanings) Compare(problem decl.Problem) (*Comparison, error) {
	c := &Comparison{Meanings: m, problem: problem, holes: map[term.Const]bool{}, definitions: map[term.Const]decl.Definition{}}
	for _, name := range slices.Concat(problem.Theorems, problem.Holes) {
		id, isHole := c.find(problem.Challenge, name), slices.Contains(problem.Holes, name)
		switch {
		case id == 0:
			return nil, fmt.Errorf("the challenge does not declare `%s`", name)
		case isHole && c.declaration(id).Kind != term.Definition:
			return nil, fmt.Errorf("`%s` is in definition_names, but is no definition of the challenge", name)
		case !isHole && !isStatement(c.declaration(id)):
			return nil, fmt.Errorf("`%s` is in theorem_names, but is no theorem of the challenge", name)
		case isHole:
			c.holes[id], c.holes[c.find(problem.Solution, name)] = true, true
		}
	}
	return c, c.Err()
}

// find returns what a name means in the first of the modules that has it or imports it, or zero.
func (c *Comparison) find(modules []leanname.Name, name leanname.Name) term.Const {
	for _, module := range modules {
		if m := c.Module(module); m != nil {
			if id := c.Resolve(m, name); id != 0 {
				return id
			}
		}
	}
	return 0
}

// ask is Each for one declaration. A hole is never unfolded, whatever its name looks like.
func (c *Comparison) ask(ctx context.Context, id term.Const, question func(*Former)) error {
	return c.Each(ctx, []term.Const{id}, func(f *Former, _ int) {
		own := *f
		own.NamesStructures = true
		own.IsWritten = func(other term.Const) bool { return c.holes[other] || f.IsWritten(other) }
		question(&own)
	})
}

// Answer compares what the solution gives for a theorem or a hole.
func (c *Comparison) Answer(ctx context.Context, name leanname.Name) (answer decl.Answer, err error) {
	asked, given := c.find(c.problem.Challenge, name), c.find(c.problem.Solution, name)
	answer = decl.Answer{Name: name, IsHole: c.holes[asked]}
	if disproof := c.find(c.problem.Solution, name.Append("disproof")); c.problem.AllowDisproofs && !answer.IsHole && disproof != 0 && (given == 0 || given == asked) {
		given, answer.Disproves = disproof, true
	}
	if given == 0 {
		return answer, nil
	}
	answer.Decl = new(c.Describe(given))
	if answer.IsHole && c.declaration(given).HasValue() {
		answer.Body = c.spellBody(given)
	}
	s := &search{Comparison: c, partner: map[term.Const]term.Const{}, seen: map[[2]term.Const]bool{}}
	root := &pair{asked: asked, given: given}
	switch {
	case answer.IsHole:
		s.open = []*pair{root}
	case answer.Disproves:
		err = s.startAtNegation(ctx, root)
	default:
		err = s.startAtStatements(ctx, root)
	}
	if err == nil {
		answer.Mismatch, err = s.run(ctx)
	}
	// The solution chooses what fills a hole, and could choose it so that the statement is false.
	if answer.Disproves && answer.Mismatch == nil && s.metHole {
		answer.Mismatch = &decl.Mismatch{Path: []decl.Decl{*answer.Decl}, Expected: "a proof, since the statement depends on a hole", Actual: "a disproof"}
	}
	return answer, err
}

// IsPermitted reports whether an axiom that the solution rests on is one of the problem's, as the challenge states it.
func (c *Comparison) IsPermitted(ctx context.Context, axiom decl.Ref) (bool, error) {
	if !slices.Contains(c.problem.Axioms, axiom.Name) {
		return false, nil
	}
	asked, given := c.find(c.problem.Challenge, axiom.Name), c.Lookup(axiom)
	if asked == 0 {
		return !c.modules[c.Home(given).Index].Untrusted, nil
	}
	s := &search{Comparison: c, partner: map[term.Const]term.Const{}, seen: map[[2]term.Const]bool{}, open: []*pair{{asked: asked, given: given}}}
	mismatch, err := s.run(ctx)
	return mismatch == nil && err == nil, err
}

// A pair is a declaration of the challenge and the one that the solution uses in its place.
type pair struct {
	asked, given term.Const
	from         *pair
}

type search struct {
	*Comparison
	open []*pair
	seen map[[2]term.Const]bool
	// partner keeps two of the challenge's types from becoming one in the solution.
	partner map[term.Const]term.Const
	failed  *pair
	metHole bool
}

func (s *search) startAtStatements(ctx context.Context, root *pair) error {
	return s.ask(ctx, root.given, func(f *Former) {
		if !s.match(root, f.Statement(root.asked), f.Statement(root.given)) {
			s.failed = root
		}
	})
}

// match reports whether two terms have one form, and if so queues the declarations that they use.
func (s *search) match(p *pair, asked, given decl.Term) bool {
	if asked.Form.Text != given.Form.Text || len(asked.Uses) != len(given.Uses) {
		return false
	}
	var next []*pair
	for i, use := range asked.Uses {
		// A constructor or a recursor stands under its type, and is told from that type's others by its name.
		x, y := asked.Form.Constants[i], given.Form.Constants[i]
		if (x != use.Name || y != given.Uses[i].Name) && x.UserFacing() != y.UserFacing() {
			return false
		}
		used := &pair{s.Lookup(use), s.Lookup(given.Uses[i]), p}
		if used.asked != used.given && s.Home(used.asked).InToolchain {
			return false
		}
		next = append(next, used)
	}
	s.open = append(s.open, next...)
	return true
}

func (s *search) run(ctx context.Context) (*decl.Mismatch, error) {
	for ; s.failed == nil && len(s.open) > 0; s.open = s.open[1:] {
		p := s.open[0]
		if s.seen[[2]term.Const{p.asked, p.given}] {
			continue
		}
		s.seen[[2]term.Const{p.asked, p.given}] = true
		if same, err := s.compare(ctx, p); err != nil {
			return nil, err
		} else if !same {
			s.failed = p
		}
	}
	if s.failed == nil {
		return nil, s.Err()
	}
	mismatch := &decl.Mismatch{Expected: s.spellDeclaration(s.failed.asked), Actual: s.spellDeclaration(s.failed.given)}
	for p := s.failed; p != nil; p = p.from {
		mismatch.Path = append(mismatch.Path, s.Describe(p.given))
	}
	slices.Reverse(mismatch.Path)
	return mismatch, s.Err()
}

func (s *search) compare(ctx context.Context, p *pair) (bool, error) {
	x, y := s.declaration(p.asked), s.declaration(p.given)
	s.metHole = s.metHole || s.holes[p.asked]
	if x.Kind != y.Kind || x.Safety != y.Safety || len(x.LevelParams) != len(y.LevelParams) {
		return false, nil
	}
	if x.Kind != term.Definition || s.holes[p.asked] {
		if other, taken := s.partner[p.given]; taken && other != p.asked || x.Name.UserFacing() != y.Name.UserFacing() || s.holes[p.asked] != s.holes[p.given] {
			return false, nil
		}
		s.partner[p.given] = p.asked
	}
	if p.asked == p.given {
		return true, nil
	}
	asked, err := s.definition(ctx, p.asked, s.holes[p.asked])
	if err != nil {
		return false, err
	}
	given, err := s.definition(ctx, p.given, s.holes[p.asked])
	if err != nil || len(asked.Family) != len(given.Family) {
		return false, err
	}
	for i, member := range asked.Family {
		s.open = append(s.open, &pair{s.Lookup(member), s.Lookup(given.Family[i]), p})
	}
	return !s.Home(p.asked).InToolchain && s.match(p, asked.Term, given.Term), nil
}

func (c *Comparison) definition(ctx context.Context, id term.Const, typeOnly bool) (d decl.Definition, err error) {
	if typeOnly {
		err = c.ask(ctx, id, func(f *Former) { d.Term = f.Term("hole", f.Query.Declaration(id).LevelParams, f.Query.Term(id, 0)) })
		return d, err
	}
	if _, known := c.definitions[id]; !known {
		err = c.ask(ctx, id, func(f *Former) { c.definitions[id] = f.Definition(id) })
	}
	return c.definitions[id], err
}
