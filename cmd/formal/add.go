package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"formal/internal/engine"
	"formal/internal/engine/edit"
	"formal/internal/report"
	"formal/internal/report/render"

	"github.com/spf13/pflag"
)

func addCommand() command {
	return command{
		name:    "add",
		args:    "[NAME…]",
		summary: "Promise theorems: write their rows and seal them",
		examples: `formal add Policy.sound --negative "Leaves open: which layers the list holds."
formal add --module Policy              # every theorem, each with its docstring's "Leaves open:"
formal add --pending Policy.complete    # hold the statement while its proof is open
formal add --update Policy.sound        # accept a changed statement
formal add --update                     # follow theorems that moved to another module
formal add --admit Classical.choice --reason "Case splits on undecidable propositions."`,
		bind: func(s *session, flags *pflag.FlagSet) action {
			var options edit.AddOptions
			flags.StringArrayVar(&options.Modules, "module", nil, "add every theorem written in `MODULE` and under it, or look for NAME there; repeatable")
			bindBlueprint(flags, &options)
			flags.StringVar(&options.Negative, "negative", "", "the `TEXT` that says what the theorem leaves open (default: its docstring's \"Leaves open:\" paragraph)")
			flags.BoolVar(&options.Update, "update", false, "accept the drift of the rows named; with none, follow theorems that moved to another module")
			flags.BoolVar(&options.Pending, "pending", false, "promise theorems whose proofs still have a sorry, as pending rows")
			flags.BoolVar(&options.SkipFailing, "skip-failing", false, "leave out theorems that would fail the check, and add the rest")
			flags.StringSliceVar(&options.Admit, "admit", nil, "admit `AXIOM` for the whole package, in a decision record; repeatable")
			flags.StringVar(&options.Reason, "reason", "", "the `TEXT` of that record")
			engineFlags := bindEngine(flags)
			return engineFlags.withEngine(s, func(ctx context.Context, e *engine.Engine, names []string) error {
				if options.Names = names; options.Update && len(names)+len(options.Modules)+len(options.Admit) == 0 {
					return s.follow(ctx, e)
				}
				result, err := edit.Add(ctx, e, options)
				if err != nil {
					return err
				}
				return s.printAdd(result, s.rendering("text", e.Root(), e.Top()))
			})
		},
	}
}

func (s *session) printAdd(result *edit.AddResult, rendering render.Options) error {
	if err := render.Findings(s.stdout, slices.Concat(result.Findings, result.Skipped, asAccepted(result.Accepted)), rendering); err != nil {
		return err
	}
	if len(result.Findings) > 0 {
		fmt.Fprintln(s.stdout, "Nothing was added. Fix the findings, or leave those theorems out with --skip-failing.")
		return errFindings
	}
	if err := render.Notes(s.stdout, result.Notes, rendering); err != nil {
		return err
	}
	if result.Record != "" {
		fmt.Fprintf(s.stdout, "Recorded the admission in %s.\n", result.Record)
	}
	// A theorem may have many findings; namesakes and broken modules have one each.
	skipped := map[string]bool{}
	for _, f := range result.Skipped {
		if f.Code == report.CodeTheoremConstantMissing || f.Constant == "" {
			f.Constant += "\n" + f.Message
		}
		skipped[f.Constant] = true
	}
	var parts []string
	count := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, what))
		}
	}
	count(len(result.Added), fmt.Sprintf("added and sealed (%d read back)", result.ReadBack))
	count(result.Pending, "of them pending")
	count(len(result.Updated), "updated and sealed")
	count(len(result.Unchanged), "unchanged")
	count(len(skipped), "left out")
	if len(parts) > 0 {
		fmt.Fprintf(s.stdout, "Rows: %s.\n", strings.Join(parts, ", "))
	}
	if result.NarrowedScan {
		fmt.Fprintln(s.stdout, narrowedScanNote+render.Plain(rendering.Hint(admitChoiceHint)))
	}
	return nil
}
