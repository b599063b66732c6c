package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"formal/internal/engine/resolve"
	"formal/internal/lean/lake"
	"formal/internal/report"
	"formal/internal/report/render"
	"formal/inventory"

	"github.com/spf13/pflag"
)

const installedNote = "In this clone, git now merges inventories and locks row by row."

func resolveCommand() command {
	return command{
		name:       "resolve",
		hiddenArgs: true,
		summary:    "Resolve git's merge conflicts in inventories and locks, with no build",
		examples: `formal resolve              # after a merge or a rebase has stopped
formal resolve --install    # once in each clone: let git do this by itself`,
		bind: func(s *session, flags *pflag.FlagSet) action {
			install := flags.Bool("install", false, "make formal this clone's merge driver for inventories and locks")
			isDriver := flags.Bool("driver", false, "")
			_ = flags.MarkHidden("driver")
			return func(ctx context.Context, args []string) error {
				switch {
				case *isDriver && len(args) == 4:
					return resolve.Drive(ctx, args[0], inventory.Sides[string]{Base: args[1], Ours: args[2], Theirs: args[3]})
				case *isDriver || len(args) > 0:
					return errors.New("`formal resolve` takes no argument\n  see `formal resolve --help`")
				case !*install:
					return s.resolve(ctx)
				}
				if err := resolve.Install(ctx, cmp.Or(s.root, ".")); err != nil {
					return err
				}
				return s.say(installedNote)
			}
		},
	}
}

func (s *session) resolve(ctx context.Context) error {
	here, err := realPath(cmp.Or(s.root, "."))
	if err != nil {
		return err
	}
	top := lake.RepositoryTop(here)
	files, err := resolve.Conflicts(ctx, top)
	if err != nil {
		return err
	} else if len(files) == 0 {
		return s.say("No inventory or lock has a conflict.")
	}
	for _, f := range files {
		place := fromHere(filepath.Join(top, f.Path))
		line := fmt.Sprintf("Merged and staged %s.", place)
		stage := fmt.Sprintf("`git add %s`", report.ShellWord(place))
		switch {
		case f.Err != nil:
			line, err = fmt.Sprintf("Left %s alone: %v\n  settle it by hand, then run %s", place, f.Err, stage), errFindings
		case len(f.Contested) > 0:
			hint := pasteable(filepath.Dir(filepath.Join(top, f.Path)))("review what `formal seal` shows, then run `formal seal --accept` and " + stage)
			line, err = fmt.Sprintf("Merged %s, but both branches changed its %s.\n  %s", place, "entry for `"+strings.Join(f.Contested, "`, `")+"`", hint), errFindings
		}
		fmt.Fprintln(s.stdout, render.Plain(line))
	}
	return err
}
