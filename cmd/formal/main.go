// Command formal audits a Lean 4 package: are the theorems that it promised
// still the theorems that it has, and what do they rest on?
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"formal/internal/engine/snapshot"
	"formal/internal/report/render"
	"formal/internal/sys/version"

	"github.com/spf13/pflag"
)

// Exit statuses, the same in every output format.
const (
	exitClean         = 0
	exitFindings      = 1
	exitCouldNotAudit = 2
)

// errFindings is returned by a command that has printed findings.
var errFindings = errors.New("findings")

func main() {
	// Memory that is never touched costs nothing, and spares a short run the collections of a small heap.
	ballast := make([]byte, 32<<20)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	runtime.KeepAlive(ballast)
	os.Exit(status)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	s := &session{stdout: stdout, stderr: stderr}
	root := rootCommand(s)
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	err := root.ExecuteContext(ctx)
	s.endProgress()
	switch {
	case err == nil:
		return exitClean
	case errors.Is(err, errFindings):
		return exitFindings
	case ctx.Err() != nil && !errors.Is(err, snapshot.ErrReplaced):
		fmt.Fprintln(stderr, "formal: interrupted")
	default:
		fmt.Fprintln(stderr, "formal:", render.Plain(err.Error()))
	}
	return exitCouldNotAudit
}

func versionCommand() command {
	return command{
		name:     "version",
		summary:  "Print the version",
		examples: "formal version",
		bind: func(s *session, _ *pflag.FlagSet) action {
			return func(context.Context, []string) error { return s.printVersion() }
		},
	}
}

func (s *session) printVersion() error {
	_, err := fmt.Fprintf(s.stdout, "formal %s (%s, %s/%s)\n", version.Release, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
