// Package live measures the daemon and the language server. It needs Linux, to see Lake end and to weigh processes.
package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"formal/internal/engine"
	"formal/internal/live/daemon"
	"formal/internal/live/lsp/lsptest"
	"formal/internal/live/rpc"
	"formal/internal/report"
	"formal/internal/sys/proc"
)

// A run is one package with its daemon.
type run struct {
	formal, root string
	out          io.Writer
	// pid is the daemon's.
	pid    int
	client *daemon.Client
	// rows are those whose constant is there.
	rows []report.Constant
}

// Run prints the figures for the built package at root, which has an inventory. It edits the package.
func Run(ctx context.Context, formalBinary, root string, w io.Writer) error {
	e, err := engine.Open(engine.Options{Root: root})
	if err != nil {
		return err
	}
	defer e.Close()
	r := &run{formal: formalBinary, root: e.Root(), out: w}
	if err := r.onPackage(ctx); err != nil {
		return err
	}
	return r.memory(ctx)
}

func (r *run) onPackage(ctx context.Context) error {
	stop, err := r.serve(ctx)
	if err != nil {
		return err
	}
	defer stop()
	result, err := r.client.Check(ctx)
	if err != nil {
		return err
	}
	if r.rows = slices.DeleteFunc(result.Constants, func(c report.Constant) bool { return !c.Present }); len(r.rows) == 0 {
		return errors.New("the package declares no constant of its inventory")
	}
	for _, measure := range []func(context.Context) error{r.queries, r.throughput, r.saves, r.typing} {
		if err := measure(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) serve(ctx context.Context) (stop func(), err error) {
	cmd := exec.Command(r.formal, "serve", "--root", r.root)
	var log proc.Tail
	cmd.Stderr = &log
	process, err := proc.Start(ctx, cmd)
	if err != nil {
		return nil, err
	}
	for r.pid = cmd.Process.Pid; ; {
		select {
		case <-process.Done():
			return nil, fmt.Errorf("formal serve ended: %s", log.String())
		case <-time.After(50 * time.Millisecond):
		}
		if r.client, err = daemon.Dial(ctx, r.root, daemon.Listeners{}); err == nil {
			return func() {
				r.client.Close()
				_ = cmd.Process.Signal(os.Interrupt)
				<-process.Done()
			}, nil
		}
	}
}

// A server is a language server's process, with an editor on it.
type server struct {
	*lsptest.Editor
	pid  int
	stop func()
}

func startServer(ctx context.Context, dir string, argv ...string) (*server, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, childOutput, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd.Dir, cmd.Stdout = dir, childOutput
	process, err := proc.Start(ctx, cmd)
	if _ = childOutput.Close(); err != nil {
		return nil, errors.Join(err, output.Close())
	}
	// Lean's workers leave the process group, but end when their input does.
	s := &server{pid: cmd.Process.Pid, stop: func() {
		process.Kill()
		<-process.Done()
	}}
	capabilities := lsptest.Object{"textDocument": lsptest.Object{"codeLens": lsptest.Object{}}}
	if s.Editor, err = lsptest.Connect(ctx, rpc.Link(output, input), capabilities); err != nil {
		s.stop()
		return nil, fmt.Errorf("start %v: %w", argv, err)
	}
	return s, nil
}

// times are the samples of one figure.
type times []time.Duration

// sample times count calls, one after another.
func sample(count int, call func(i int) error) (all times, err error) {
	for i := range count {
		began := time.Now()
		if err := call(i); err != nil {
			return nil, err
		}
		all = append(all, time.Since(began))
	}
	return all, nil
}

// at returns a percentile, in milliseconds.
func (t times) at(percent int) float64 {
	return slices.Sorted(slices.Values(t))[min(len(t)*percent/100, len(t)-1)].Seconds() * 1000
}

func (r *run) fileOf(row report.Constant) string { return filepath.Join(r.root, row.Location.File) }

func (r *run) print(figure, format string, args ...any) {
	fmt.Fprintf(r.out, "  %-44s %s\n", figure, fmt.Sprintf(format, args...))
}

func (r *run) printRange(figure string, t times) {
	r.print(figure, "%9.0f ms median, %.0f to %.0f", t.at(50), t.at(0), t.at(100))
}
