package lsp

import (
	"maps"
	"reflect"
	"slices"
)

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
