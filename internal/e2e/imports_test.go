package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// TestImportsPointDown holds the packages to the layers of docs/architecture.md.
func TestImportsPointDown(t *testing.T) {
	layer := func(path string) int {
		switch name := strings.TrimPrefix(strings.TrimPrefix(path, "formal/"), "internal/"); {
		case slices.Contains([]string{"atomicfile", "cache", "declared", "framing", "lake", "leanname", "markdown", "proc", "progress",
			"stamp", "suggest", "textfile", "tomldoc", "tomlform", "version", "lean-helper"}, name):
			return 0
		case name == "inventory" || name == "leanrpc":
			return 1
		case name == "allowlist" || name == "snapshot":
			return 2
		case name == "facts":
			return 3
		case name == "audit":
			return 4
		case name == "cmd/formal":
			return 6
		}
		return 5
	}
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "formal/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, "formal/") && layer(imported) > layer(paths[0]) {
				t.Errorf("%s imports %s, which is above it", paths[0], imported)
			}
			// A front end that asked the helper itself would be a second engine.
			if imported == "formal/internal/facts" && paths[0] != "formal/audit" {
				t.Errorf("%s goes around the engine", paths[0])
			}
		}
	}
}
