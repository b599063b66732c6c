// Package lsp is the language server. It shows the daemon's results for saved
// text, and provisional ones for unsaved text, for every package that the editor opens a file of.
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"sync"

	"formal/internal/engine"
	"formal/internal/live/rpc"
	"formal/internal/live/unsaved"
	"formal/internal/live/watch"
	"formal/internal/sys/version"

	"github.com/sourcegraph/jsonrpc2"
)

// MaxMessageSize bounds one message from the editor, and so a document, in bytes.
const MaxMessageSize = 64 << 20

// The ways to mark a theorem.
const (
	ShowLens = "lens"
	ShowHint = "hint"
)

// Options configure the server.
type Options struct {
	// Engine applies to every package; its Root is ignored.
	Engine engine.Options
	// Show is ShowLens or ShowHint. The default is a lens, if the editor has them.
	Show string
	// Unsaved is the number of files for which Lean is kept warm. With 0, unsaved text is not judged.
	Unsaved int
}

type server struct {
	Options
	lifetime context.Context
	exit     context.CancelFunc
	running  sync.WaitGroup
	watcher  *watch.Watcher

	// These belong to the goroutine that reads messages; editor and its capabilities are set before any other starts.
	editor             *rpc.Peer
	editorCapabilities capabilities
	shutDown           bool
	documents          map[string]*document

	// mu guards the rest, and what changes in each project and document.
	mu       sync.Mutex
	projects map[string]*project
	// warm holds the files that have a Lean process, the last used last.
	warm []*unsaved.File
}

// Serve talks to an editor until it exits.
func Serve(ctx context.Context, link io.ReadWriteCloser, options Options) error {
	s := &server{Options: options, watcher: watch.New(), documents: map[string]*document{}, projects: map[string]*project{}}
	defer s.watcher.Close()
	s.lifetime, s.exit = context.WithCancel(ctx)
	var handling sync.Mutex
	editor := rpc.Connect(s.lifetime, exitOnClose{link, s.exit}, MaxMessageSize, func(editor *rpc.Peer, method string, params json.RawMessage) (any, error) {
		handling.Lock()
		defer handling.Unlock()
		if s.lifetime.Err() != nil {
			return nil, s.lifetime.Err()
		}
		return s.handle(editor, method, params)
	})
	<-editor.Done()
	s.exit()
	handling.Lock()
	defer handling.Unlock()
	s.running.Wait()
	if !s.shutDown && ctx.Err() == nil {
		return errors.New("the editor left without a shutdown request")
	}
	return nil
}

// An exitOnClose ends the server when the editor goes, even if a request is waiting on an endless build.
type exitOnClose struct {
	io.ReadWriteCloser
	exit func()
}

func (l exitOnClose) Read(p []byte) (int, error) {
	n, err := l.ReadWriteCloser.Read(p)
	if err != nil {
		l.exit()
	}
	return n, err
}

func (s *server) handle(editor *rpc.Peer, method string, params json.RawMessage) (any, error) {
	switch {
	case method == "exit":
		s.exit()
		return nil, nil
	case method == "initialize" && s.editor == nil:
		return rpc.With(params, func(p struct{ Capabilities capabilities }) (any, error) {
			s.editor, s.editorCapabilities = editor, p.Capabilities
			return s.describe(), nil
		})
	case s.editor == nil:
		return nil, rpc.Errorf(codeNotInitialized, "ServerNotInitialized", "the first request must be initialize")
	case s.shutDown || method == "initialize":
		return nil, rpc.Errorf(jsonrpc2.CodeInvalidRequest, "InvalidRequest", "%.80q comes too late", method)
	case method == "shutdown":
		s.shutDown = true
		return nil, nil
	case method == "workspace/executeCommand":
		return rpc.With(params, s.execute)
	}
	if verb, ok := strings.CutPrefix(method, "textDocument/"); ok {
		return rpc.With(params, func(p documentParams) (any, error) { return s.handleDocument(verb, p) })
	}
	return nil, rpc.NoMethod(method)
}

func (s *server) describe() object {
	lens := s.showsLens()
	offers := object{
		"positionEncoding":       "utf-16",
		"textDocumentSync":       object{"openClose": true, "change": syncFull, "save": true},
		"hoverProvider":          true,
		"definitionProvider":     true,
		"inlayHintProvider":      !lens,
		"completionProvider":     object{"triggerCharacters": []string{".", `"`}},
		"codeActionProvider":     object{"codeActionKinds": []string{quickFix}},
		"executeCommandProvider": object{"commands": commands},
	}
	if lens {
		offers["codeLensProvider"] = object{}
	}
	return object{"capabilities": offers, "serverInfo": object{"name": "formal", "version": version.Release}}
}

// A feature answers a request about the text that a document had when the request came.
type feature func(d *document, ctx context.Context, t *text, p documentParams) (any, error)

// featureOf returns how to answer for a Lean file and for an inventory; either may be nil.
func featureOf(verb string) (lean, rows feature) {
	switch verb {
	case "hover":
		return (*document).hoverInLean, (*document).hoverInInventory
	case "codeLens":
		return (*document).lenses, nil
	case "inlayHint":
		return (*document).hints, nil
	case "codeAction":
		return (*document).actions, (*document).actions
	case "completion":
		return nil, (*document).complete
	case "definition":
		return nil, (*document).define
	}
	return nil, nil
}

func (s *server) handleDocument(verb string, p documentParams) (any, error) {
	uri := p.TextDocument.URI
	d := s.documents[uri]
	answer, forRows := featureOf(verb)
	switch {
	case verb == "didOpen":
		s.close(uri)
		s.open(uri, p.TextDocument.Text, p.TextDocument.Version)
	case verb == "didClose":
		s.close(uri)
	case verb == "didChange" && d != nil && len(p.ContentChanges) > 0:
		d.change(p.ContentChanges[len(p.ContentChanges)-1].Text, p.TextDocument.Version)
	case verb == "didSave" && d != nil:
		d.stale.raise()
	case answer == nil && forRows == nil:
		return nil, rpc.NoMethod("textDocument/" + verb)
	case d != nil:
		if !d.isLean() {
			answer = forRows
		}
		if t := d.current(); answer != nil {
			return rpc.Later(func(ctx context.Context) (any, error) { return answer(d, ctx, t, p) }), nil
		}
	}
	return nil, nil
}

func (s *server) showMessage(severity int, message string) {
	_ = s.editor.Notify("window/showMessage", object{"type": severity, "message": "formal: " + message})
}

// request asks something of the editor, and does not wait for it.
func (s *server) request(method string, params any) {
	go func() { _ = s.editor.Call(s.lifetime, method, params, nil) }()
}

// A signal wakes a loop once, however often it is raised meanwhile.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (b signal) raise() {
	select {
	case b <- struct{}{}:
	default:
	}
}

func (b signal) wait(ctx context.Context) bool {
	select {
	case <-b:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
