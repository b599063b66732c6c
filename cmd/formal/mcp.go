package main

import (
	"context"

	"formal/internal/engine"
	"formal/internal/live/mcp"
	"formal/internal/untrusted/judge"

	"github.com/spf13/pflag"
)

func mcpCommand() command {
	return command{
		name:    "mcp",
		summary: "Serve an agent over the Model Context Protocol, on standard input and output",
		examples: `formal mcp
formal mcp --config problems/one.json --timeout 60`,
		bind: func(s *session, flags *pflag.FlagSet) action {
			f := bindJudge(flags)
			return func(ctx context.Context, _ []string) error {
				s.quiet = true
				options := f.Engine
				options.Root, options.Log, options.LongLived = s.root, s.logger(), true
				e, err := engine.Open(options)
				if err != nil {
					return err
				}
				defer e.Close()
				return mcp.Serve(ctx, mcp.Stdio(), e, func(ctx context.Context) (*judge.Judge, error) { return f.open(ctx, s) })
			}
		},
	}
}
