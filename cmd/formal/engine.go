package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"formal/internal/engine"
	"formal/internal/report"
	"formal/internal/report/render"

	"github.com/spf13/pflag"
)

// engineFlags are those of every command that audits.
type engineFlags struct {
	options  engine.Options
	memoryMB int64
}

func bindEngine(flags *pflag.FlagSet) *engineFlags {
	f := &engineFlags{}
	bindReplay(flags, &f.options.Replay, &f.options.Kernels, "formal")
	flags.IntVarP(&f.options.Jobs, "jobs", "j", 0, "use `N` threads (default: every core that memory allows)")
	flags.Int64Var(&f.memoryMB, "memory", 0, "give up on a helper, or on the kernel's threads together, past `MB` megabytes (default: 3/4 of the machine's)")
	flags.BoolVar(&f.options.NoCache, "no-cache", false, "neither read nor write cached results")
	return f
}

func bindReplay(flags *pflag.FlagSet, replay *report.Replay, kernels *[]string, defaultKernels string) {
	flags.StringVar((*string)(replay), "replay", string(report.ReplayDependencies), "the `EXTENT` to which proofs are checked again: package, dependencies or all")
	setChoices(flags, "replay", "package", "dependencies", "all")
	flags.StringArrayVar(kernels, "kernel", nil, "check proofs with `KERNEL`: formal, lean, or a command that takes a lean4export file; repeatable, and all must accept (default: "+defaultKernels+")")
	setChoices(flags, "kernel", report.BuiltInKernel, report.LeanKernel)
}

func (f *engineFlags) bindShard(flags *pflag.FlagSet) {
	flags.Func("shard", "do only part `I/N` of the work; join the reports with formal merge", func(text string) error {
		shard := &report.Shard{}
		if _, err := fmt.Sscanf(text+"\n", "%d/%d\n", &shard.Index, &shard.Count); err != nil {
			return fmt.Errorf("write it as I/N, such as 2/4: %w", err)
		}
		f.options.Shard = shard
		return nil
	})
}

// withEngine returns an action that opens the package first.
func (f *engineFlags) withEngine(s *session, run func(context.Context, *engine.Engine, []string) error) action {
	return func(ctx context.Context, args []string) error {
		e, err := engine.Open(f.optionsFor(s))
		if err != nil {
			return err
		}
		defer e.Close()
		return withPasteableHints(run(ctx, e, args), e.Root())
	}
}

func (f *engineFlags) open(s *session, root string) (*engine.Engine, error) {
	options := f.optionsFor(s)
	options.Root = root
	return engine.Open(options)
}

func (f *engineFlags) optionsFor(s *session) engine.Options {
	options := f.options
	options.Root, options.Progress, options.Log, options.Memory = s.root, s.progress, s.logger(), f.memoryMB<<20
	return options
}

// bindFormat declares --format, which takes one of choices and defaults to the first.
func bindFormat(flags *pflag.FlagSet, choices ...string) *string {
	format := choices[0]
	flags.Func("format", "print as `FORMAT`: "+strings.Join(choices, ", "), func(text string) error {
		if format = text; !slices.Contains(choices, text) {
			return fmt.Errorf("use one of %s", strings.Join(choices, ", "))
		}
		return nil
	})
	setChoices(flags, "format", choices...)
	return &format
}

// rendering ends the progress display, and says how to print results about the package at root.
func (s *session) rendering(format, root, top string) render.Options {
	s.endProgress()
	return render.Options{Format: format, Color: s.color(), Root: root, Top: top, StepSummary: os.Getenv("GITHUB_STEP_SUMMARY"), Hint: pasteable(root)}
}

// verdict is a command's error once it has printed its results.
func verdict(printErr error, findings []report.Finding) error {
	if printErr == nil && len(findings) > 0 {
		return errFindings
	}
	return printErr
}

func bindTimeout(flags *pflag.FlagSet, limit *time.Duration, standard time.Duration, action string) {
	*limit = standard
	flags.Func("timeout", fmt.Sprintf("%s after `TIME`: seconds, or a duration such as 2h (default %g)", action, standard.Seconds()), func(text string) (err error) {
		if *limit, err = time.ParseDuration(text); err != nil {
			*limit, err = time.ParseDuration(text + "s")
		}
		if err != nil || *limit <= 0 {
			return errors.New("give a positive number of seconds, or a duration such as 2h")
		}
		return nil
	})
}
