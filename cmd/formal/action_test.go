//go:build frontends

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"formal/internal/sys/atomicfile"
	"formal/internal/text/textfile"
)

// actionlint reads only workflows, so it gets one that uses the action, and one made of the action's own steps.
func TestActionLints(t *testing.T) {
	data, err := os.ReadFile("../../action.yml")
	if err != nil {
		t.Fatal(err)
	}
	action := textfile.Text(data)
	_, inputs, _ := strings.Cut(action, "\ninputs:\n")
	inputs, _, _ = strings.Cut(inputs, "\noutputs:\n")
	inputs = strings.ReplaceAll("\n"+inputs, "\n    default:", "\n    type: string\n    default:")
	_, steps, _ := strings.Cut(action, "\n  steps:\n")
	const job = "\njobs:\n  audit:\n    runs-on: ubuntu-latest\n    steps:\n"
	releases, err := os.ReadFile("../../.github/workflows/releases.yml")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for file, text := range map[string]string{
		".git/HEAD":                      "",
		".github/workflows/releases.yml": string(releases),
		"action.yml":                     action,
		".github/workflows/steps.yml":    "on:\n  workflow_call:\n    inputs:" + strings.ReplaceAll(inputs, "\n", "\n    ") + job + steps,
		".github/workflows/use.yml":      "on: push" + job + "    - uses: ./\n      with: {command: scan, diff-base: origin/main}\n",
	} {
		if err := atomicfile.Write(filepath.Join(dir, file), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.Command("actionlint")
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
