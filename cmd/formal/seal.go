package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"formal/internal/engine"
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
formal seal --accept                 # accept every change`,
		bind: func(s *session, flags *pflag.FlagSet) action {
			accept := flags.Bool("accept", false, "accept the changes of the rows, tables or citations named, or of all")
			engineFlags := bindEngine(flags)
			return engineFlags.withEngine(s, func(ctx context.Context, e *engine.Engine, names []string) error {
				if len(names) > 0 && !*accept {
					return errors.New("names go with --accept\n  see `formal seal --help`")
				}
				result, err := edit.Seal(ctx, e, edit.SealOptions{Accept: *accept, Names: names})
				if err != nil {
					return err
				}
				return s.printSeal(result, *accept, s.rendering("text", e.Root(), e.Top()))
			})
		},
	}
}

func (s *session) printSeal(result *edit.SealResult, accept bool, rendering render.Options) error {
	if failures := result.Report.AllFindings(); len(failures) > 0 {
		err := render.Check(s.stdout, result.Report, rendering)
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
		fmt.Fprintf(s.stdout, "%s was not changed. Accept the changes above with `formal seal --accept [NAME…]`.\n", inventory.LockFileName)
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
