package main

import (
	"regexp"
	"strings"
	"testing"

	"formal/internal/dev/gittest"
	"formal/internal/report/render"
)

func TestDiffExitsAlikeInEveryFormat(t *testing.T) {
	const kept, fresh = "[constant.kept]\nmodule = 'P'\nstatement = 'True'\n", "[constant.fresh]\nmodule = 'P'\nstatement = 'True'\n"
	repo := gittest.New(t)
	repo.Write(map[string]string{"lakefile.toml": "", "inventory.toml": kept})
	repo.Commit()
	t.Chdir(repo.Dir)
	for _, c := range []struct {
		inventory, says string
		status          int
	}{
		{kept + fresh, "PromiseAdded", exitClean}, {fresh, "PromiseRemoved", exitFindings}, {"[oops]", "inventory.toml:1", exitCouldNotAudit},
	} {
		repo.Write(map[string]string{"inventory.toml": c.inventory})
		for _, format := range render.DiffFormats {
			var out strings.Builder
			if status := run(t.Context(), []string{"diff", "HEAD", "--format", format}, &out, &out); status != c.status || !strings.Contains(out.String(), c.says) {
				t.Errorf("%s: exit %d, want %d and %s:\n%s", format, status, c.status, c.says, &out)
			}
		}
	}
}

func TestDiffCoversEveryPackageAndTakesAnApproval(t *testing.T) {
	const kept, other = "[constant.kept]\nmodule = 'P'\nstatement = 'True'\n", "[constant.other]\nmodule = 'P'\nstatement = 'True'\n"
	repo := gittest.New(t)
	for _, dir := range []string{"formal/", "formal/protocol/", "gone/", "testdata/"} {
		repo.Write(map[string]string{dir + "lakefile.toml": "", dir + "inventory.toml": kept + other})
	}
	repo.Write(map[string]string{"lean-toolchain": "v1"})
	repo.Commit()
	t.Chdir(repo.Dir)
	repo.Write(map[string]string{"formal/protocol/inventory.toml": kept, "formal/lean-toolchain": "v2"})
	repo.Remove("gone")
	repo.Remove("testdata")
	printed := expectGate(t, "diff HEAD", exitFindings, "formal/protocol/inventory.toml: error(PromiseRemoved): `other`", "gone/inventory.toml: error(PromiseRemoved): `kept`",
		"formal/inventory.toml: note(ToolchainChanged)", "a promise was removed or changed in 3")
	approval := regexp.MustCompile(`--approved \w{64}`).FindString(printed)
	expectGate(t, "diff HEAD --format markdown "+approval, exitClean, "are approved", strings.TrimPrefix(approval, "--approved "))
	repo.Write(map[string]string{"formal/protocol/inventory.toml": other})
	expectGate(t, "diff HEAD "+approval, exitFindings, "a promise was removed or changed in 3")
}
