package main

import (
	"strings"
	"testing"
)

func TestCommandLines(t *testing.T) {
	for _, c := range []struct {
		line   string
		status int
		prints string
	}{
		{"", exitCouldNotAudit, "no command given"},
		{"--help", exitClean, "Audit a package:\n  scan "},
		{"help seal", exitClean, "formal seal --accept"},
		{"help sael", exitCouldNotAudit, "did you mean `formal seal`"},
		{"chekc --locked", exitCouldNotAudit, "did you mean `formal check`"},
		{"check --lokced", exitCouldNotAudit, "unknown flag: --lokced\n  see `formal check --help`"},
		{"check extra", exitCouldNotAudit, `takes no argument, but got "extra"`},
		{"check --format sraif", exitCouldNotAudit, "use one of text, json, sarif"},
		{"--version", exitClean, "formal 0."},
		{"-q --root check version", exitClean, "formal 0."},
		{"completion csh", exitCouldNotAudit, "bash, zsh, fish"},
		{"__complete scan --replay n", exitClean, "none\n"},
		{"__complete why --format m", exitClean, "mermaid\n"},
	} {
		var out strings.Builder
		if status := run(t.Context(), strings.Fields(c.line), &out, &out); status != c.status || !strings.Contains(out.String(), c.prints) {
			t.Errorf("formal %s: exit %d:\n%s", c.line, status, &out)
		}
	}
}

func TestHelpShowsSwitchesWithoutAValue(t *testing.T) {
	for _, cmd := range rootCommand(new(session)).Commands() {
		var out strings.Builder
		status := run(t.Context(), []string{cmd.Name(), "--help"}, &out, &out)
		if text := out.String(); status != exitClean || !strings.Contains(text, "--quiet ") || strings.Contains(text, "[=true") {
			t.Errorf("formal %s --help: exit %d:\n%s", cmd.Name(), status, text)
		}
	}
}
