package main

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// plainBash replaces the one function of cobra's script that needs the bash-completion package.
const plainBash = `__formal_init_completion() { words=("${COMP_WORDS[@]}") cword=$COMP_CWORD cur=${COMP_WORDS[COMP_CWORD]}; }` + "\n"

func completionCommand(root *cobra.Command) command {
	return command{
		name:    "completion",
		args:    "bash|zsh|fish",
		choices: []string{"bash", "zsh", "fish"},
		summary: "Print a shell's completion script",
		examples: `
eval "$(formal completion bash)"      # in ~/.bashrc
eval "$(formal completion zsh)"       # in ~/.zshrc, after compinit
formal completion fish > ~/.config/fish/completions/formal.fish`,
		bind: func(s *session, _ *pflag.FlagSet) action {
			return func(_ context.Context, args []string) error {
				switch strings.Join(args, " ") {
				case "bash":
					err := root.GenBashCompletionV2(s.stdout, true)
					if err == nil {
						_, err = io.WriteString(s.stdout, plainBash)
					}
					return err
				case "zsh":
					return root.GenZshCompletion(s.stdout)
				case "fish":
					return root.GenFishCompletion(s.stdout, true)
				}
				return errors.New("`formal completion` takes one shell\n  use one of: bash, zsh, fish")
			}
		},
	}
}

const choicesKey = "choices"

// setChoices lists the values with which a shell completes a flag.
func setChoices(flags *pflag.FlagSet, name string, choices ...string) {
	cobra.CheckErr(flags.SetAnnotation(name, choicesKey, choices))
}

func completeChoices(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if choices := f.Annotations[choicesKey]; choices != nil {
			cobra.CheckErr(cmd.RegisterFlagCompletionFunc(f.Name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
		}
	})
}
