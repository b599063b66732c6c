package main

import (
	"context"
	"errors"

	"formal/internal/engine"
	"formal/internal/lean/leanname"

	"github.com/spf13/pflag"
)

func exportCommand() command {
	return command{
		name:    "export",
		args:    "[NAME...]",
		summary: "Write declarations in lean4export's format, for other kernels",
		examples: `formal export Policy.sound > sound.ndjson    # with all that it needs
formal export --module Init > init.ndjson    # a module and its imports`,
		bind: func(s *session, flags *pflag.FlagSet) action {
			moduleTexts := flags.StringArray("module", nil, "export `MODULE` and its imports, or look there for each NAME; repeatable")
			return new(engineFlags).withEngine(s, func(ctx context.Context, e *engine.Engine, args []string) error {
				if len(args) == 0 && len(*moduleTexts) == 0 {
					return errors.New("`formal export` takes constants, or --module\n  see `formal export --help`")
				}
				var names []leanname.Name
				for _, text := range append(args, *moduleTexts...) {
					name, err := leanname.Parse(text)
					if err != nil {
						return err
					}
					names = append(names, name)
				}
				return e.Export(ctx, s.stdout, names[:len(args)], names[len(args):])
			})
		},
	}
}
