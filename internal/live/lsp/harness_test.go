package lsp_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"formal/internal/dev/leantest"
	"formal/internal/live/lsp"
	"formal/internal/live/lsp/lsptest"
)

type object = lsptest.Object

// A session is an editor with a server in this process. Its requests must succeed.
type session struct {
	*lsptest.Editor
	ctx context.Context
	// ended returns what the server did.
	ended chan error
}

func start(t *testing.T, options lsp.Options, capabilities object) session {
	ctx, cancel := context.WithTimeout(t.Context(), 2*leantest.HangLimit)
	t.Cleanup(cancel)
	ours, theirs := net.Pipe()
	ended := make(chan error, 1)
	go func() {
		defer close(ended)
		ended <- lsp.Serve(ctx, theirs, options)
	}()
	t.Cleanup(func() { <-ended })
	editor, err := lsptest.Connect(ctx, ours, capabilities)
	if err != nil {
		t.Fatal(err)
	}
	return session{editor, ctx, ended}
}

// A buffer is a file that one test has to do with.
type buffer struct {
	session
	t    *testing.T
	path string
}

func (s session) file(t *testing.T, root, name string) buffer {
	return buffer{s, t, filepath.Join(root, name)}
}

func (b buffer) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b buffer) saved() string {
	b.t.Helper()
	data, err := os.ReadFile(b.path)
	b.must(err)
	return string(data)
}

func (b buffer) open() { b.Open(b.path, b.saved()) }

func (b buffer) save(text string) {
	b.t.Helper()
	b.Change(b.path, text)
	b.must(os.WriteFile(b.path, []byte(text), 0o644))
	b.Tell("didSave", b.path)
}

func ask[T any](b buffer, verb string, params object) (result T) {
	b.t.Helper()
	b.must(b.Ask(b.ctx, verb, b.path, params, &result))
	return result
}

// find returns the range of the word between « and », in a text that holds the pattern without them.
func find(text, pattern string) lsptest.Range {
	before, rest, _ := strings.Cut(pattern, "«")
	word, after, _ := strings.Cut(rest, "»")
	start := strings.Index(text, before+word+after) + len(before)
	at := func(offset int) lsptest.Position {
		lines := strings.Split(text[:offset], "\n")
		return lsptest.Position{Line: len(lines) - 1, Character: len(utf16.Encode([]rune(lines[len(lines)-1])))}
	}
	return lsptest.Range{Start: at(start), End: at(start + len(word))}
}

func (b buffer) expectHover(at lsptest.Range, parts ...string) {
	b.t.Helper()
	got := ask[struct {
		Contents struct{ Value string }
		Range    lsptest.Range
	}](b, "hover", object{"position": at.Start})
	if got.Range != at || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(got.Contents.Value, part) }) {
		b.t.Errorf("the hover should be at %v and hold %q, but is %+v", at, parts, got)
	}
}

// diagnosticEntry describes a diagnostic by its line, from 1, its code and its source.
func diagnosticEntry(d lsptest.Diagnostic) string {
	return fmt.Sprintf("%d %s %s", d.Range.Start.Line+1, d.Code, d.Source)
}

// await waits until the diagnostics have these marks, and returns them in the order of their lines.
func (b buffer) await(want ...string) (sorted []lsptest.Diagnostic) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, leantest.HangLimit)
	defer cancel()
	_, err := b.Await(ctx, b.path, func(p lsptest.Publication) bool {
		sorted = slices.SortedStableFunc(slices.Values(p.Diagnostics), func(a, b lsptest.Diagnostic) int { return a.Range.Start.Line - b.Range.Start.Line })
		return slices.EqualFunc(sorted, want, func(d lsptest.Diagnostic, want string) bool { return diagnosticEntry(d) == want })
	})
	if err != nil {
		b.t.Fatalf("waiting for %q: %v", want, err)
	}
	return sorted
}

type action struct {
	Title   string
	Command object
}

// act runs the one action that is offered at a place.
func (b buffer) act(at lsptest.Range, title string) error {
	b.t.Helper()
	offered := ask[[]action](b, "codeAction", object{"range": at})
	if len(offered) != 1 || offered[0].Title != title {
		b.t.Fatalf("the one action should be %q, but got %+v", title, offered)
	}
	return b.Call(b.ctx, "workspace/executeCommand", offered[0].Command, nil)
}
