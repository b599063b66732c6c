package e2e

import (
	"os/exec"
	"strings"
	"testing"
)

func TestLayers(t *testing.T) {
	for pkg, forbidden := range map[string][]string{
		"formal/internal/rules":      {"formal/internal/engine", "formal/internal/lean/lake", "formal/leanrpc", "os/exec"},
		"formal/internal/report/...": {"formal/internal/engine", "formal/internal/rules", "formal/audit"},
		"formal/audit":               {"formal/internal/live", "formal/internal/untrusted"},
	} {
		deps, err := exec.Command("go", "list", "-deps", pkg).Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, prefix := range forbidden {
			if strings.Contains(string(deps), "\n"+prefix) {
				t.Errorf("%s depends on %s", pkg, prefix)
			}
		}
	}
}
