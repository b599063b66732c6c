//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"formal/internal/dev/leantest"
)

// completions maps a command line to the words that may complete it.
var completions = map[string]string{
	"formal ch":               "check",
	"formal check --f":        "--format",
	"formal check --format s": "sarif",
	"formal check --replay a": "all",
	"formal completion z":     "zsh",
}

// testShell calls complete in a folder that holds the shell's script under the name "script".
func testShell(t *testing.T, shell string, complete func(line string) *exec.Cmd) {
	script, err := exec.Command(formal, "completion", shell).Output()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	leantest.Write(t, dir, map[string]string{"script": string(script)})
	for line, want := range completions {
		cmd := complete(line)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "PATH=" + filepath.Dir(formal) + ":" + os.Getenv("PATH"), "TERM=dumb"}
		out, err := cmd.Output()
		var words []string
		for line := range strings.Lines(string(out)) {
			word, _, _ := strings.Cut(strings.TrimSpace(line), "\t")
			words = append(words, word)
		}
		if slices.Sort(words); err != nil || strings.Join(slices.Compact(words), " ") != want {
			t.Errorf("%s: got %q, %v; want %s", line, out, err, want)
		}
	}
}

func TestBash(t *testing.T) {
	testShell(t, "bash", func(line string) *exec.Cmd {
		return exec.Command("bash", "-c", `. ./script; COMP_WORDS=($0); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); __start_formal; printf '%s\n' "${COMPREPLY[@]}"`, line)
	})
}
