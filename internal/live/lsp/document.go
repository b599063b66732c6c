package lsp

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/lake"
	"formal/internal/live/daemon"
	"formal/internal/live/rpc"
	"formal/internal/live/unsaved"
	"formal/internal/report"
	"formal/inventory"
)

// A document is a Lean file or an inventory that the editor has open.
type document struct {
	*project
	uri, path string
	release   context.CancelFunc
	// edited asks for the text to be elaborated, and cancelDraft drops the wait for an earlier text.
	edited      signal
	cancelDraft context.CancelFunc
	warmed      bool

	text *text
	// saved is the daemon's view and draft the provisional one. Either may be nil, or of an earlier text.
	saved, draft *view
	// drafted is closed, and replaced, when text or draft changes.
	drafted    chan struct{}
	file       *daemon.Revised[[]report.Footprint]
	references *daemon.Revised[[]report.Reference]
}

// A view is the footprints of the declarations in one text.
type view struct {
	text        *text
	footprints  []report.Footprint
	provisional bool
	// basis is set if the footprints came from elaborating the text.
	basis *unsaved.Result
}

// isOutdated reports whether a save has changed what a provisional view came from.
func (v *view) isOutdated() bool { return v.basis != nil && !v.basis.Holds() }

func (s *server) open(uri, content string, version int) {
	path := pathOf(uri)
	name := filepath.Base(path)
	if filepath.Ext(name) != ".lean" && name != inventory.FileName || slices.Contains(lake.Lakefiles, name) {
		return
	}
	editorRoot, found := lake.Enclosing(filepath.Dir(path))
	// A dependency or a toolchain is not the user's to build in.
	if !found || strings.Contains(filepath.ToSlash(path), "/.lake/") || lake.Within(lake.ElanHome(), path) {
		return
	}
	p := s.projectAt(editorRoot)
	if p == nil {
		return
	}
	d := &document{project: p, uri: uri, path: filepath.Join(p.engine.Root(), path[len(editorRoot):]), edited: newSignal(), cancelDraft: func() {}, drafted: make(chan struct{})}
	d.text = newText(content)
	d.text.version = version
	var ctx context.Context
	ctx, d.release = context.WithCancel(p.ctx)
	if d.isLean() {
		s.running.Go(func() { d.draftLoop(ctx) })
	}
	s.documents[uri] = d
	s.mu.Lock()
	p.opened[d.path] = d
	s.mu.Unlock()
	p.stale.raise()
}

func (s *server) close(uri string) {
	d := s.documents[uri]
	if d == nil {
		return
	}
	d.release()
	delete(s.documents, uri)
	s.mu.Lock()
	defer s.mu.Unlock()
	if d.opened[d.path] == d {
		delete(d.opened, d.path)
	}
	d.setText(&text{})
	d.republish.raise()
	if len(d.opened) == 0 {
		d.end()
		delete(s.projects, d.engine.Root())
	}
}

func (d *document) isLean() bool { return filepath.Ext(d.path) == ".lean" }

func (d *document) current() *text {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.text
}

func (d *document) change(content string, version int) {
	t := newText(content)
	t.version = version
	d.mu.Lock()
	d.setText(t)
	d.mu.Unlock()
	d.edited.raise()
	if !d.isLean() {
		d.republish.raise()
	}
	if t.isSaved(d.path) {
		d.stale.raise()
	}
}

func (d *document) setText(t *text) {
	t.order, d.text = d.text.order+1, t
	d.cancelDraft()
	d.notifyDrafted()
}

func (d *document) notifyDrafted() {
	close(d.drafted)
	d.drafted = make(chan struct{})
}

// shown returns the newest view, or nil. The caller holds the lock.
func (d *document) shown() *view {
	if d.saved == nil || d.draft != nil && d.draft.text.order > d.saved.text.order {
		return d.draft
	}
	return d.saved
}

// askSaved returns the daemon's view of t, or nil if the file does not hold that text.
func (d *document) askSaved(ctx context.Context, t *text) (*view, error) {
	if !t.isSaved(d.path) {
		return nil, nil
	}
	footprints, err := revise(ctx, d.project, &d.file, func(c *daemon.Client, last *daemon.Revised[[]report.Footprint]) (*daemon.Revised[[]report.Footprint], error) {
		return c.File(ctx, d.path, last)
	})
	if err != nil || !t.isSaved(d.path) {
		return nil, err
	}
	return &view{text: t, footprints: footprints}, nil
}

// refresh follows a change on disk.
func (d *document) refresh() {
	saved, err := d.askSaved(d.ctx, d.current())
	if err != nil {
		d.log("no results for "+d.path, err)
	}
	d.mu.Lock()
	d.saved = saved
	// Lean can still say much of a file that has errors. A sound file is elaborated once, to be ready for an edit.
	elaborate := saved == nil || saved.text != d.text || !d.warmed
	d.warmed = true
	if !elaborate {
		d.draft = nil
	}
	d.mu.Unlock()
	d.republish.raise()
	if elaborate {
		d.edited.raise()
	}
}

// draftLoop elaborates the newest text after each edit.
func (d *document) draftLoop(ctx context.Context) {
	file := unsaved.Open(d.engine, d.watcher, d.path)
	defer file.Close()
	for d.edited.wait(ctx) {
		attempt, cancel := context.WithCancel(ctx)
		d.mu.Lock()
		draft := &view{text: d.text, provisional: true}
		d.cancelDraft = cancel
		d.mu.Unlock()
		if d.Unsaved > 0 {
			var err error
			if draft.basis, err = file.Footprints(attempt, draft.text.content); err == nil {
				draft.footprints = draft.basis.Footprints
			} else {
				d.log("no provisional results for "+d.path, err)
			}
			d.keepWarm(file)
		}
		if attempt.Err() == nil {
			d.mu.Lock()
			d.draft = draft
			d.notifyDrafted()
			d.mu.Unlock()
			d.republish.raise()
		}
		cancel()
	}
}

// keepWarm ends the processes of the files that were edited least recently.
func (s *server) keepWarm(file *unsaved.File) {
	s.mu.Lock()
	s.warm = append(slices.DeleteFunc(s.warm, func(f *unsaved.File) bool { return f == file }), file)
	cut := max(0, len(s.warm)-s.Unsaved)
	cold := slices.Clone(s.warm[:cut])
	s.warm = slices.Delete(s.warm, 0, cut)
	s.mu.Unlock()
	for _, f := range cold {
		f.Rest()
	}
}

// viewOf returns the footprints of t, waiting for them if need be.
func (d *document) viewOf(ctx context.Context, t *text) (*view, error) {
	d.mu.Lock()
	shown := d.shown()
	d.mu.Unlock()
	// A provisional view serves while the saved text builds, or if it does not.
	if shown != nil && shown.provisional && shown.text == t && len(shown.footprints) > 0 && !shown.isOutdated() {
		return shown, nil
	}
	if saved, _ := d.askSaved(ctx, t); saved != nil {
		return saved, nil
	}
	for asked := false; ; asked = true {
		d.mu.Lock()
		now, draft, drafted := d.text, d.draft, d.drafted
		d.mu.Unlock()
		ofText := draft != nil && draft.text == t
		switch {
		case ofText && !draft.isOutdated():
			return draft, nil
		case now != t:
			return nil, rpc.Errorf(codeContentModified, "ContentModified", "the document has changed")
		case ofText || !asked && t.isSaved(d.path):
			d.edited.raise()
		}
		select {
		case <-drafted:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
