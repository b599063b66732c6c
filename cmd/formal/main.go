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
	"runtime/debug"
	"syscall"

	"formal/internal/report/render"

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
	// The helpers hold nearly all of the memory, so collecting less often costs little.
	debug.SetGCPercent(300)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	s := &session{stdout: stdout, stderr: stderr}
	err := dispatch(ctx, s, args)
	s.endProgress()
	switch {
	case err == nil:
		return exitClean
	case errors.Is(err, errFindings):
		return exitFindings
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "formal: interrupted")
	default:
		fmt.Fprintln(stderr, "formal:", render.Plain(err.Error()))
	}
	return exitCouldNotAudit
}

func dispatch(ctx context.Context, s *session, args []string) error {
	name, args := splitCommand(args)
	if name == "help" && len(args) > 0 {
		name, args = args[0], []string{"--help"}
	}
	switch name {
	case "help":
		printOverview(s.stdout)
		return nil
	case "":
		printOverview(s.stderr)
		return errors.New("no command given")
	}
	cmd, err := findCommand(name)
	if err != nil {
		return err
	}
	flags, action := cmd.prepare(s)
	switch err := flags.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		cmd.printHelp(s.stdout, flags)
		return nil
	case err != nil:
		return fmt.Errorf("%w\n  see `formal %s --help`", err, cmd.name)
	case cmd.args == "" && flags.NArg() > 0:
		return fmt.Errorf("`formal %s` takes no argument, but got %q\n  see `formal %s --help`", cmd.name, flags.Arg(0), cmd.name)
	}
	return action(ctx, flags.Args())
}

// splitCommand finds the command's name, which may follow the flags that every command takes.
func splitCommand(args []string) (name string, rest []string) {
	flags := pflag.NewFlagSet("formal", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SetInterspersed(false)
	new(session).bind(flags)
	version := flags.Bool("version", false, "")
	switch err := flags.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		return "help", nil
	case *version:
		return "version", nil
	case err != nil || flags.NArg() == 0:
		return "", nil
	}
	at := len(args) - flags.NArg()
	return args[at], append(args[:at:at], args[at+1:]...)
}
