package live

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"formal/internal/live/daemon"
	"formal/internal/live/lsp/lsptest"
	"formal/internal/sys/proc"

	"golang.org/x/sync/errgroup"
)

const (
	warmSamples = 5000
	clients     = 16
)

func (r *run) footprint(ctx context.Context, c *daemon.Client, i int) error {
	_, err := c.Footprint(ctx, r.rows[i%len(r.rows)].Name, "")
	return err
}

func (r *run) queries(ctx context.Context) error {
	oneOff, err := r.oneOff(ctx)
	if err != nil {
		return err
	}
	ask := func(i int) error { return r.footprint(ctx, r.client, i) }
	first, err := sample(len(r.rows), ask)
	if err != nil {
		return err
	}
	warm, err := sample(warmSamples, ask)
	if err != nil {
		return err
	}
	hovers, err := r.hovers(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(r.out, "queries, %d rows\n", len(r.rows))
	r.printRange("lake env lean, one query", oneOff)
	show := func(figure string, t times) {
		r.print(figure, "%9.2f ms median, %.2f ms p99   %.0fx", t.at(50), t.at(99), oneOff.at(50)/t.at(50))
	}
	show("footprint, first time asked", first)
	show("footprint, warm", warm)
	show("hover, warm", hovers)
	return nil
}

func (r *run) oneOff(ctx context.Context) (times, error) {
	row, file := r.rows[0], filepath.Join(r.root, ".lake", "Query.lean")
	if err := os.WriteFile(file, fmt.Appendf(nil, "import %s\n#print axioms %s\n", row.Module, row.Name), 0o644); err != nil {
		return nil, err
	}
	return sample(5, func(int) error {
		cmd := exec.Command("lake", "env", "lean", file)
		cmd.Dir = r.root
		if err := proc.Run(ctx, cmd); err != nil {
			return fmt.Errorf("print the axioms of %s: %w", row.Name, err)
		}
		return nil
	})
}

// hovers goes round the theorems of the first row's file.
func (r *run) hovers(ctx context.Context) (times, error) {
	// Warming Lean for a first edit would compete for the cores.
	editor, err := startServer(ctx, r.root, r.formal, "lsp", "--unsaved", "0")
	if err != nil {
		return nil, err
	}
	defer editor.stop()
	path := r.fileOf(r.rows[0])
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	editor.Open(path, string(text))
	var lenses []struct{ Range lsptest.Range }
	if err := editor.Ask(ctx, "codeLens", path, nil, &lenses); err != nil || len(lenses) == 0 {
		return nil, errors.Join(errors.New("no theorem is marked in "+path), err)
	}
	return sample(warmSamples, func(i int) error {
		var hover *struct{}
		err := editor.Ask(ctx, "hover", path, lsptest.Object{"position": lenses[i%len(lenses)].Range.Start}, &hover)
		if err == nil && hover == nil {
			return errors.New("a theorem has no hover in " + path)
		}
		return err
	})
}

func (r *run) throughput(ctx context.Context) error {
	took, err := sample(1, func(int) error {
		var group errgroup.Group
		for n := range clients {
			group.Go(func() error {
				c, err := daemon.Dial(ctx, r.root, daemon.Listeners{})
				if err != nil {
					return err
				}
				defer c.Close()
				_, err = sample(warmSamples, func(i int) error { return r.footprint(ctx, c, n*warmSamples/clients+i) })
				return err
			})
		}
		return group.Wait()
	})
	if err == nil {
		r.print(fmt.Sprintf("footprint, %d clients", clients), "%9.0f a second", clients*warmSamples/took[0].Seconds())
	}
	return err
}
