package lsp_test

import (
	"errors"
	"os"
	"testing"

	"formal/internal/dev/leantest"
	"formal/internal/live/lsp"
	"formal/internal/live/lsp/lsptest"

	"github.com/sourcegraph/jsonrpc2"
)

// The servers' sockets stay out of the user's folder.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "run")
	if err := errors.Join(err, os.Setenv("XDG_RUNTIME_DIR", dir)); err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	m.Run()
}

func TestEditorWithoutLenses(t *testing.T) {
	t.Parallel()
	const text = "def one := 1\ntheorem t : one = 1 := rfl -- 𝔽\n"
	s := start(t, lsp.Options{}, object{})
	b := s.file(t, leantest.Package(t, map[string]string{"P.lean": text}), "P.lean")
	b.open()
	hints := ask[[]struct {
		Position lsptest.Position
		Label    string
	}](b, "inlayHint", object{"range": find(text, "«"+text+"»")})
	if s.Offers["inlayHintProvider"] != true || len(hints) != 1 || hints[0].Label != "ok (no row) · no axiom" || hints[0].Position != find(text, "«𝔽»").End {
		t.Errorf("the server offers %v, and the hints are %+v", s.Offers, hints)
	}

	// With no process for unsaved text, the saved text's results must not pass for it.
	b.Change(b.path, text+"-- unsaved\n")
	b.expectLenses()

	if err, ok := errors.AsType[*jsonrpc2.Error](b.Ask(s.ctx, "rename", b.path, nil, nil)); !ok || err.Code != jsonrpc2.CodeMethodNotFound {
		t.Errorf("an unknown method: %v", err)
	}

	// The editor dies while a request waits for a build.
	endless, started := leantest.Endless(t)
	b.save(text + endless)
	hasEnded := started()
	go func() { _ = b.Ask(s.ctx, "codeLens", b.path, nil, nil) }()
	ask[any](b, "completion", nil)
	s.Close()
	if err := <-s.ended; err == nil || s.ctx.Err() != nil {
		t.Errorf("the server should end by itself, and complain, but: %v, %v", err, s.ctx.Err())
	}
	leantest.Await(t, "the build to end", hasEnded)
}
