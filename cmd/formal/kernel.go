package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"formal/internal/lean/kernel"
	"formal/internal/lean/ndjson"
	"formal/internal/report/render"

	"github.com/spf13/pflag"
)

func kernelCommand() command {
	return command{
		name:    "kernel",
		args:    "FILE",
		summary: "Check a lean4export file with the built-in kernel, with no Lean installed",
		examples: `
formal kernel proofs.ndjson
lake env lean4export Policy | formal kernel -`,
		bind: func(s *session, flags *pflag.FlagSet) action {
			jobs := flags.Uint16P("jobs", "j", 0, "check `N` declarations at once (default: one for each core)")
			memoryMB := flags.Uint32("memory", kernel.DefaultMemory>>20, "leave a declaration undecided if its check needs more than `MB` megabytes")
			return func(ctx context.Context, args []string) error {
				if len(args) != 1 {
					return errors.New("`formal kernel` takes one file, or - for standard input\n  for example: formal kernel proofs.ndjson")
				}
				file, err := readExport(ctx, args[0])
				if err == nil {
					err = file.Check(ctx, int(*jobs), kernel.Limits{Memory: int64(*memoryMB) << 20})
				}
				var rejection *kernel.Rejection
				if errors.As(err, &rejection) {
					fmt.Fprintln(s.stdout, render.Plain(rejection.Error()))
					return errFindings
				} else if err != nil {
					return err
				}
				_, err = fmt.Fprint(s.stdout, render.Plain(describeAccepted(file.Summary())))
				return err
			}
		},
	}
}

func readExport(ctx context.Context, path string) (*ndjson.File, error) {
	in := os.Stdin
	if path != "-" {
		var err error
		if in, err = os.Open(path); err != nil {
			return nil, err
		}
		defer in.Close()
	}
	// A read from a pipe or a terminal cannot be interrupted, so it is left behind.
	var file *ndjson.File
	done := make(chan error, 1)
	go func() {
		var err error
		file, err = ndjson.Read(in)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		if syntax := new(ndjson.SyntaxError); errors.As(err, &syntax) {
			err = fmt.Errorf("read %s: %w", in.Name(), err)
		}
		return file, err
	}
}

func describeAccepted(summary ndjson.Summary) string {
	text := fmt.Sprintf("declarations accepted: %d\n", summary.Safe)
	if summary.Skipped > 0 {
		text += fmt.Sprintf("unsafe or partial, so unchecked and unused: %d\n", summary.Skipped)
	}
	for _, axiom := range summary.Axioms {
		text += fmt.Sprintf("axiom %s\n", axiom)
	}
	return text
}
