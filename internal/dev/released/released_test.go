//go:build unix

// Package released tests today's command on the files in testdata/released, which earlier releases wrote.
package released

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"formal/internal/dev/gittest"
)

const v1 = "../../../testdata/released/v1"

var binDir string

func TestMain(m *testing.M) {
	binDir = must(os.MkdirTemp("", "formal-released-"))
	defer os.RemoveAll(binDir)
	m.Run()
}

var formal = sync.OnceValue(func() string {
	path := filepath.Join(binDir, "formal")
	if output, err := exec.Command("go", "build", "-o", path, "formal/cmd/formal").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	return path
})

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A checkout is a scratch copy of the frozen package, at the commit that its warrant names.
type checkout struct {
	gittest.Repo
	t *testing.T
}

func commitCopy(t *testing.T, folder string) gittest.Repo {
	repo := gittest.New(t)
	must(0, os.CopyFS(repo.Dir, os.DirFS(filepath.Join(v1, folder))))
	repo.Commit()
	return repo
}

func newCheckout(t *testing.T) checkout {
	c := checkout{commitCopy(t, "package"), t}
	c.Git("clone", "--quiet", commitCopy(t, "upstream").Dir, upstream)
	c.Git("-C", upstream, "remote", "set-url", "origin", "../upstream")
	return c
}

const upstream = ".lake/packages/upstream"

// run returns what the command printed, which must hold each of wanted.
func (c checkout) run(status int, args string, wanted ...string) string {
	c.t.Helper()
	cmd := exec.Command(formal(), strings.Fields(args)...)
	cmd.Dir = c.Dir
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		c.t.Fatalf("formal %s: %v, want exit %d\n%s", args, err, status, output)
	}
	for _, text := range wanted {
		if !bytes.Contains(output, []byte(text)) {
			c.t.Errorf("formal %s does not say %q:\n%s", args, text, output)
		}
	}
	return string(output)
}

// findings runs a command that must exit 1, and returns the code of each finding with the first name in it, sorted.
func (c checkout) findings(args string) []string {
	c.t.Helper()
	var found []string
	for _, match := range regexp.MustCompile("error\\((\\w+)\\): [^`\n]*`([^`]+)`").FindAllStringSubmatch(c.run(1, args), -1) {
		found = append(found, match[1]+" "+match[2])
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (c checkout) replace(file, old, text string) {
	c.t.Helper()
	content := string(must(os.ReadFile(filepath.Join(c.Dir, file))))
	if !strings.Contains(content, old) {
		c.t.Fatalf("%s does not hold %q", file, old)
	}
	c.Write(map[string]string{file: strings.ReplaceAll(content, old, text)})
}
