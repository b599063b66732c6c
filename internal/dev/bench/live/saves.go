package live

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"formal/internal/dev/leantest"
	"formal/internal/live/daemon"
	"formal/internal/report"
	"formal/internal/sys/proc"
	"formal/inventory"
)

const savedFiles = 7

// withTheorem adds a theorem, with a hole if edit is odd. No two edits give one text, which the cache would know.
func withTheorem(text []byte, name string, edit int) string {
	return fmt.Sprintf("%s\ntheorem _root_.%s : True := (fun _ : Nat => %s) %d\n", text, name, []string{"trivial", "sorry"}[edit%2], edit)
}

// saves promises a theorem in the files of evenly spaced rows, and then opens a hole in each.
func (r *run) saves(ctx context.Context) error {
	var files []string
	holed := map[string]string{}
	rowsPath := filepath.Join(r.root, inventory.FileName)
	rows, err := os.ReadFile(rowsPath)
	if err != nil {
		return err
	}
	for i := range savedFiles {
		row, name := r.rows[i*len(r.rows)/savedFiles], fmt.Sprint("formalBenchSaved", i)
		path := r.fileOf(row)
		if holed[path] != "" {
			continue
		}
		text, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(path, []byte(withTheorem(text, name, 0)), 0o644)
		}
		if err != nil {
			return err
		}
		files, holed[path] = append(files, path), withTheorem(text, name, 1)
		rows = append(rows, "\n"+leantest.Row(name, row.Module, "True")...)
	}
	if err := os.WriteFile(rowsPath, rows, 0o644); err != nil {
		return err
	}
	if _, err := r.client.Verdicts(ctx, nil); err != nil {
		return err
	}
	news := make(chan daemon.VerdictsChanged, savedFiles)
	listener, err := daemon.Dial(ctx, r.root, daemon.Listeners{VerdictsChanged: func(n daemon.VerdictsChanged) { news <- n }})
	if err != nil {
		return err
	}
	defer listener.Close()
	fmt.Fprintln(r.out, "a save that opens a hole: from Lake's end to the new verdict")
	var all times
	for _, path := range files {
		// An author does not save twice in a second.
		time.Sleep(time.Second)
		saved := time.Now()
		if err := os.WriteFile(path, []byte(holed[path]), 0o644); err != nil {
			return err
		}
		built, heard, err := r.awaitNews(ctx, news)
		if err != nil {
			return err
		}
		if len(heard.Changes) != 1 || heard.Changes[0].Verdict != report.CodeProofHoleAssumption || built.IsZero() {
			return fmt.Errorf("after a save of %s, expected a build and one new hole, but heard %+v", path, heard)
		}
		all = append(all, time.Since(built))
		r.print(path[len(r.root)+1:], "%9d ms, after a build of %.1f s", all[len(all)-1].Milliseconds(), built.Sub(saved).Seconds())
	}
	r.printRange("all of them", all)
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
