package live

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"formal/audit"
	"formal/internal/daemon"
	"formal/internal/leantest"
	"formal/internal/lsp"
	"formal/internal/lsp/lsptest"
	"formal/internal/proc"
	"formal/inventory"

	"golang.org/x/sync/errgroup"
)

const (
	// savedFiles are edited in turn, each savesPerFile times.
	savedFiles, savesPerFile = 5, 2
	keystrokes               = 20

	probe = "formalBenchProbe"
)

// withProbe adds a theorem, with a hole if edit is odd. No two edits give one text, which the cache would know.
func withProbe(text []byte, edit int) string {
	return fmt.Sprintf("%s\ntheorem _root_.%s : True := (fun _ : Nat => %s) %d\n", text, probe, []string{"trivial", "sorry"}[edit%2], edit)
}

func (r *run) fileOf(row audit.Constant) string { return filepath.Join(r.root, row.Location.File) }

func (r *run) saves(ctx context.Context) error {
	var builds, verdicts times
	for i := range savedFiles {
		if err := r.saveRepeatedly(ctx, r.rows[i*len(r.rows)/savedFiles], &builds, &verdicts); err != nil {
			return err
		}
	}
	fmt.Fprintf(r.out, "a save that changes a verdict, %d times\n", len(builds))
	r.printRange("until Lake ends", builds)
	r.printRange("from then to the new verdicts", verdicts)
	return nil
}

// saveRepeatedly promises a theorem in a row's file, and opens and closes a hole in it.
func (r *run) saveRepeatedly(ctx context.Context, row audit.Constant, builds, verdicts *times) (err error) {
	path, rowsPath := r.fileOf(row), filepath.Join(r.root, inventory.FileName)
	text, textErr := os.ReadFile(path)
	rows, rowsErr := os.ReadFile(rowsPath)
	if err := errors.Join(textErr, rowsErr); err != nil {
		return err
	}
	settle := func(text, rows string) error {
		err := errors.Join(os.WriteFile(path, []byte(text), 0o644), os.WriteFile(rowsPath, []byte(rows), 0o644))
		if err == nil {
			_, err = r.client.Verdicts(ctx, nil)
		}
		return err
	}
	defer func() { err = errors.Join(err, settle(string(text), string(rows))) }()
	if err := settle(withProbe(text, 0), string(rows)+"\n"+leantest.Row(probe, row.Module, "True")); err != nil {
		return err
	}
	news := make(chan daemon.VerdictsChanged, savesPerFile)
	listener, err := daemon.Dial(ctx, r.root, daemon.Listeners{VerdictsChanged: func(n daemon.VerdictsChanged) { news <- n }})
	if err != nil {
		return err
	}
	defer listener.Close()
	for edit := 1; edit <= savesPerFile; edit++ {
		// An author does not save twice in a second.
		time.Sleep(time.Second)
		saved := time.Now()
		if err := os.WriteFile(path, []byte(withProbe(text, edit)), 0o644); err != nil {
			return err
		}
		built, heard, err := r.awaitNews(ctx, news)
		if err != nil {
			return err
		}
		want := []audit.Code{audit.OK, audit.CodeProofHoleAssumption}[edit%2]
		if len(heard.Changes) != 1 || heard.Changes[0].Verdict != want || built.IsZero() {
			return fmt.Errorf("after a save of %s, expected a build and the verdict %s, but heard %+v", path, want, heard)
		}
		*builds, *verdicts = append(*builds, built.Sub(saved)), append(*verdicts, time.Since(built))
	}
	return nil
}

// awaitNews also returns when the daemon's build was last seen alive.
func (r *run) awaitNews(ctx context.Context, news <-chan daemon.VerdictsChanged) (built time.Time, heard daemon.VerdictsChanged, err error) {
	isBuild := func(pid int) bool { return strings.Contains(proc.CommandLine(pid), " build ") }
	for lake := 0; ; {
		select {
		case <-ctx.Done():
			return built, heard, ctx.Err()
		case <-r.client.Done():
			return built, heard, daemon.ErrGone
		case heard = <-news:
			return built, heard, nil
		case <-time.After(5 * time.Millisecond):
		}
		if lake == 0 {
			children := proc.Children(r.pid)
			if at := slices.IndexFunc(children, isBuild); at >= 0 {
				lake = children[at]
			}
		} else if isBuild(lake) {
			built = time.Now()
		}
	}
}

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
		edited, began := withProbe(text, edit), time.Now()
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
