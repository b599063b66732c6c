//go:build linux

package recheck

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"formal/internal/dev/gittest"
	"formal/internal/dev/leantest"
	"formal/internal/lean/lake"
	"formal/leanrpc"
)

// The tests run the real command, built once in a folder that every user can read.
var (
	formal    string
	toolchain *lake.Toolchain
	helper    leanrpc.Executable
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func system(program string, args ...string) {
	if output, err := exec.Command(program, args...).CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%s %q: %v\n%s", program, args, err, output))
	}
}

func TestMain(m *testing.M) {
	flag.Parse()
	if testing.Short() {
		m.Run()
		return
	}
	dir := must(os.MkdirTemp("", "formal-test-"))
	defer os.RemoveAll(dir)
	must(0, os.Chmod(dir, 0o755))
	formal = filepath.Join(dir, "formal")
	system("go", "build", "-o", formal, "formal/cmd/formal")
	toolchain = must(lake.FindToolchain(context.Background(), "."))
	helper = must(leanrpc.Compile(context.Background(), toolchain, func(error) {}))
	defer helper.Release()
	m.Run()
}

const theorem = "theorem t (n : Nat) : n + 0 = n := rfl\n"

func row(statement string) string {
	return fmt.Sprintf("[constant.t]\nmodule = \"P\"\nstatement = %q\nnegative = \"x\"\n", statement)
}

func lakefile(name, more string) string {
	return fmt.Sprintf("name = %q\n%s\n[[lean_lib]]\nname = %[1]q\n", name, more)
}

// A project is a repository with a sound package, and the made-up surroundings in which formal runs on it.
type project struct {
	gittest.Repo
	t               *testing.T
	home, temp, out string
	env             []string
	user            *syscall.Credential
}

func newProject(t *testing.T, files map[string]string) *project {
	leantest.NeedsLean(t)
	t.Parallel()
	p := &project{Repo: gittest.New(t), t: t, home: t.TempDir(), temp: t.TempDir(), out: t.TempDir()}
	p.env = []string{
		"HOME=" + p.home, "TMPDIR=" + p.temp, "XDG_CACHE_HOME=" + must(os.UserCacheDir()),
		"PATH=" + filepath.Join(toolchain.Dir, "bin") + ":" + os.Getenv("PATH"),
	}
	p.Write(map[string]string{
		".gitignore": ".lake\n", "lakefile.toml": lakefile("P", ""), "lean-toolchain": "leanprover/lean4:v" + toolchain.Version + "\n",
		"lake-manifest.json": `{"version": "1.1.0", "packages": []}`,
		"P.lean":             theorem, "inventory.toml": row("∀ n : Nat, n + 0 = n"),
	})
	p.Write(files)
	p.Commit()
	return p
}

// giveAway makes an unprivileged user the owner of the project, and the one who runs formal.
func (p *project) giveAway() {
	p.user = &syscall.Credential{Uid: 65534, Gid: 65534}
	cache, top := p.t.TempDir(), filepath.Dir(p.home)
	helpers := filepath.Join(cache, "formal", "helpers")
	must(0, os.MkdirAll(helpers, 0o755))
	system("cp", "-R", filepath.Dir(helper.Path), helpers)
	p.env = append(p.env, "XDG_CACHE_HOME="+cache)
	system("chown", "-R", "65534:65534", top)
	if p.as(exec.Command(toolchain.Tool("lean"), "--version")).Run() != nil {
		// The toolchain is in root's home.
		system("cp", "-a", toolchain.Dir, filepath.Join(top, "lean"))
		p.env = append(p.env, "PATH="+filepath.Join(top, "lean", "bin")+":/usr/bin:/bin")
	}
}

func (p *project) as(cmd *exec.Cmd) *exec.Cmd {
	cmd.Dir, cmd.Env, cmd.SysProcAttr = p.Dir, p.env, &syscall.SysProcAttr{Credential: p.user}
	return cmd
}

// run runs formal, and checks its status, its output, and that it left nothing behind.
func (p *project) run(status int, args string, wanted ...string) string {
	p.t.Helper()
	cmd := p.as(exec.Command(formal, strings.Fields(args)...))
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		p.t.Fatal(err)
	}
	if got := cmd.ProcessState.ExitCode(); got != status {
		p.t.Fatalf("formal %s: status %d, want %d\n%s", args, got, status, &output)
	}
	for _, text := range wanted {
		if !strings.Contains(output.String(), text) {
			p.t.Errorf("formal %s: the output lacks %q\n%s", args, text, &output)
		}
	}
	if left := p.leftovers(); len(left) > 0 {
		p.t.Errorf("formal %s left %q", args, left)
	}
	return output.String()
}

// leftovers lists scratch folders, and processes at work in one.
func (p *project) leftovers() []string {
	left := must(filepath.Glob(filepath.Join(p.temp, "*")))
	for _, link := range must(filepath.Glob("/proc/[0-9]*/cwd")) {
		if dir, _ := os.Readlink(link); lake.Within(p.temp, dir) {
			left = append(left, link)
		}
	}
	return left
}

// shell is a Lean command that runs a script, and fails the build if the script does.
func shell(script string) string {
	return fmt.Sprintf("#eval discard <| IO.Process.run {cmd := \"bash\", args := #[\"-ec\", %q]}\n", script)
}
