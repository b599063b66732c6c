package live

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"formal/internal/dev/leantest"
	"formal/internal/live/lsp"
	"formal/internal/live/lsp/lsptest"

	"golang.org/x/sync/errgroup"
)

const (
	keystrokes = 20
	// probe names the theorem that is typed.
	probe = "formalBenchTyped"
)

// awaitDraft waits until a version's diagnostics show the probe as that edit left it.
func (s *server) awaitDraft(ctx context.Context, path string, version, edit int) error {
	ctx, cancel := context.WithTimeout(ctx, leantest.HangLimit)
	defer cancel()
	_, err := s.Await(ctx, path, func(p lsptest.Publication) bool {
		holed := slices.ContainsFunc(p.Diagnostics, func(d lsptest.Diagnostic) bool { return strings.Contains(d.Message, probe) })
		return p.Version == version && holed == (edit%2 == 1)
	})
	return err
}

// typing gives each edit to Lean's server and to ours at once, as an editor does.
func (r *run) typing(ctx context.Context) error {
	path := r.fileOf(r.rows[0])
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	lean, err := startServer(ctx, r.root, "lake", "serve", "--", "-Dserver.reportDelayMs=0")
	if err != nil {
		return err
	}
	defer lean.stop()
	ours, err := startServer(ctx, r.root, r.formal, "lsp")
	if err != nil {
		return err
	}
	defer ours.stop()
	lean.Open(path, string(text))
	ours.Open(path, string(text))
	var leanTimes, ourTimes, lags times
	for edit := 1; edit <= keystrokes+1; edit++ {
		var group errgroup.Group
		var leanTook, weTook time.Duration
		edited, began := withTheorem(text, probe, edit), time.Now()
		group.Go(func() error {
			defer func() { leanTook = time.Since(began) }()
			return lean.Call(ctx, "textDocument/waitForDiagnostics", lsptest.Object{"uri": lsp.URI(path), "version": lean.Change(path, edited)}, nil)
		})
		group.Go(func() error {
			defer func() { weTook = time.Since(began) }()
			return ours.awaitDraft(ctx, path, ours.Change(path, edited), edit)
		})
		if err := group.Wait(); err != nil {
			return err
		}
		// The first waits for the whole file.
		if edit > 1 {
			leanTimes, ourTimes, lags = append(leanTimes, leanTook), append(ourTimes, weTook), append(lags, weTook-leanTook)
		}
		time.Sleep(200 * time.Millisecond)
	}
	fmt.Fprintf(r.out, "an unsaved edit at the end of %s, %d times\n", r.rows[0].Location.File, keystrokes)
	r.printRange("Lean's own server", leanTimes)
	r.printRange("the provisional result", ourTimes)
	r.printRange("ours after Lean's", lags)
	return nil
}
