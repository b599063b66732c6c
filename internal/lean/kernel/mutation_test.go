package kernel_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
)

var mutate = flag.Bool("mutate", false, "run the tests against each mutant, and not only see that it still applies")

func TestMutants(t *testing.T) {
	var list struct {
		Group []struct {
			File, Tests string
			Mutants     [][2]string
		}
	}
	if _, err := toml.DecodeFile("testdata/mutants.toml", &list); err != nil {
		t.Fatal(err)
	}
	for g, group := range list.Group {
		file, _ := filepath.Abs(group.File)
		source, _ := os.ReadFile(file)
		if *mutate {
			if output := testWith(t, file, string(source), group.Tests); !strings.HasPrefix(output, "ok") {
				t.Fatalf("%s fails without a mutant:\n%s", group.Tests, output)
			}
		}
		for i, m := range group.Mutants {
			t.Run(fmt.Sprint(group.File, "-", g, "-", i), func(t *testing.T) {
				if count := strings.Count(string(source), m[0]); count != 1 {
					t.Fatalf("%s holds %q %d times, not once", group.File, m[0], count)
				}
				if !*mutate {
					return
				}
				t.Parallel()
				output := testWith(t, file, strings.Replace(string(source), m[0], m[1], 1), group.Tests)
				if !strings.Contains(output, "--- FAIL: Test") && !strings.Contains(output, "stack overflow") {
					t.Errorf("%s does not notice %q for %q:\n%s", group.Tests, m[1], m[0], output)
				}
			})
		}
	}
}

// testWith runs some of this package's tests with other text for one file.
func testWith(t *testing.T, file, text, tests string) string {
	mutant, overlay := filepath.Join(t.TempDir(), "mutant"), filepath.Join(t.TempDir(), "overlay.json")
	// Building takes most of the time, so this leaves out the tests that import more than the kernel, and does not optimise.
	replacements, _ := json.Marshal(map[string]any{"Replace": map[string]string{file: mutant, "digest_test.go": "", "mutation_test.go": ""}})
	for path, data := range map[string][]byte{mutant: []byte(text), overlay: replacements} {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	output, _ := exec.Command("go", "test", "-vet=off", "-gcflags=-N -l", "-failfast", "-timeout=2m", "-overlay", overlay, "-run", tests, ".").CombinedOutput()
	return string(output)
}
