package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"formal/internal/lean/lake"
	"formal/internal/live/daemon"
	"formal/internal/live/lsp"
	"formal/internal/live/rpc"
	"formal/internal/report/render"

	"github.com/spf13/pflag"
)

func serveCommand() command {
	return command{
		name:    "serve",
		summary: "Keep the package's results warm, and answer over JSON-RPC",
		examples: `formal serve &          # formal check and formal why now answer from it
formal serve --stdio    # for one program, on standard input and output
formal serve --status
formal serve --stop`,
		bind: func(s *session, flags *pflag.FlagSet) action {
			stdio := flags.Bool("stdio", false, "serve standard input and output in place of the socket")
			status := flags.Bool("status", false, "describe the package's running daemon, as JSON")
			stop := flags.Bool("stop", false, "end the package's running daemon")
			idle := flags.Duration("idle", 30*time.Minute, "exit after this `TIME` with no client; 0 is never")
			engineFlags := bindEngine(flags)
			flags.BoolVar(&engineFlags.options.Locked, "locked", false, "fail a check unless every row is sealed")
			return func(ctx context.Context, _ []string) error {
				root, err := lake.FindRoot(s.root)
				switch {
				case err != nil:
					return err
				case *stdio && (*status || *stop) || *status && *stop:
					return errors.New("give one of --stdio, --status and --stop\n  see `formal serve --help`")
				case *idle < 0:
					return errors.New("--idle is negative\n  give a time such as 10m, or 0 for never")
				case *status:
					return s.printDaemon(ctx, root)
				case *stop:
					return s.stopDaemon(ctx, root)
				case *stdio:
					return s.serveStreams(ctx, engineFlags)
				}
				return s.serveSocket(ctx, engineFlags, root, *idle)
			}
		},
	}
}

func (s *session) serveStreams(ctx context.Context, flags *engineFlags) error {
	d, err := daemon.Start(ctx, flags.optionsFor(s))
	if err == nil {
		defer d.Close()
		d.Serve(rpc.Link(os.Stdin, os.Stdout))
	}
	return err
}

func (s *session) serveSocket(ctx context.Context, flags *engineFlags, root string, idle time.Duration) error {
	socket, err := daemon.Listen(root)
	if err != nil {
		return err
	}
	d, err := daemon.Start(ctx, flags.optionsFor(s))
	if err != nil {
		socket.Close()
		return err
	}
	fmt.Fprintln(s.stdout, socket.Path)
	d.Run(socket, idle)
	return nil
}

func (s *session) printDaemon(ctx context.Context, root string) error {
	client, err := daemon.Dial(ctx, root, daemon.Listeners{})
	if err != nil {
		return err
	}
	defer client.Close()
	status, err := client.Status(ctx)
	if err != nil {
		return err
	}
	return render.WriteJSON(s.stdout, status)
}

func (s *session) stopDaemon(ctx context.Context, root string) error {
	err := daemon.Stop(ctx, root)
	if errors.Is(err, daemon.ErrGone) {
		fmt.Fprintln(s.stdout, "No daemon was running.")
		return nil
	}
	if err == nil {
		fmt.Fprintln(s.stdout, "The daemon has stopped.")
	}
	return err
}

func lspCommand() command {
	return command{
		name:    "lsp",
		summary: "Show each theorem's axioms and verdict in an editor, as a language server",
		examples: `formal lsp                # the editor runs this, beside Lean's own server
formal lsp --show hint    # inlay hints in place of code lenses`,
		bind: func(s *session, flags *pflag.FlagSet) action {
			var options lsp.Options
			flags.StringVar(&options.Show, "show", "", "mark each theorem with a `MARK`: lens or hint (default: a lens, if the editor has them)")
			setChoices(flags, "show", lsp.ShowLens, lsp.ShowHint)
			flags.IntVar(&options.Unsaved, "unsaved", 3, "keep Lean warm for the unsaved text of `N` files; 0 judges saved text alone")
			flags.Bool("stdio", true, "accepted for the editors that pass it; there is no other transport")
			engineFlags := bindEngine(flags)
			return func(ctx context.Context, _ []string) error {
				if options.Show != "" && options.Show != lsp.ShowLens && options.Show != lsp.ShowHint {
					return fmt.Errorf("no mark is called %q\n  use lens or hint", options.Show)
				}
				options.Engine = engineFlags.optionsFor(s)
				return lsp.Serve(ctx, rpc.Link(os.Stdin, os.Stdout), options)
			}
		},
	}
}
