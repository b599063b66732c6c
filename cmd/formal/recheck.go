package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"formal/internal/lean/lake"
	"formal/internal/report"
	"formal/internal/report/render"
	"formal/internal/untrusted/export"
	"formal/internal/untrusted/recheck"
	"formal/internal/untrusted/warrant"

	"github.com/spf13/pflag"
)

func recheckCommand() command {
	return command{
		name:    "recheck",
		summary: "Rebuild a commit in a sandbox, and audit it again",
		examples: `formal recheck --warrant warrant.json        # for a release
formal recheck --against report.json         # in CI, after formal check --report report.json
formal recheck --scrub --prebuilt mathlib    # on a laptop
formal recheck --commit pr --inventory ../review/inventory.toml`,
		bind: func(s *session, flags *pflag.FlagSet) action {
			f := bindRecheck(flags)
			return func(ctx context.Context, _ []string) error { return f.run(ctx, s) }
		},
	}
}

type recheckFlags struct {
	recheck.Options
	memoryMB        uint32
	warrant, report *string
	format          *string
}

func bindRecheck(flags *pflag.FlagSet) *recheckFlags {
	f := &recheckFlags{}
	flags.StringVar(&f.Commit, "commit", "HEAD", "rebuild the commit `REV`")
	flags.StringVar(&f.Against, "against", "", "compare with the report in `FILE`, not with an audit of the working tree")
	flags.Func("inventory", "take the inventory, with its lock and records, from `FILE` and not from the commit", func(path string) (err error) {
		f.Inventory, err = filepath.Abs(path)
		return err
	})
	flags.StringSliceVar(&f.Prebuilt, "prebuilt", nil, "trust and reuse the outputs of the git dependency `NAME` (repeatable)")
	flags.BoolVar(&f.Scrub, "scrub", false, "go ahead with credentials present, if the sandbox cannot reach them")
	bindTimeout(flags, &f.Limits.Time, recheck.DefaultTimeout, "give up")
	flags.Uint32Var(&f.memoryMB, "memory", 0, "give up when all processes together hold more than `MB` megabytes (default: 3/4 of the machine's)")
	f.warrant = bindOutput(flags, "warrant", "write the result to `FILE` as an in-toto Statement")
	f.report = bindOutput(flags, "report", "write the JSON report to `FILE`")
	bindReplay(flags, &f.Replay, &f.Kernels, "formal and lean")
	f.format = bindFormat(flags, render.Formats...)
	return f
}

func (f *recheckFlags) run(ctx context.Context, s *session) (err error) {
	if f.Root, err = lake.FindRoot(s.root); err != nil {
		return err
	}
	f.Environ, f.Progress, f.Log, f.Limits.Memory = os.Environ(), s.progress, s.logger(), int64(f.memoryMB)<<20
	result, err := recheck.Run(ctx, f.Options)
	rendering := s.rendering(*f.format, f.Root, lake.RepositoryTop(f.Root))
	if err != nil {
		warrant.Discard(*f.warrant)
		if *f.report != f.Against {
			discardReport(*f.report)
		}
		if exposed, ok := errors.AsType[*recheck.ExposedError](err); ok {
			return verdict(printExposed(s, exposed.Report(), rendering), exposed.Findings())
		}
		return err
	}
	if *f.warrant != "" {
		if err := result.Warrant.Save(*f.warrant); err != nil {
			return fmt.Errorf("write the warrant: %w", err)
		}
	}
	return s.deliverCheck(result.Report, nil, *f.report, rendering)
}

// printExposed leaves out of the text a summary of rows that were never read.
func printExposed(s *session, result *report.Report, rendering render.Options) error {
	if rendering.Format == "text" {
		return render.Findings(s.stdout, result.Findings, rendering)
	}
	return render.Check(s.stdout, result, rendering)
}

func verifyCommand() command {
	return command{
		name:    "verify",
		args:    "FILE",
		summary: "Say whether a warrant is intact and still describes this tree",
		examples: `formal verify warrant.json
formal verify warrant.json --inventory ../review/inventory.toml`,
		bind: func(s *session, flags *pflag.FlagSet) action {
			inventory := flags.String("inventory", "", "also compare the reviewer's inventory `FILE`, and its lock")
			return func(ctx context.Context, args []string) error {
				if len(args) != 1 {
					return errors.New("`formal verify` takes one warrant\n  write one with `formal recheck --warrant FILE`")
				}
				dir, err := filepath.Abs(s.root)
				if err != nil {
					return err
				}
				repo, err := export.Open(lake.RepositoryTop(dir))
				if err != nil {
					return fmt.Errorf("%s is in no git repository\n  run this in a clone of the repository that the warrant describes, or pass --root DIR", dir)
				}
				verdict, err := warrant.Verify(ctx, args[0], repo, *inventory)
				if err != nil {
					return err
				}
				if _, err := fmt.Fprint(s.stdout, verdict); err != nil || verdict.Holds() {
					return err
				}
				return errFindings
			}
		},
	}
}
