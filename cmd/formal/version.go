package main

import (
	"context"
	"fmt"
	"runtime"

	"formal/internal/sys/version"

	"github.com/spf13/pflag"
)

func versionCommand() command {
	return command{
		name:     "version",
		summary:  "Print the version",
		examples: "formal version",
		bind: func(s *session, _ *pflag.FlagSet) action {
			return func(context.Context, []string) error { return s.printVersion() }
		},
	}
}

func (s *session) printVersion() error {
	_, err := fmt.Fprintf(s.stdout, "formal %s (%s, %s/%s)\n", version.Release, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
