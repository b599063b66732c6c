package completion

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

// completions maps a command line to the words that may complete it.
var completions = map[string]string{
	"formal c":                     "check completion",
	"formal check --f":             "--format",
	"formal check --format s":      "sarif svg",
	"formal check --replay a":      "all",
	"formal check --root n":        "nested",
	"formal check -q --report not": "notes.json",
	"formal completion z":          "zsh",
}

// testShell calls complete in a folder that holds the shell's script under the name "script".
func testShell(t *testing.T, shell string, complete func(line string) *exec.Cmd) {
	flags := pflag.NewFlagSet("check", pflag.ContinueOnError)
	flags.String("format", "text", "the output's `FORMAT`: text, sarif or svg (it's [quoted] $(false))")
	flags.String("replay", "", "how much: `package|all`")
	flags.String("root", "", "the package's `DIR`")
	flags.String("report", "", "write to `FILE`")
	flags.BoolP("quiet", "q", false, "print less")
	script, err := Script(shell, []Command{
		{"check", "", "Check: it's \\ fine", flags}, {"completion", "bash|zsh", "Complete", pflag.NewFlagSet("", pflag.ContinueOnError)},
	})
	dir := t.TempDir()
	for _, err := range []error{
		err, os.WriteFile(filepath.Join(dir, "script"), []byte(script), 0o644),
		os.WriteFile(filepath.Join(dir, "notes.json"), nil, 0o644), os.Mkdir(filepath.Join(dir, "nested"), 0o755),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for line, want := range completions {
		cmd := complete(line)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH"), "TERM=dumb"}
		out, err := cmd.Output()
		var words []string
		for line := range strings.Lines(string(out)) {
			word, _, _ := strings.Cut(strings.TrimSpace(line), "\t")
			words = append(words, strings.TrimSuffix(word, "/"))
		}
		if slices.Sort(words); err != nil || strings.Join(slices.Compact(words), " ") != want {
			t.Errorf("%s: got %q, %v; want %s", line, out, err, want)
		}
	}
}

func TestBash(t *testing.T) {
	testShell(t, "bash", func(line string) *exec.Cmd {
		return exec.Command("bash", "-c", `. ./script; COMP_WORDS=($0); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _formal; printf '%s\n' "${COMPREPLY[@]}"`, line)
	})
}

func TestAnotherShell(t *testing.T) {
	if _, err := Script("csh", nil); err == nil || !strings.Contains(err.Error(), "bash, zsh, fish") {
		t.Errorf("got %v", err)
	}
}
