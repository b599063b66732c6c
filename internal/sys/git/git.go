// Package git runs git in the user's own repository.
package git

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"

	"formal/internal/sys/proc"
	"formal/internal/text/textfile"
)

// Run returns what git prints when it runs in dir.
func Run(ctx context.Context, dir string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command("git", append([]string{"--no-optional-locks", "-c", "core.fsmonitor=false"}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	if err := proc.Run(ctx, cmd); err != nil {
		return "", fmt.Errorf("git %s: %s (%w)", args[0], textfile.OneLine(stderr.String()), err)
	}
	return stdout.String(), nil
}
