package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"formal/allowlist"
	"formal/internal/facts"
	"formal/internal/lake"
	"formal/internal/leanname"
	"formal/internal/suggest"
	"formal/inventory"
	"formal/leanrpc"
)

// AddOptions say which theorems to promise.
type AddOptions struct {
	// Names are constants. Modules says where to find them, or without Names, stands for every theorem written in or under each.
	Names, Modules []string
	// Negative is the negative space of a row whose docstring has no paragraph that starts "Leaves open:".
	Negative string
	// Update accepts the drift of those that have a row already.
	Update bool
	// SkipFailing leaves out the theorems that would fail the check, where otherwise nothing is added.
	SkipFailing bool
	// Admit lists assumptions to admit for the whole package, and Reason goes in their record.
	Admit  []string
	Reason string
}

// An AddResult says what Add did. If it has Findings, no file was changed.
type AddResult struct {
	Added, Updated, Unchanged []string
	// ReadBack counts the added rows whose text reads as the constant's type; the others equal its printing.
	ReadBack int
	// Skipped holds a finding for each theorem that was left out, and Accepted each drift that was accepted.
	Skipped, Accepted []Finding
	Findings          []Finding
	// Record is the decision record that was written, if any.
	Record string
}

// Add writes rows, creating the inventory if needed, and seals those rows alone.
func (e *Engine) Add(ctx context.Context, options AddOptions) (*AddResult, error) {
	if len(options.Names)+len(options.Modules)+len(options.Admit) == 0 {
		return nil, errors.New("nothing to add\n  name a theorem, or a module with --module")
	}
	return edit(ctx, e, func() (*AddResult, error) {
		d, err := e.newDraft()
		if err != nil {
			return nil, err
		}
		defer d.discard()
		a := &adding{Engine: e, AddOptions: options, draft: d}
		if err := d.admit(options.Admit, options.Reason); err != nil {
			return nil, err
		}
		modules, named, err := a.scope(ctx)
		if err == nil {
			err = a.findAdmitted(ctx, modules)
		}
		if err == nil && len(modules) > 0 {
			err = e.consult(ctx, need{modules: modules, reads: true}, func(s *facts.Session) error { return a.run(ctx, e.guide(s), modules, named) })
		}
		if err != nil {
			return nil, err
		}
		if len(a.result.Findings) > 0 {
			return &AddResult{Findings: a.result.Findings}, nil
		}
		others, err := a.otherSeals(ctx)
		if err != nil {
			return nil, err
		}
		a.result.Record = d.recordName()
		return &a.result, d.commit(a.seals, others)
	})
}

// An adding is one call of Add.
type adding struct {
	*Engine
	AddOptions
	draft  *draft
	result AddResult
	seals  map[string]rowSeal
}

// scope returns the modules to build, and the constants named, if any.
func (a *adding) scope(ctx context.Context) (modules []leanname.Name, named []leanrpc.Ref, err error) {
	if len(a.Modules) > 0 {
		if modules, err = a.modulesUnder(ctx, a.Modules); err != nil {
			return nil, nil, err
		}
	}
	if len(a.Names) == 0 {
		return modules, nil, nil
	}
	var sought []leanname.Name
	for _, text := range a.Names {
		name, err := leanname.Parse(text)
		if err != nil {
			return nil, nil, err
		}
		if row, ok := a.draft.before.rowNamed(text); ok && modules == nil && !a.Update {
			named = append(named, leanrpc.Ref{Name: name, Module: row.Module})
		} else {
			sought = append(sought, name)
		}
	}
	decls, err := a.seek(ctx, modules, sought)
	for _, d := range decls {
		named = append(named, d.Ref)
	}
	return lake.SortedSet(mapped(named, func(ref leanrpc.Ref) leanname.Name { return ref.Module })), named, err
}

// seek finds each name among the modules, or if there are none, anywhere; a row's own module comes first.
func (a *adding) seek(ctx context.Context, modules, names []leanname.Name) (decls []leanrpc.Decl, err error) {
	var unplaced []leanname.Name
	for _, name := range names {
		among := modules
		if row, ok := a.draft.before.rowNamed(name.String()); ok && modules == nil {
			among = []leanname.Name{row.Module}
		}
		found, err := a.locateIn(ctx, among, []leanname.Name{name})
		if err != nil {
			return nil, err
		}
		switch own := where(found[0], func(d leanrpc.Decl) bool { return slices.Contains(among, d.Module) }); {
		case len(own) > 0:
			decls = append(decls, own[0])
		case modules != nil:
			return nil, a.unknownConstant(ctx, name, modules)
		default:
			unplaced = append(unplaced, name)
		}
	}
	if len(unplaced) == 0 {
		return decls, nil
	}
	found, err := a.locate(ctx, unplaced)
	return append(decls, found...), err
}

// findAdmitted requires each new admission to name an axiom that the modules, the rows or the package can reach.
func (a *adding) findAdmitted(ctx context.Context, modules []leanname.Name) error {
	given := append([]string{allowlist.NativeEvaluation}, allowlist.Standard...)
	for _, admission := range a.draft.admissions {
		if slices.Contains(given, admission.Assumption) {
			continue
		}
		name, err := leanname.Parse(admission.Assumption)
		if err != nil {
			return err
		}
		// The modules whose text has the name are few, and usually enough.
		found, err := a.locateByText(ctx, []leanname.Name{name})
		if err != nil {
			return err
		} else if slices.ContainsFunc(found[0], declaresAxiom) {
			continue
		}
		all, err := a.packageModules(ctx)
		if err != nil {
			return err
		}
		all = lake.SortedSet(slices.Concat(all, modules, mapped(a.draft.before.Rows, func(row inventory.Row) leanname.Name { return row.Module })))
		if err := a.consult(ctx, need{modules: all}, func(s *facts.Session) error { return findAxiom(ctx, a.guide(s), all, name, given) }); err != nil {
			return err
		}
	}
	return nil
}

func declaresAxiom(d leanrpc.Decl) bool { return d.Kind == "axiom" }

// findAxiom looks in the modules and their imports. Near names are among the modules' own axioms and those given.
func findAxiom(ctx context.Context, g *guide, modules []leanname.Name, name leanname.Name, given []string) error {
	usable, failures := buildFindings(g, modules)
	found, err := g.Locate(ctx, usable, []leanname.Name{name})
	if err != nil || slices.ContainsFunc(found[0], declaresAxiom) {
		return err
	}
	declared, err := g.Declarations(ctx, usable)
	if err != nil {
		return err
	}
	axioms := append(mapped(where(slices.Concat(declared...), declaresAxiom), nameOf), given...)
	err = &UnknownName{Kind: "axiom", Name: name.String(), Near: suggest.Near(name.String(), sortedSet(axioms)),
		Unbuilt: mapped(failures, func(f Finding) string { return f.Cause })}
	if len(found[0]) > 0 {
		err = fmt.Errorf("%w\n  the %s of that name needs no admission; `formal why %s` lists the axioms under it", err, found[0][0].Kind, shellWord(name.String()))
	}
	return err
}

func (a *adding) run(ctx context.Context, g *guide, modules []leanname.Name, named []leanrpc.Ref) error {
	modules, failures := buildFindings(g, modules)
	if a.fail(failures...); len(a.result.Findings) > 0 {
		return nil
	}
	decls, err := a.choose(ctx, g, modules, named)
	if err != nil {
		return err
	}
	if err := a.draftRows(ctx, g, decls); err != nil {
		return err
	}
	rows, err := a.judgeDraft(ctx, g, decls)
	if err != nil || len(a.result.Findings) > 0 {
		return err
	}
	a.result.Findings = toolchainDrift(a.origin(ctx).Toolchain, a.project.Toolchain.Dir)
	a.seals = sealRows(g, rows)
	return nil
}

// otherSeals returns what the lock's other rows mean now. That takes a build, so it
// is asked only if a row changed its meaning, and may have left a definition unused.
func (a *adding) otherSeals(ctx context.Context) (seals map[string]rowSeal, err error) {
	p, changed := a.draft.before, false
	if p.lock == nil {
		return nil, nil
	}
	var others []int
	for i, row := range p.Rows {
		was, sealed := p.lock.Rows[row.Name.String()]
		if seal, ours := a.seals[row.Name.String()]; sealed && ours {
			changed = changed || !seal.MeansAs(was)
		} else if sealed {
			others = append(others, i)
		}
	}
	if !changed || len(others) == 0 {
		return nil, nil
	}
	rows := p.rowFacts(others)
	err = a.consult(ctx, need{modules: rowModules(rows), reads: true}, func(s *facts.Session) error {
		if err := gather(ctx, s, rows); err != nil {
			return err
		}
		seals = sealRows(a.guide(s), where(rows, func(r *rowFacts) bool { return r.Decl != nil }))
		return nil
	})
	return seals, err
}

func (a *adding) fail(findings ...Finding) {
	if a.SkipFailing {
		a.result.Skipped = append(a.result.Skipped, findings...)
	} else {
		a.result.Findings = append(a.result.Findings, findings...)
	}
}

// choose returns the constants named, or else the modules' theorems; one for each name.
func (a *adding) choose(ctx context.Context, g *guide, modules []leanname.Name, named []leanrpc.Ref) ([]leanrpc.Decl, error) {
	written, err := writtenIn(ctx, g, modules)
	if err != nil {
		return nil, err
	}
	decls := where(written, func(d leanrpc.Decl) bool { return d.Kind == "theorem" && !d.Projection })
	if named != nil {
		decls = mapped(named, func(ref leanrpc.Ref) leanrpc.Decl {
			at := slices.IndexFunc(written, func(d leanrpc.Decl) bool {
				return d.Module == ref.Module && d.Name.UserFacing() == ref.Name.UserFacing()
			})
			if at < 0 {
				return leanrpc.Decl{Ref: ref}
			}
			return written[at]
		})
	} else if len(decls) == 0 && len(a.Admit) == 0 {
		return nil, fmt.Errorf("no theorem is written in %s", strings.Join(a.Modules, " or "))
	}
	owners := map[leanname.Name]leanname.Name{}
	return where(decls, func(d leanrpc.Decl) bool {
		name := d.Name.UserFacing()
		owner, taken := owners[name]
		if row, ok := a.draft.before.rowNamed(name.String()); ok && !taken && row.Module != d.Module && (named == nil || !a.Update) {
			owner, taken = row.Module, true
		}
		if !taken {
			owners[name] = d.Module
		} else if owner != d.Module {
			a.result.Skipped = append(a.result.Skipped, Finding{Code: CodeTheoremConstantMissing, Constant: name.String(), Location: g.location(d),
				Message: fmt.Sprintf("`%s` of %s has no row, since the name has one for %s", name, d.Module, owner), Hint: "rename one of them"})
		}
		return !taken
	}), nil
}

var leavesOpen = regexp.MustCompile(`(?s)(?:^|\n\s*\n)\s*(Leaves open:.*?)(?:\n\s*\n|$)`)

// namesNegative reports whether Negative is meant for the rows named, and is not a fallback for a whole module.
func (a *adding) namesNegative() bool { return a.Negative != "" && len(a.Names) > 0 }

// draftRows writes a row for each constant that has none, and with Update, brings the others up to date.
func (a *adding) draftRows(ctx context.Context, g *guide, decls []leanrpc.Decl) error {
	before := a.draft.before
	queries := mapped(decls, func(d leanrpc.Decl) leanrpc.Query {
		row, _ := before.rowNamed(nameOf(d))
		return leanrpc.Query{Ref: leanrpc.Ref{Name: d.Name.UserFacing(), Module: d.Module}, Text: row.Statement, Open: row.Open, Offer: true}
	})
	statements, err := g.Statements(ctx, queries)
	if err != nil {
		return err
	}
	var rows []inventory.Row
	var edits []inventory.Edit
	for i, d := range decls {
		s, key := statements[i], nameOf(d)
		if s.Err != nil {
			return fmt.Errorf("could not print the statement of `%s`: %w", key, s.Err)
		}
		text, negative := cmp.Or(s.Offer, s.Printed), a.Negative
		if paragraph := leavesOpen.FindStringSubmatch(d.Doc); paragraph != nil && (negative == "" || len(a.Names) == 0) {
			negative = oneLine(paragraph[1])
		}
		row, exists := before.rowNamed(key)
		change := func(field, value string) { edits = append(edits, inventory.Edit{Key: key, Field: field, Value: value}) }
		blank := strings.TrimSpace(row.Negative) == ""
		switch {
		case !exists:
			rows = append(rows, inventory.Row{Name: d.Name.UserFacing(), Module: d.Module, Statement: text, Negative: negative})
			continue
		case !a.Update:
			if blank && a.namesNegative() {
				change("negative", negative)
			}
			continue
		case !s.Agrees && text != "":
			change("statement", text)
			a.result.Accepted = append(a.result.Accepted, statementFindings(before, &rowFacts{row: row, statement: s})...)
			last := &a.result.Accepted[len(a.result.Accepted)-1]
			last.Constant, last.Location = row.Key, g.location(d)
		}
		if row.Module != d.Module {
			change("module", d.Module.String())
		}
		if negative != row.Negative && (a.namesNegative() || blank) {
			change("negative", negative)
		}
	}
	a.draft.rows, a.draft.edits = rows, edits
	return nil
}

// judgeDraft checks the drafted rows, drops those to skip from the draft, and returns the facts of those to seal.
func (a *adding) judgeDraft(ctx context.Context, g *guide, decls []leanrpc.Decl) (sealable []*rowFacts, err error) {
	before := a.draft.before
	_, p, err := a.draft.render()
	if err != nil {
		return nil, err
	}
	rows := p.rowFacts(mapped(decls, func(d leanrpc.Decl) int { return p.places[d.Name.UserFacing()] }))
	if err := gather(ctx, g.Session, rows); err != nil {
		return nil, err
	}
	for _, r := range rows {
		was, existed := before.rowNamed(r.row.Key)
		if existed && !a.Update && len(a.Names) == 0 {
			a.result.Unchanged = append(a.result.Unchanged, r.row.Key)
			continue
		}
		c := judge(g, p.withoutLock(), r)
		var drift []Finding
		if c.Present {
			drift = driftOfRow(g, p, r, was)
		}
		switch {
		case c.Verdict == Unfinished:
			return nil, fmt.Errorf("could not read the statement of `%s`: %w", c.Name, r.statement.Err)
		case !c.Present && len(r.near) > 0:
			return nil, &UnknownName{Kind: "constant", Name: c.Name, Near: suggest.Near(c.Name, r.near)}
		case c.Verdict == CodeTheoremStatementDrift && !existed && len(c.Findings) == 1 && len(a.Names) == 0:
			c.Findings[0].Message, c.Findings[0].Hint = fmt.Sprintf("no text was found that states `%s`", c.Name), "write its row by hand"
			a.result.Skipped = append(a.result.Skipped, c.Findings...)
		case c.Verdict != OK:
			a.fail(inTermsOfAdd(c, existed)...)
		case len(drift) > 0 && !a.Update:
			a.fail(drift...)
		case a.namesNegative() && oneLine(r.row.Negative) != oneLine(a.Negative):
			return nil, fmt.Errorf("the row of `%s` has another negative\n  it says %q; --update replaces it", c.Name, oneLine(r.row.Negative))
		default:
			sealable = append(sealable, r)
			a.record(c, drift, existed, was.Digest() != r.row.Digest())
			continue
		}
		a.draft.withdraw(r.row)
	}
	return sealable, nil
}

// driftOfRow compares a row that is about to be sealed with what the lock has for its name.
func driftOfRow(g *guide, p *promises, r *rowFacts, was inventory.Row) []Finding {
	drift := driftSinceSeal(g, p, []*rowFacts{r})
	if p.lock == nil {
		return drift
	}
	if sealed, ok := p.lock.Rows[r.row.Name.String()]; ok && sealed.Row != was.Digest() && sealed.Row != r.row.Digest() {
		drift = append(drift, Finding{Code: CodeInventorySealBroken, Constant: r.row.Key, Location: p.at(was.Line),
			Message: fmt.Sprintf("the row of `%s` was edited or removed since the seal", r.row.Key), Hint: "accept that with --update"})
	}
	return drift
}

// inTermsOfAdd points the findings of a row that was never written at its theorem.
func inTermsOfAdd(c Constant, existed bool) []Finding {
	for i := range c.Findings {
		if f := &c.Findings[i]; f.Code == CodeTheoremWithoutNegativeSpace && !existed {
			f.Location, f.Hint = c.Location, `pass --negative TEXT, or give its docstring a paragraph that starts "Leaves open:"`
		}
	}
	return c.Findings
}

func (a *adding) record(c Constant, drift []Finding, existed, edited bool) {
	switch {
	case !existed:
		a.result.Added = append(a.result.Added, c.Name)
		if c.StatementReads {
			a.result.ReadBack++
		}
	case edited || len(drift) > 0:
		a.result.Updated = append(a.result.Updated, c.Name)
	default:
		a.result.Unchanged = append(a.result.Unchanged, c.Name)
	}
	// A new statement has been shown once already, against the row's old text.
	shown := slices.ContainsFunc(a.result.Accepted, func(f Finding) bool { return f.Constant == c.Name })
	a.result.Accepted = append(a.result.Accepted, where(drift, func(f Finding) bool { return !shown || f.Code != CodeTheoremStatementDrift })...)
}
