package lsp

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"formal/allowlist"
	"formal/internal/live/daemon"
	"formal/internal/report"
	"formal/inventory"
)

const (
	source            = "formal"
	provisionalSource = "formal (provisional)"
	maxRelated        = 40
)

// A diagnosticSet gathers the diagnostics of a package at one moment.
type diagnosticSet struct {
	*project
	daemon.Verdicts
	failure *daemon.Error
	// views and texts are by path. A file's diagnostics are placed in its text.
	views map[string]*view
	texts map[string]*text
	// unsaved holds the files in which a place that was found on disk means nothing.
	unsaved map[string]bool

	files map[string][]*diagnostic
	added map[diagnosticEntry]*diagnostic
}

// A diagnosticEntry is one diagnostic. The findings that share a root cause share one.
type diagnosticEntry struct {
	at            report.Location
	code          report.Code
	cause, detail string
}

// A subject is a constant with findings.
type subject struct {
	name, module string
	at           report.Location
	findings     []report.Finding
	promised     bool
	// draft is the unsaved file that the findings are of, if any.
	draft string
}

func (p *project) newDiagnosticSet() *diagnosticSet {
	s := &diagnosticSet{
		project: p, views: map[string]*view{}, texts: map[string]*text{}, unsaved: map[string]bool{},
		files: map[string][]*diagnostic{}, added: map[diagnosticEntry]*diagnostic{},
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.failure = p.failure; p.verdicts != nil {
		s.Verdicts = p.verdicts.Value
	}
	for path, d := range p.opened {
		s.texts[path] = d.text
		if v := d.shown(); v != nil {
			s.views[path], s.texts[path] = v, v.text
		}
	}
	return s
}

func (s *diagnosticSet) collect() map[string]publication {
	versions := map[string]*int{}
	for path, t := range s.texts {
		s.unsaved[path], versions[path] = !t.isSaved(path), &t.version
	}
	subjects := s.subjects()
	for _, subject := range subjects {
		for _, f := range subject.findings {
			// A declaration's own `sorry` is shown where it stands, and not at the name too.
			places := []report.Location{subject.at}
			if len(f.Sites) > 0 && f.Cause == subject.name {
				places = f.Places()
			}
			for _, at := range places {
				s.add(subject, f, diagnosticEntry{at, f.Code, f.Cause, cmp.Or(f.Assumption, f.Message)})
			}
		}
	}
	for _, subject := range subjects {
		for _, f := range subject.findings {
			for _, at := range f.Places() {
				if at != subject.at && s.pathOf(at) != s.inventoryPath() && (len(f.Sites) == 0 || f.Cause != subject.name) {
					s.add(subject, f, diagnosticEntry{at, f.Code, f.Cause, f.Assumption})
				}
			}
		}
	}
	s.collectInventory()
	for path := range s.views {
		s.files[path] = append([]*diagnostic{}, s.files[path]...)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	publications := map[string]publication{}
	for path, diagnostics := range s.files {
		publications[s.uriOf(path)] = publication{s.uriOf(path), versions[path], diagnostics}
	}
	return publications
}

// subjects takes the constants of each open file from its view, and the rest from the last check.
func (s *diagnosticSet) subjects() (subjects []subject) {
	for _, path := range slices.Sorted(maps.Keys(s.views)) {
		for _, f := range s.views[path].footprints {
			one := subject{name: f.Name, module: f.Module, at: f.Location, findings: f.Findings, promised: f.Inventoried}
			if s.views[path].provisional {
				one.draft = path
				one.findings = slices.Concat(f.Findings, s.driftAsSaved(f))
			}
			// Lean's standard axioms are a fault only in what is promised.
			one.findings = slices.DeleteFunc(slices.Clone(one.findings), func(found report.Finding) bool {
				return !f.Inventoried && found.Code == report.CodeAssumptionOutsideAllowlist && slices.Contains(allowlist.Standard, found.Assumption) && found.Detail == ""
			})
			subjects = append(subjects, one)
		}
	}
	for _, c := range s.Failing {
		if s.views[s.pathOf(c.Location)] == nil {
			subjects = append(subjects, subject{name: c.Name, module: c.Module, at: c.Location, findings: c.Findings, promised: true})
		}
	}
	return subjects
}

// driftAsSaved returns what only a check can find, moved to where the constant is now.
func (s *diagnosticSet) driftAsSaved(f report.Footprint) (findings []report.Finding) {
	for _, c := range s.Failing {
		if c.Name != f.Name || !f.Inventoried || !c.Present {
			continue
		}
		for _, found := range c.Findings {
			if found.Assumption == "" && found.Code != report.CodeUnsafeDeclaration {
				found.Message, found.Location, found.Path = "as last saved, "+found.Message, f.Location, nil
				findings = append(findings, found)
			}
		}
	}
	return findings
}

func (s *diagnosticSet) collectInventory() {
	path := s.inventoryPath()
	top := report.Location{File: inventory.FileName}
	// A finding about the inventory itself is placed in the editor's text of it.
	edited := subject{promised: true, draft: path}
	var rows map[string]int
	if s.unsaved[path] {
		inv, err := s.texts[path].rows()
		if fault, ok := errors.AsType[*inventory.Error](err); ok {
			f := report.Finding{Code: daemon.CodeInventoryInvalid, Message: fault.Message, Hint: fault.Hint}
			s.add(edited, f, diagnosticEntry{at: report.Location{File: inventory.FileName, Line: fault.Line}})
		}
		if rows = map[string]int{}; err == nil {
			for _, row := range inv.Rows {
				rows[row.Key] = row.Line
			}
		}
	}
	for _, c := range s.Failing {
		for _, f := range c.Findings {
			row, at := subject{name: c.Name, module: c.Module, promised: true}, c.Row
			if rows[c.Name] > 0 {
				row.draft, at.Line, f.Message = path, rows[c.Name], "as last saved, "+f.Message
			} else if s.pathOf(f.Location) == path {
				at = f.Location
			}
			s.add(row, f, diagnosticEntry{at, f.Code, f.Cause, f.Message})
		}
	}
	for _, f := range s.Findings {
		s.add(subject{promised: true}, f, diagnosticEntry{cmp.Or(f.Location, top), f.Code, f.Cause, f.Message})
	}
	if e := s.failure; e != nil {
		s.add(subject{promised: true}, report.Finding{Code: report.Code(e.Code), Message: e.Message}, diagnosticEntry{at: cmp.Or(e.Location, top)})
	}
}

// locate finds a place in the editor's terms. It fails if the place is of another text than the editor has.
func (s *diagnosticSet) locate(of subject, at report.Location) (path string, where span, ok bool) {
	path = s.pathOf(at)
	if at.File == "" || s.unsaved[path] && of.draft != path && !s.isSavedView(path, of) {
		return path, where, false
	}
	if s.texts[path] == nil {
		s.texts[path] = readText(path)
	}
	return path, s.texts[path].span(at), true
}

// isSavedView reports whether the subject comes from the file's own view, whose text is at hand.
func (s *diagnosticSet) isSavedView(path string, of subject) bool {
	return s.views[path] != nil && s.pathOf(of.at) == path
}

func (s *diagnosticSet) add(of subject, f report.Finding, m diagnosticEntry) {
	path, where, ok := s.locate(of, m.at)
	if !ok {
		return
	}
	severity := severityWarning
	if of.promised {
		severity = severityError
	}
	if d := s.added[m]; d != nil {
		d.Severity = min(d.Severity, severity)
		s.relate(d, of, of.at, fmt.Sprintf("`%s` rests on this", of.name))
		return
	}
	d := &diagnostic{Range: where, Severity: severity, Code: string(f.Code), Source: source, Message: explain(f)}
	if at := slices.IndexFunc(f.Sites, func(site report.Site) bool { return site.Location == m.at && site.Goal != "" }); at >= 0 {
		d.Message += "\n" + f.Sites[at].Goal
	}
	if of.draft != "" {
		d.Source = provisionalSource
	} else {
		d.fix = s.fixOf(of, f)
	}
	for i, step := range f.Path {
		if len(f.Path) > 1 && i+1 < len(f.Path) {
			s.relate(d, of, step.Location, fmt.Sprintf("`%s` uses `%s`", step.Name, f.Path[i+1].Name))
		} else if len(f.Path) > 1 {
			s.relate(d, of, step.Location, "`"+step.Name+"`")
		}
	}
	if len(f.Path) == 0 && f.Location != m.at {
		s.relate(d, of, f.Location, "the place to fix")
	}
	s.added[m], s.files[path] = d, append(s.files[path], d)
}

func (s *diagnosticSet) relate(d *diagnostic, of subject, at report.Location, message string) {
	if len(d.Related) >= maxRelated {
		return
	}
	if path, where, ok := s.locate(of, at); ok {
		s.mu.Lock()
		defer s.mu.Unlock()
		d.Related = append(d.Related, related{location{s.uriOf(path), where}, message})
	}
}

// explain writes a finding as plain text.
func explain(f report.Finding) string {
	lines := []string{f.Message}
	if len(f.Path) > 1 {
		lines = append(lines, report.Chain(f.Path))
	}
	if f.Change != nil {
		lines = append(lines, "was: "+f.Change.Expected, "now: "+f.Change.Actual)
	}
	return strings.Join(slices.DeleteFunc(append(lines, f.Detail, f.Hint), func(line string) bool { return line == "" }), "\n")
}

// publishLoop tells the editor of each change in the package's diagnostics, and withdraws them at the end.
func (p *project) publishLoop() {
	var labelled map[string]*view
	for p.republish.wait(p.ctx) {
		diagnosticSet := p.newDiagnosticSet()
		p.publish(diagnosticSet.collect())
		if !maps.EqualFunc(labelled, diagnosticSet.views, sameLabels) {
			p.refreshLabels()
		}
		labelled = diagnosticSet.views
	}
	p.publish(nil)
}

func sameLabels(a, b *view) bool {
	return slices.Equal(labelsOf(a), labelsOf(b))
}

func (p *project) publish(now map[string]publication) {
	p.mu.Lock()
	before := p.published
	p.published = now
	p.mu.Unlock()
	const method = "textDocument/publishDiagnostics"
	for _, uri := range slices.Sorted(maps.Keys(before)) {
		if _, stays := now[uri]; !stays {
			_ = p.editor.Notify(method, publication{URI: uri, Diagnostics: []*diagnostic{}})
		}
	}
	for _, uri := range slices.Sorted(maps.Keys(now)) {
		if !reflect.DeepEqual(before[uri], now[uri]) {
			_ = p.editor.Notify(method, now[uri])
		}
	}
}

func (s *server) refreshLabels() {
	if s.editorCapabilities.Workspace.CodeLens.RefreshSupport && s.showsLens() {
		s.request("workspace/codeLens/refresh", nil)
	}
	if s.editorCapabilities.Workspace.InlayHint.RefreshSupport && !s.showsLens() {
		s.request("workspace/inlayHint/refresh", nil)
	}
}

func (s *server) showsLens() bool {
	return s.Show == ShowLens || s.Show == "" && s.editorCapabilities.TextDocument.CodeLens != nil
}
