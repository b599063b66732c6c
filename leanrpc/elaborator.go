package leanrpc

import (
	"context"
	"fmt"
	"math"
	"os"
)

// An Elaborator is the helper that follows the unsaved text of one file. It runs that text's code.
type Elaborator struct{ *helper }

// Elaborator starts one for a file of the package at root. variables are those that Lake gives Lean there.
func (s *Supervisor) Elaborator(ctx context.Context, root, file string, variables map[string]string) (*Elaborator, error) {
	exe, err := unsavedProgram.install(ctx, s.Toolchain, false, func() {})
	if err != nil {
		return nil, fmt.Errorf("unsaved text is not supported with Lean %s, as it is with %s: %w", s.Toolchain.Version, TestedRelease, err)
	}
	s.executable = exe
	// Lean runs without `lake env` around it, so that its memory is the process's own.
	cmd := exe.command(s.Toolchain, root, variables["LEAN_PATH"], file, "/dev/fd/3")
	for name, value := range variables {
		if name != "LEAN_PATH" && value != "" {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	cmd.ExtraFiles = make([]*os.File, 1)
	h, err := start(ctx, cmd, s.Toolchain.Commit, s.Limits)
	if err != nil {
		return nil, err
	}
	// It goes on working between requests.
	go h.watch(h.life, math.MaxInt64, nil)
	return &Elaborator{h}, nil
}

// Elaborate decodes into result what Formal/Unsaved.lean says of a text. If ctx ends, Lean goes on, and the next text reuses its work.
func (e *Elaborator) Elaborate(ctx context.Context, text string, listImports bool, result any) error {
	err := e.conn.Call(ctx, "elaborate", object{"text": text, "listImports": listImports}, result)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return e.explain(err)
}
