// Package lsptest plays an editor's part, for tests and benchmarks.
package lsptest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"sync"

	"formal/internal/live/lsp"
	"formal/internal/live/rpc"
)

// An Object is a JSON object.
type Object = map[string]any

// A Position counts lines, and UTF-16 units in a line, from 0.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// A Range is a part of a text.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// A Location is a Range in a file.
type Location struct {
	URI   string
	Range Range
}

// A Diagnostic is one that a server published.
type Diagnostic struct {
	Range              Range
	Severity           int
	Code               any
	Source, Message    string
	RelatedInformation []struct{ Location Location }
}

// A Publication is the diagnostics of one file.
type Publication struct {
	URI         string
	Version     int
	Diagnostics []Diagnostic
}

// An Editor is connected to one language server. Files are named by their absolute path.
type Editor struct {
	*rpc.Peer
	// Offers holds the server's capabilities.
	Offers Object

	mu        sync.Mutex
	version   int
	published map[string]Publication
	// heard is closed, and replaced, at each publication.
	heard chan struct{}
}

// Connect initializes the server at the other end of a link.
func Connect(ctx context.Context, link io.ReadWriteCloser, capabilities Object) (*Editor, error) {
	e := &Editor{published: map[string]Publication{}, heard: make(chan struct{})}
	e.Peer = rpc.Connect(ctx, link, lsp.MaxMessageSize, e.hear)
	var server struct{ Capabilities Object }
	if err := e.Call(ctx, "initialize", Object{"capabilities": capabilities}, &server); err != nil {
		return nil, err
	}
	e.Offers = server.Capabilities
	return e, e.Notify("initialized", Object{})
}

func (e *Editor) hear(_ *rpc.Peer, method string, params json.RawMessage) (any, error) {
	if method != "textDocument/publishDiagnostics" {
		return nil, nil
	}
	return rpc.With(params, func(p Publication) (any, error) {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.published[p.URI] = p
		close(e.heard)
		e.heard = make(chan struct{})
		return nil, nil
	})
}

func (e *Editor) nextVersion() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.version++
	return e.version
}

// Open opens a file. Like Change and Tell, it leaves a broken link for the next request or wait to report.
func (e *Editor) Open(path, text string) (version int) {
	version = e.nextVersion()
	_ = e.Notify("textDocument/didOpen", Object{"textDocument": Object{"uri": lsp.URI(path), "languageId": "lean4", "version": version, "text": text}})
	return version
}

// Change replaces a file's text, without saving it.
func (e *Editor) Change(path, text string) (version int) {
	version = e.nextVersion()
	_ = e.Notify("textDocument/didChange", Object{"textDocument": Object{"uri": lsp.URI(path), "version": version}, "contentChanges": []Object{{"text": text}}})
	return version
}

// Tell sends a notification that only names a file, such as didSave.
func (e *Editor) Tell(verb, path string) { _ = e.Notify("textDocument/"+verb, about(path, nil)) }

// Ask makes a request about a file, such as hover.
func (e *Editor) Ask(ctx context.Context, verb, path string, params Object, result any) error {
	return e.Call(ctx, "textDocument/"+verb, about(path, params), result)
}

func about(path string, more Object) Object {
	params := Object{"textDocument": Object{"uri": lsp.URI(path)}}
	maps.Copy(params, more)
	return params
}

// Await waits until a file's latest diagnostics are as wanted.
func (e *Editor) Await(ctx context.Context, path string, wanted func(Publication) bool) (Publication, error) {
	for {
		e.mu.Lock()
		latest, exists := e.published[lsp.URI(path)]
		heard := e.heard
		e.mu.Unlock()
		if exists && wanted(latest) {
			return latest, nil
		}
		select {
		case <-heard:
		case <-e.Done():
			return latest, fmt.Errorf("the server ended; it last published %+v", latest)
		case <-ctx.Done():
			return latest, fmt.Errorf("%w; the server last published %+v", ctx.Err(), latest)
		}
	}
}
