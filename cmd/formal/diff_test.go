package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"formal/internal/atomicfile"
	"formal/internal/render"
)

func TestDiffExitsAlikeInEveryFormat(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	write := func(file, text string) {
		if err := atomicfile.Write(file, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	const kept, fresh = "[constant.kept]\nmodule = 'P'\nstatement = 'True'\n", "[constant.fresh]\nmodule = 'P'\nstatement = 'True'\n"
	write("lakefile.toml", "")
	write("inventory.toml", kept)
	for _, args := range []string{"init", "add .", "-c user.name=test -c user.email=test@example.com commit -m first"} {
		if out, err := exec.Command("git", strings.Fields(args)...).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	for _, c := range []struct {
		inventory, says string
		status          int
	}{
		{kept + fresh, "PromiseAdded", exitClean}, {fresh, "PromiseRemoved", exitFindings}, {"[oops]", "inventory.toml:1", exitCouldNotAudit},
	} {
		write("inventory.toml", c.inventory)
		for _, format := range render.DiffFormats {
			var out strings.Builder
			if status := run(t.Context(), []string{"diff", "HEAD", "--format", format}, &out, &out); status != c.status || !strings.Contains(out.String(), c.says) {
				t.Errorf("%s: exit %d, want %d and %s:\n%s", format, status, c.status, c.says, &out)
			}
		}
	}
}
