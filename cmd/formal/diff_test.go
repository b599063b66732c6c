package main

import (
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
