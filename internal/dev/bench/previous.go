package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
)

// buildPrevious builds a commit of this repository, so that a run can show what has become faster or slower since.
func (b *bench) buildPrevious(ctx context.Context, commit string) error {
	if commit == "" {
		return nil
	}
	dir := filepath.Join(b.scratch, "previous")
	b.previous = filepath.Join(dir, "formal")
	return shell(ctx, ".", fmt.Sprintf("mkdir %[1]s && git archive %[2]s | tar -x -C %[1]s && cd %[1]s && go build ./cmd/formal", quote(dir), quote(commit)))
}

// before is one of our contenders with the earlier commit's binary. It is no contender if there is none.
// Each binary has results of its own in the cache, and a helper of its own, which the first, untimed round compiles.
func (b *bench) before(c contender) contender {
	if b.previous == "" {
		return contender{}
	}
	c.name, c.command = "formal, the earlier commit", strings.ReplaceAll(c.command, quote(b.formal), quote(b.previous))
	return c
}
