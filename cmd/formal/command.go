package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"formal/internal/text/suggest"

	"github.com/spf13/pflag"
)

// A command is one verb of the command line.
type command struct {
	name     string
	args     string // as in the usage line; empty if it takes none
	summary  string
	examples string
	// bind declares the command's flags and returns what to do once they are parsed.
	bind func(s *session, flags *pflag.FlagSet) action
}

type action func(ctx context.Context, args []string) error

// commands lists the verbs in the order of the overview.
func commands() []command {
	return []command{
		scanCommand(),
		addCommand(),
		checkCommand(),
		sealCommand(),
		whyCommand(),
		serveCommand(),
		lspCommand(),
		mergeCommand(),
		cacheCommand(),
		diffCommand(),
		recheckCommand(),
		verifyCommand(),
		completionCommand(),
		exploreCommand(),
		differentialCommand(),
		gateCommand(),
		versionCommand(),
	}
}

func findCommand(name string) (command, error) {
	all := commands()
	if i := slices.IndexFunc(all, func(c command) bool { return c.name == name }); i >= 0 {
		return all[i], nil
	}
	var names []string
	for _, c := range all {
		names = append(names, c.name)
	}
	if near := suggest.Near(name, names); len(near) > 0 {
		return command{}, fmt.Errorf("no command %q\n  did you mean `formal %s`?", name, near[0])
	}
	return command{}, fmt.Errorf("no command %q\n  see `formal --help`", name)
}

func (c command) prepare(s *session) (*pflag.FlagSet, action) {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	action := c.bind(s, flags)
	s.bind(flags)
	return flags, action
}

func (c command) printHelp(w io.Writer, flags *pflag.FlagSet) {
	usage := strings.TrimSpace("formal " + c.name + " [flags] " + c.args)
	examples := "  " + strings.ReplaceAll(strings.TrimSpace(c.examples), "\n", "\n  ")
	fmt.Fprintf(w, "%s.\n\nUsage:\n  %s\n\nExamples:\n%s\n\nFlags:\n%s", c.summary, usage, examples, flags.FlagUsagesWrapped(100))
}

func printOverview(w io.Writer) {
	fmt.Fprint(w, "formal audits a Lean 4 package: are the promised theorems still there, and what do they rest on?\n\nCommands:\n")
	for _, c := range commands() {
		fmt.Fprintf(w, "  %-13s %s\n", c.name, c.summary)
	}
	fmt.Fprint(w, `
Examples:
  formal scan                                        find every sorry and stray axiom
  formal add Policy.sound --negative "one row only"  promise a theorem
  formal check                                       hold the package to its promises

Exit status: 0 clean, 1 findings, 2 could not audit. More: formal COMMAND --help
`)
}
