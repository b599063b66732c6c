package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"formal/internal/lean/lake"
	"formal/internal/untrusted/export"
	"formal/internal/untrusted/warrant"

	"github.com/spf13/pflag"
)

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
