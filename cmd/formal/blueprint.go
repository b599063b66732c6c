package main

import (
	"cmp"
	"context"
	"errors"

	"formal/internal/engine"
	"formal/internal/engine/edit"
	"formal/internal/report/render"

	"github.com/spf13/pflag"
)

func blueprintCommand() command {
	return command{
		name:    "blueprint",
		args:    "[FILE]",
		summary: "Hold a blueprint's names, marks and edges to the real proofs",
		examples: `formal blueprint                          # starts at blueprint/src/web.tex
formal blueprint blueprint/lean_decls     # a list of names
formal blueprint --format html > graph.html`,
		bind: func(s *session, flags *pflag.FlagSet) action {
			listNodes := flags.Bool("list", false, "list every node with its state")
			format := bindFormat(flags, render.Formats...)
			return bindEngine(flags).withEngine(s, func(ctx context.Context, e *engine.Engine, args []string) error {
				if len(args) > 1 {
					return errors.New("`formal blueprint` takes one file, which includes the others\n  see `formal blueprint --help`")
				}
				result, err := e.Blueprint(ctx, cmp.Or(args...))
				if err != nil {
					return err
				}
				return verdict(render.Blueprint(s.stdout, result, *listNodes, s.rendering(*format, e.Root(), e.Top())), result.Findings)
			})
		},
	}
}

// bindBlueprint declares add's --blueprint, whose value may be left out.
func bindBlueprint(flags *pflag.FlagSet, options *edit.AddOptions) {
	const usualPlace = "blueprint/src/web.tex"
	// The empty quotes keep the help from showing a value that follows a space.
	flags.Func("blueprint", "``add all that the blueprint names, as pending where unproved", func(file string) error {
		if options.Blueprint = true; file != usualPlace {
			options.BlueprintFile = file
		}
		return nil
	})
	flags.Lookup("blueprint").NoOptDefVal = usualPlace
}
