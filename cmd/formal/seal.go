package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"formal/internal/engine/edit"
	"formal/internal/report"
	"formal/internal/report/render"
	"formal/inventory"

	"github.com/spf13/pflag"
)

func sealCommand() command {
	return command{
		name:    "seal",
		args:    "[NAME…]",
		summary: "Pass a check, then record what each promise means in inventory.lock",
		examples: `formal seal                          # the first seal, or show what changed
formal seal --accept Policy.sound    # accept the changes of one row
formal seal --accept Policy.Safe     # or those of one definition, for every row
formal seal --accept --unedited      # after an upgrade of Lean or of a dependency
formal seal --accept                 # accept every change`,
		bind: func(s *session, flags *pflag.FlagSet) action {
			var options edit.SealOptions
			flags.BoolVar(&options.Accept, "accept", false, "accept the changes of the rows, definitions, tables or citations named, or of all")
			flags.BoolVar(&options.Unedited, "unedited", false, "with --accept, accept the drift that only Lean's encoding or an import caused")
			engineFlags := bindEngine(flags)
			return func(ctx context.Context, names []string) error {
				if options.Names = names; (len(names) > 0 || options.Unedited) && !options.Accept {
					return errors.New("names and --unedited go with --accept\n  see `formal seal --help`")
				}
				return s.sealAll(ctx, engineFlags, options)
			}
		},
	}
}

// sealAll seals each package, whatever becomes of the others. A package that lacks one of the names is left alone.
func (s *session) sealAll(ctx context.Context, flags *engineFlags, options edit.SealOptions) error {
	top, roots, err := s.promisingPackages()
	if err != nil {
		return err
	}
	if len(roots) < 2 {
		return s.seal(ctx, flags, append(roots, s.root)[0], options)
	}
	var failures, unknown []error
	hasFindings := false
	for _, root := range roots {
		name, _ := filepath.Rel(top, root)
		fmt.Fprintf(s.stdout, "In %s:\n", render.Plain(name))
		err := s.seal(ctx, flags, root, options)
		if _, lacks := errors.AsType[*report.UnknownName](err); lacks {
			fmt.Fprintln(s.stdout, "Left alone, since it lacks a name that was given.")
			unknown = append(unknown, fmt.Errorf("in %s: %w", name, err))
		} else if errors.Is(err, errFindings) {
			hasFindings = true
		} else if err != nil {
			failures = append(failures, fmt.Errorf("in %s: %w", name, err))
		}
	}
	if len(unknown) == len(roots) {
		failures = unknown
	}
	if len(failures) == 0 && hasFindings {
		return errFindings
	}
	return errors.Join(failures...)
}

func (s *session) seal(ctx context.Context, flags *engineFlags, root string, options edit.SealOptions) error {
	e, err := flags.open(s, root)
	if err != nil {
		return err
	}
	defer e.Close()
	result, err := edit.Seal(ctx, e, options)
	if err != nil {
		return withPasteableHints(err, e.Root())
	}
	return s.printSeal(result, options.Accept, s.rendering("text", e.Root(), e.Top()))
}

func (s *session) printSeal(result *edit.SealResult, accept bool, rendering render.Options) error {
	if failures := result.Report.AllFindings(); len(failures) > 0 {
		err := render.Findings(s.stdout, failures, rendering)
		fmt.Fprintln(s.stdout, "Nothing was sealed: the check must pass first.")
		return verdict(err, failures)
	}
	if err := render.Findings(s.stdout, slices.Concat(asAccepted(result.Accepted), result.Pending), rendering); err != nil {
		return err
	}
	if len(result.Promoted) > 0 {
		fmt.Fprintf(s.stdout, "Rows promoted in %s, since they are proved: %d.\n", inventory.FileName, len(result.Promoted))
	}
	switch {
	case len(result.Pending) > 0 && !accept:
		fmt.Fprintf(s.stdout, "%s was not changed. %s\n", inventory.LockFileName, render.Plain(rendering.Hint("To accept all the changes above, run `formal seal --accept`.")))
		return errFindings
	case len(result.Pending) > 0:
		fmt.Fprintf(s.stdout, "Changes accepted: %d. Not accepted, so `formal check` still fails: %d.\n", len(result.Accepted), len(result.Pending))
	case result.Written:
		fmt.Fprintf(s.stdout, "Wrote %s. Rows sealed: %d. Commit it.\n", inventory.LockFileName, len(result.Report.Constants))
	default:
		fmt.Fprintf(s.stdout, "%s is up to date.\n", inventory.LockFileName)
	}
	return nil
}

// asAccepted drops from changes the advice to accept them.
func asAccepted(changes []report.Finding) []report.Finding {
	changes = slices.Clone(changes)
	for i := range changes {
		changes[i].Hint, changes[i].Offer = "accepted", ""
	}
	return changes
}
