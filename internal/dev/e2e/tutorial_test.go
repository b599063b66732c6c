//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"formal/internal/dev/leantest"
)

// TestTutorial runs each `sh` block of the tutorial, and finds each line of the `text` block after it in the output.
func TestTutorial(t *testing.T) {
	leantest.NeedsLean(t)
	t.Parallel()
	page, err := os.ReadFile("../../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	dir, output, compared := t.TempDir(), "", 0
	for _, block := range regexp.MustCompile("(?ms)^```(sh|text)\n(.*?)^```$").FindAllStringSubmatch(string(page), -1) {
		if block[1] == "text" {
			for line := range strings.Lines(block[2]) {
				if compared++; !strings.Contains(output, line) {
					t.Fatalf("the output lacks %q:\n%s", line, output)
				}
			}
			continue
		}
		cmd := exec.Command("sh", "-c", block[2]+"pwd")
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), "PATH="+filepath.Dir(formal)+":"+os.Getenv("PATH"),
			"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
		printed, _ := cmd.CombinedOutput()
		output = string(printed)
		lines := strings.Split(strings.TrimSpace(output), "\n")
		dir = lines[len(lines)-1]
	}
	if compared == 0 {
		t.Error("the tutorial shows no output")
	}
}
