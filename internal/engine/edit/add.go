package edit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"formal/allowlist"
	"formal/internal/engine"
	"formal/internal/lean/decl"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/rules"
	"formal/internal/sys/lists"
	"formal/internal/text/textfile"
	"formal/inventory"
)

// AddOptions say which theorems to promise.
type AddOptions struct {
	// Names are constants. Modules says where to find them, or without Names, stands for every theorem written in or under each.
	Names, Modules []string
	// Blueprint stands for all that a blueprint names, with Pending. BlueprintFile is its main file, if not the usual one.
	Blueprint     bool
	BlueprintFile string
	// Negative is the negative space of a row whose docstring has no paragraph that starts "Leaves open:".
	Negative string
	// Update accepts the drift of those that have a row already.
	Update bool
	// Pending marks the rows of theorems whose proofs have a hole, which then tolerate it.
	Pending bool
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
	// Pending counts the added rows whose proofs have a hole.
	Pending int
	// Skipped holds a finding for each theorem that was left out, and Accepted each drift that was accepted.
	Skipped, Accepted []report.Finding
	Findings          []report.Finding
	// Notes are about the rows that were sealed.
	Notes []report.Note
	// Record is the decision record that was written, if any.
	Record string
	// NarrowedScan says that a scan allowed Classical.choice before, and no longer does.
	NarrowedScan bool
}

// Add writes rows, creating the inventory if needed, and seals those rows alone.
func Add(ctx context.Context, e *engine.Engine, options AddOptions) (*AddResult, error) {
	if len(options.Names)+len(options.Modules)+len(options.Admit) == 0 && !options.Blueprint {
		return nil, errors.New("nothing to add\n  name a theorem, or a module with --module")
	}
	return exclusive(ctx, e, func(pkg *engine.Package) (*AddResult, error) {
		d, err := newDraft(pkg)
		if err != nil {
			return nil, err
		}
		defer d.discard()
		a := &adder{pkg: pkg, AddOptions: options, draft: d}
		if err := d.admit(options.Admit, options.Reason); err != nil {
			return nil, err
		}
		modules, named, err := a.scope(ctx)
		if err == nil {
			err = a.requireAdmitted(ctx, modules)
		}
		if err == nil && len(modules) > 0 {
			err = pkg.Builder.WithSession(ctx, engine.Need{Modules: modules, Reads: true}, func(s *engine.Session) error { return a.run(ctx, s, modules, named) })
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
		a.result.Record, a.result.NarrowedScan = d.recordName(), d.narrowsScan()
		return &a.result, d.commit(a.seals, others)
	})
}

// An adder holds the state of one call of Add.
type adder struct {
	pkg *engine.Package
	AddOptions
	draft  *draft
	result AddResult
	seals  map[string]rowSeal
}

// scope returns the modules to build, and the constants named, if any.
func (a *adder) scope(ctx context.Context) (modules []leanname.Name, named []decl.Ref, err error) {
	if a.Blueprint {
		return a.blueprintScope(ctx)
	}
	if len(a.Modules) > 0 {
		if modules, err = a.pkg.Modules.Under(ctx, a.Modules); err != nil {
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
		if row, ok := a.draft.before.RowNamed(text); ok && modules == nil && !a.Update {
			named = append(named, decl.Ref{Name: name, Module: row.Module})
		} else {
			sought = append(sought, name)
		}
	}
	decls, err := a.find(ctx, modules, sought)
	for _, d := range decls {
		named = append(named, d.Ref)
	}
	return lake.SortedSet(lists.Map(named, func(ref decl.Ref) leanname.Name { return ref.Module })), named, err
}

// find looks for each name among the modules, or if there are none, anywhere; a row's own module comes first.
func (a *adder) find(ctx context.Context, modules, names []leanname.Name) (decls []decl.Decl, err error) {
	var unplaced []leanname.Name
	for _, name := range names {
		among := modules
		if row, ok := a.draft.before.RowNamed(name.String()); ok && modules == nil {
			among = []leanname.Name{row.Module}
		}
		found, err := a.pkg.Finder.In(ctx, among, []leanname.Name{name})
		if err != nil {
			return nil, err
		}
		switch own := lists.Filter(found[0], func(d decl.Decl) bool { return slices.Contains(among, d.Module) }); {
		case len(own) > 0:
			decls = append(decls, own[0])
		case modules != nil:
			return nil, a.pkg.Finder.Unknown(ctx, name, modules)
		default:
			unplaced = append(unplaced, name)
		}
	}
	if len(unplaced) == 0 {
		return decls, nil
	}
	found, err := a.pkg.Finder.Constants(ctx, unplaced...)
	return append(decls, found...), err
}

func (a *adder) run(ctx context.Context, s *engine.Session, modules []leanname.Name, named []decl.Ref) error {
	a.fail(rules.BuildFindings(s.Sources, modules...)...)
	if len(a.result.Findings) > 0 {
		return nil
	}
	decls, err := a.choose(ctx, s, modules, named)
	if err != nil {
		return err
	}
	if err := a.draftRows(ctx, s, decls); err != nil {
		return err
	}
	rows, err := a.judgeDraft(ctx, s, decls)
	if err != nil || len(a.result.Findings) > 0 {
		return err
	}
	a.result.Findings = rules.ToolchainFindings(a.pkg.Builder.Toolchain())
	a.seals = sealRows(a.pkg.Files, s.Sources, a.draft.before.HasV1Lock(), rows)
	a.draft.pins = s.Sources.Pins
	return nil
}

func (a *adder) fail(findings ...report.Finding) {
	if a.SkipFailing {
		a.result.Skipped = append(a.result.Skipped, findings...)
	} else {
		a.result.Findings = append(a.result.Findings, findings...)
	}
}

// choose returns the constants named, or else the modules' theorems; one for each name.
func (a *adder) choose(ctx context.Context, s *engine.Session, modules []leanname.Name, named []decl.Ref) ([]decl.Decl, error) {
	written, err := s.Written(ctx, modules)
	if err != nil {
		return nil, err
	}
	decls := lists.Filter(written, func(d decl.Decl) bool { return d.Kind == "theorem" && !d.Projection })
	if named != nil {
		byName := map[decl.Ref]decl.Decl{}
		for _, d := range slices.Backward(written) {
			byName[decl.Ref{Name: d.Name.UserFacing(), Module: d.Module}] = d
		}
		decls = lists.Map(named, func(ref decl.Ref) decl.Decl {
			if d, isWritten := byName[decl.Ref{Name: ref.Name.UserFacing(), Module: ref.Module}]; isWritten {
				return d
			}
			return decl.Decl{Ref: ref}
		})
	} else if len(decls) == 0 && len(a.Admit) == 0 {
		return nil, fmt.Errorf("no theorem is written in %s", strings.Join(a.Modules, " or "))
	}
	owners := map[leanname.Name]leanname.Name{}
	return lists.Filter(decls, func(d decl.Decl) bool {
		name := d.Name.UserFacing()
		owner, taken := owners[name]
		if row, ok := a.draft.before.RowNamed(name.String()); ok && !taken && row.Module != d.Module && (named == nil || !a.Update) {
			owner, taken = row.Module, true
		}
		if !taken {
			owners[name] = d.Module
		} else if owner != d.Module {
			a.result.Skipped = append(a.result.Skipped, report.Finding{Code: report.CodeTheoremConstantMissing, Constant: name.String(), Location: s.Sources.Location(d),
				Message: fmt.Sprintf("`%s` of %s has no row, since the name has one for %s", name, d.Module, owner), Hint: "rename one of them"})
		}
		return !taken
	}), nil
}

var leavesOpen = regexp.MustCompile(`(?s)(?:^|\n\s*\n)\s*(Leaves open:.*?)(?:\n\s*\n|$)`)

// namesNegative reports whether Negative is meant for the rows named, and is not a fallback for a whole module.
func (a *adder) namesNegative() bool { return a.Negative != "" && len(a.Names) > 0 }

// draftRows writes a row for each constant that has none, and with Update, brings the others up to date.
func (a *adder) draftRows(ctx context.Context, s *engine.Session, decls []decl.Decl) error {
	before := a.draft.before
	queries := lists.Map(decls, func(d decl.Decl) decl.Query {
		row, _ := before.RowNamed(rules.NameOf(d))
		return decl.Query{Ref: decl.Ref{Name: d.Name.UserFacing(), Module: d.Module}, Text: row.Statement, Open: row.Open, Offer: true}
	})
	statements, err := s.Statements(ctx, queries)
	if err != nil {
		return err
	}
	holed, err := a.pendingAmong(ctx, s, decls)
	if err != nil {
		return err
	}
	var rows []inventory.Row
	var edits []inventory.Edit
	for i, d := range decls {
		statement, key := statements[i], rules.NameOf(d)
		if statement.Err != nil {
			return fmt.Errorf("could not print the statement of `%s`: %w", key, statement.Err)
		}
		if statement.Unprintable != "" && !statement.Agrees && len(a.Names) > 0 {
			return fmt.Errorf("could not print the statement of `%s`: %s\n  give a part of it a name, or write its row by hand", key, statement.Unprintable)
		}
		text, negative := cmp.Or(statement.Offer, statement.Printed, "⋯"), a.Negative
		if paragraph := leavesOpen.FindStringSubmatch(d.Doc); paragraph != nil && (negative == "" || len(a.Names) == 0) {
			negative = textfile.OneLine(paragraph[1])
		}
		row, exists := before.RowNamed(key)
		change := func(field, value string) { edits = append(edits, inventory.Edit{Key: key, Field: field, Value: value}) }
		blank := strings.TrimSpace(row.Negative) == ""
		switch {
		case !exists:
			rows = append(rows, inventory.Row{Name: d.Name.UserFacing(), Module: d.Module, Statement: text, Negative: negative, Pending: holed[i]})
			continue
		case !a.Update:
			if blank && a.namesNegative() {
				change("negative", negative)
			}
			continue
		case !statement.Agrees && text != "":
			change("statement", text)
			a.result.Accepted = append(a.result.Accepted, rules.StatementFindings(before, &rules.RowFacts{Row: row, Statement: statement.Statement})...)
			last := &a.result.Accepted[len(a.result.Accepted)-1]
			last.Constant, last.Location = row.Key, s.Sources.Location(d)
		}
		if holed[i] && !row.Pending {
			change("proof", inventory.ProofPending)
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

// requireAdmitted requires each new admission to name an axiom that the modules, the rows or the package can reach.
func (a *adder) requireAdmitted(ctx context.Context, modules []leanname.Name) error {
	builtIn := append([]string{allowlist.NativeEvaluation}, allowlist.Standard...)
	for _, admission := range a.draft.admissions {
		name, err := leanname.Parse(admission.Assumption)
		if err == nil && !slices.Contains(builtIn, admission.Assumption) {
			err = a.pkg.Finder.RequireAxiom(ctx, name, slices.Concat(modules, engine.RowModules(a.draft.before.NewRows(nil))), builtIn)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
