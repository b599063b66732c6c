package main

import (
	"context"
	"errors"
	"io"
	"strings"

	"formal/internal/completion"

	"github.com/spf13/pflag"
)

func completionCommand() command {
	return command{
		name:    "completion",
		args:    strings.Join(completion.Shells, "|"),
		summary: "Print a shell's completion script",
		examples: `
eval "$(formal completion bash)"      # in ~/.bashrc
eval "$(formal completion zsh)"       # in ~/.zshrc, after compinit
formal completion fish > ~/.config/fish/completions/formal.fish`,
		bind: func(s *session, _ *pflag.FlagSet) action {
			return func(_ context.Context, args []string) error {
				if len(args) != 1 {
					return errors.New("`formal completion` takes one shell\n  use one of: " + strings.Join(completion.Shells, ", "))
				}
				var verbs []completion.Command
				for _, c := range commands() {
					flags, _ := c.prepare(new(session))
					verbs = append(verbs, completion.Command{Name: c.name, Args: c.args, Summary: c.summary, Flags: flags})
				}
				script, err := completion.Script(args[0], verbs)
				if err == nil {
					_, err = io.WriteString(s.stdout, script)
				}
				return err
			}
		},
	}
}
