package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"formal/internal/dev/leantest"

	"github.com/BurntSushi/toml"
)

var mutate = flag.Bool("mutate", false, "run the verdict cases against each mutant, and not only see that it still applies")

func TestMutants(t *testing.T) {
	var list struct {
		Mutant []struct{ File, Old, New, Case string }
	}
	if _, err := toml.DecodeFile("../../../testdata/mutants.toml", &list); err != nil {
		t.Fatal(err)
	}
	for i, m := range list.Mutant {
		t.Run(fmt.Sprint(i, "-", m.Case), func(t *testing.T) {
			file, _ := filepath.Abs(filepath.Join("../../..", m.File))
			source, _ := os.ReadFile(file)
			if !strings.Contains(string(source), m.Old) {
				t.Fatalf("%s no longer holds %q", m.File, m.Old)
			}
			if !*mutate {
				return
			}
			dir := t.TempDir()
			overlay, _ := json.Marshal(map[string]any{"Replace": map[string]string{file: filepath.Join(dir, "mutant")}})
			leantest.Write(t, dir, map[string]string{"mutant": strings.Replace(string(source), m.Old, m.New, 1), "overlay.json": string(overlay)})
			tests, test, name := "formal/cmd/formal", "TestCases/", m.Case
			if script, ok := strings.CutPrefix(m.Case, "script:"); ok {
				tests, test, name = "formal/internal/dev/e2e", "TestScripts/", script
			}
			cmd := exec.Command("go", "test", "-vet=off", "-count=1", tests, "-run", test+"^"+name+"$")
			// In the environment, so that it also reaches the command that the scripts build.
			cmd.Env = append(os.Environ(), "GOFLAGS="+os.Getenv("GOFLAGS")+" -overlay="+filepath.Join(dir, "overlay.json"))
			if test == "TestScripts/" {
				cmd.Env = append(cmd.Env, "FORMAL_TEST_FULL=1")
			}
			output, _ := cmd.CombinedOutput()
			if text := string(output); !strings.Contains(text, "--- FAIL: "+test+name) || strings.Contains(text, "helper: lean:") {
				t.Errorf("the case does not notice that %s has %q for %q:\n%s", m.File, m.New, m.Old, output)
			}
		})
	}
}
