package main

import (
	"context"
	"fmt"
	"os"

	"formal/internal/live/lsp"
	"formal/internal/live/rpc"

	"github.com/spf13/pflag"
)

func lspCommand() command {
	return command{
		name:    "lsp",
		summary: "Show footprints and verdicts in an editor, as a language server",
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
