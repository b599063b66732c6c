package live

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"formal/internal/dev/leantest"
	"formal/internal/lean/lake"
	"formal/internal/live/daemon"
	"formal/internal/sys/proc"
	"formal/inventory"
)

// Of the edits, one in saveEvery is saved and built. It is odd, so that saves open and close the hole by turns.
const edits, saveEvery, weighEvery = 500, 5, 100

// memory weighs a language server, with the daemon inside it and all its processes, on a small package.
func (r *run) memory(ctx context.Context) error {
	root, err := os.MkdirTemp("", "formal-live-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return err
	}
	var text []byte
	rows := leantest.Row(probe, "P", "True")
	for i := range 20 {
		statement := fmt.Sprintf("∀ (n : Nat), n ≤ n + %d", i)
		text = fmt.Appendf(text, "theorem t%d : %s := fun n => Nat.le_add_right n _\n", i, statement)
		rows += leantest.Row(fmt.Sprint("t", i), "P", statement)
	}
	for name, content := range map[string]string{
		"lakefile.toml": leantest.Lakefile, "lean-toolchain": lake.Pin(r.root), inventory.FileName: rows, "P.lean": withTheorem(text, probe, 0),
	} {
		if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	editor, err := startServer(ctx, root, r.formal, "lsp")
	if err != nil {
		return err
	}
	defer editor.stop()
	path := filepath.Join(root, "P.lean")
	editor.Open(path, withTheorem(text, probe, 0))
	fmt.Fprintf(r.out, "memory of formal lsp with its processes, on a small package; one edit in %d is saved\n", saveEvery)
	for edit := 1; edit <= edits; edit++ {
		edited := withTheorem(text, probe, edit)
		if err := editor.awaitDraft(ctx, path, editor.Change(path, edited), edit); err != nil {
			return err
		}
		if edit%saveEvery != 0 {
			continue
		}
		status, err := save(ctx, root, path, edited)
		if err != nil {
			return err
		}
		if edit%weighEvery == 0 {
			r.print(fmt.Sprintf("after %d edits", edit), "%9d MB, of which Go's live heap is %.1f", proc.TreeMemory(editor.pid)>>20, float64(status.Heap)/(1<<20))
		}
	}
	return nil
}

// save returns the daemon's status once it has judged the file.
func save(ctx context.Context, root, path, text string) (*daemon.Status, error) {
	client, err := daemon.Dial(ctx, root, daemon.Listeners{})
	if err != nil {
		return nil, err
	}
	defer client.Close()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		return nil, err
	}
	if _, err := client.File(ctx, path, nil); err != nil {
		return nil, err
	}
	return client.Status(ctx)
}
