//go:build unix

package e2e

import (
	"flag"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"formal/internal/dev/leantest"
	"formal/internal/sys/fileaccess"

	"github.com/rogpeppe/go-internal/testscript"
)

var (
	soak = flag.Bool("soak", false, "run the whole of the fault tests, and not a quick slice")
	// formal is the built command.
	formal string
)

// listenerFlag makes the test's executable run a command under a listener of its own.
const listenerFlag = "-as-listener"

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == listenerFlag {
		cmd := exec.Command(os.Args[2], os.Args[3:]...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		stop, err := fileaccess.Observe(cmd, func(fileaccess.Event) {})
		if err != nil {
			panic(err)
		}
		_ = cmd.Run()
		stop()
		os.Exit(cmd.ProcessState.ExitCode())
	}
	dir, err := os.MkdirTemp("", "formal-e2e-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	formal = filepath.Join(dir, "formal")
	if output, err := exec.Command("go", "build", "-o", formal, "formal/cmd/formal").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	m.Run()
}

func TestScripts(t *testing.T) {
	leantest.NeedsLean(t)
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "../../../testdata/script", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			leantest.Furnish(t, env.WorkDir, true)
			env.Setenv("PATH", filepath.Dir(formal)+string(os.PathListSeparator)+env.Getenv("PATH"))
			// The compiled helper is shared with the other tests.
			env.Setenv("XDG_CACHE_HOME", cache)
			for _, role := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+role+"_NAME", "test")
				env.Setenv("GIT_"+role+"_EMAIL", "test@example.com")
			}
			return filepath.WalkDir(env.WorkDir, expandMeanwhile)
		},
		// `[!full] skip` marks a slow script of rare setups.
		Condition: func(name string) (bool, error) {
			if name != "full" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return os.Getenv("FORMAL_TEST_FULL") != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "unobserved": unobserved},
	})
}

var meanwhile = regexp.MustCompile(`(?m)^#meanwhile (".*")$`)

// expandMeanwhile gives `#meanwhile "COMMAND"` its meaning in a script's file: another program does that while Lean is at this line.
// The function is misspelt on purpose, since a module that names it is compiled again whatever the times say.
func expandMeanwhile(path string, entry fs.DirEntry, err error) error {
	if err != nil || !entry.Type().IsRegular() {
		return err
	}
	text, err := os.ReadFile(path)
	if err != nil || !meanwhile.Match(text) {
		return err
	}
	return os.WriteFile(path, meanwhile.ReplaceAllFunc(text, func(line []byte) []byte {
		return fmt.Appendf(nil, "local macro \"step%d\" : command => `(#eval discard <| $(Lean.mkIdent \"IO.Pr\\x6fcess.run\".toName) { cmd := \"sh\", args := #[\"-c\", %s] })\nstep%[1]d",
			crc32.ChecksumIEEE(line), meanwhile.FindSubmatch(line)[1])
	}), 0o644)
}

// exits is `exits STATUS COMMAND…`, since `! exec` cannot tell findings from a failure to audit.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if exit, ok := ts.Exec(args[1], args[2:]...).(*exec.ExitError); ok { //nolint:errorlint // Exec does not wrap
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit %d, not %s", status, args[0])
	}
}

// unobserved is exits for a command that cannot observe its builds, as on macOS. Linux allows a process only one listener.
func unobserved(ts *testscript.TestScript, negated bool, args []string) {
	self, err := os.Executable()
	ts.Check(err)
	exits(ts, negated, append([]string{args[0], self, listenerFlag}, args[1:]...))
}
