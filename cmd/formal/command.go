package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"formal/internal/sys/lists"
	"formal/internal/text/suggest"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A command is one verb of the command line.
type command struct {
	name    string
	args    string   // as in the usage line; empty if it takes none
	choices []string // the values of its argument, if they are fixed
	// hiddenArgs says that it takes arguments which the usage line does not show.
	hiddenArgs bool
	summary    string
	examples   string
	// bind declares the command's flags and returns what to do once they are parsed.
	bind func(s *session, flags *pflag.FlagSet) action
}

type action func(ctx context.Context, args []string) error

func init() { cobra.EnableCommandSorting = false }

func rootCommand(s *session) *cobra.Command {
	root := &cobra.Command{
		Use: "formal",
		Long: `formal audits a Lean 4 package: are the promised theorems still there, and what do they rest on?
A promise is a row of inventory.toml. Sealing it records its meaning in inventory.lock.
Exit status: 0 clean, 1 findings, 2 could not audit.`,
		Example: `  formal scan                                        find every sorry and stray axiom
  formal add Policy.sound --negative "one row only"  promise a theorem
  formal check                                       hold the package to its promises`,
		SilenceErrors: true, SilenceUsage: true,
		// A mistyped command is the error to report, and not its flags.
		Args: knownCommand, FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
	}
	s.bind(root.PersistentFlags())
	version := root.Flags().Bool("version", false, "print the version")
	root.RunE = func(*cobra.Command, []string) error {
		if *version {
			return s.printVersion()
		}
		fmt.Fprint(s.stderr, root.UsageString())
		return errors.New("no command given")
	}
	group := func(title string, commands ...command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, c := range commands {
			root.AddCommand(c.build(s, title))
		}
	}
	group("Audit a package:", scanCommand(), initCommand(), addCommand(), checkCommand(), sealCommand(), renameCommand(), removeCommand(), whyCommand(), blueprintCommand())
	group("Judge solutions:", judgeCommand())
	group("Review and release:", diffCommand(), resolveCommand(), mergeCommand(), recheckCommand(), verifyCommand())
	group("Test a model and its code:", exploreCommand(), differentialCommand(), gateCommand())
	group("Work with other kernels:", exportCommand(), kernelCommand())
	group("Serve editors, scripts and agents:", serveCommand(), lspCommand(), mcpCommand())
	group("Other:", cacheCommand(), completionCommand(root), versionCommand())
	root.SetHelpCommandGroupID("Other:")
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Args = knownCommand
	}
	root.SetOut(s.stdout)
	root.SetErr(s.stderr)
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages", ".FlagUsagesWrapped 100"))
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\n  see `%s --help`", err, cmd.CommandPath())
	})
	return root
}

// knownCommand refuses a first argument that names no command.
func knownCommand(cmd *cobra.Command, args []string) error {
	names := lists.Map(cmd.Root().Commands(), (*cobra.Command).Name)
	if len(args) == 0 || slices.Contains(names, args[0]) && cmd.HasParent() {
		return nil
	}
	if near := suggest.Near(args[0], names); len(near) > 0 {
		return fmt.Errorf("no command %q\n  did you mean `formal %s`?", args[0], near[0])
	}
	return fmt.Errorf("no command %q\n  see `formal --help`", args[0])
}

func (c command) build(s *session, group string) *cobra.Command {
	cmd := &cobra.Command{
		Use: strings.TrimSpace(c.name + " [flags] " + c.args), Short: c.summary, GroupID: group, ValidArgs: c.choices,
		Example: "  " + strings.ReplaceAll(strings.TrimSpace(c.examples), "\n", "\n  "),
	}
	cmd.Flags().SortFlags = false
	action := c.bind(s, cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if c.args == "" && !c.hiddenArgs && len(args) > 0 {
			return fmt.Errorf("`formal %s` takes no argument, but got %q\n  see `formal %[1]s --help`", c.name, args[0])
		}
		return action(cmd.Context(), args)
	}
	completeChoices(cmd)
	return cmd
}
