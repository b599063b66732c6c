package e2e

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"formal/internal/dev/leantest"
	"formal/inventory"
)

// hangLimit is far above any honest run, so that only a hang meets it.
const hangLimit = 5 * time.Minute

// A faultTarget is a sealed package with a cache of its own. While holed, no check of it may pass.
type faultTarget struct {
	t           *testing.T
	root, cache string
	// mark is in the environment of every process that its runs start.
	mark  string
	edits int
}

func newFaultTarget(t *testing.T) *faultTarget {
	v := &faultTarget{t: t, cache: t.TempDir(), mark: "FORMAL_TEST_MARK=" + t.Name() + strconv.Itoa(os.Getpid())}
	v.root = leantest.Package(t, map[string]string{
		"P.lean":         "import P.Base\ntheorem top : limit < 9 := Nat.lt_trans base (by decide)\ntheorem spare : 1 = 1 := rfl\n",
		"inventory.toml": leantest.Row("top", "P", "limit < 9"),
	})
	v.edit(false)
	// The helper is compiled once, in the user's cache, and copied.
	shared, _ := os.UserCacheDir()
	if output, err := exec.Command(formal, "seal", "--root", v.root).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	helpers, _ := filepath.Glob(filepath.Join(shared, "formal", "helpers", "*", "formal-helper"))
	for _, helper := range helpers {
		helpers = append(helpers, filepath.Join(filepath.Dir(helper), "sha256"))
	}
	for _, file := range helpers {
		data, _ := os.ReadFile(file)
		target := filepath.Join(v.cache, strings.TrimPrefix(file, shared))
		if os.MkdirAll(filepath.Dir(target), 0o755) != nil || os.WriteFile(target, data, 0o755) != nil {
			t.Fatal("cannot copy the helper")
		}
	}
	return v
}

func (v *faultTarget) edit(holed bool) {
	v.edits++
	proof := map[bool]string{true: "sorry", false: "by decide"}[holed]
	leantest.Write(v.t, v.root, map[string]string{"P/Base.lean": fmt.Sprintf("def limit := 3\ntheorem base : limit < 5 := %s\ndef edit := %d\n", proof, v.edits)})
}

type outcome struct {
	status int
	output string
}

// start runs a command; wait returns its outcome, having made sure that it neither hung nor panicked.
func (v *faultTarget) start(argv ...string) (wait func() outcome) {
	ctx, cancel := context.WithTimeout(v.t.Context(), hangLimit)
	var output bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = v.root, &output, &output
	cmd.Env = append(os.Environ(), v.mark, "XDG_CACHE_HOME="+v.cache)
	if err := cmd.Start(); err != nil {
		v.t.Fatal(err)
	}
	return func() outcome {
		defer cancel()
		_ = cmd.Wait()
		if ctx.Err() != nil || strings.Contains(output.String(), "goroutine ") {
			v.t.Errorf("%v hung or panicked:\n%s", argv, &output)
		}
		return outcome{cmd.ProcessState.ExitCode(), output.String()}
	}
}

func (v *faultTarget) run(argv ...string) outcome {
	return v.start(argv...)()
}

// processes returns the live processes of the target's runs, with their command lines.
func (v *faultTarget) processes() map[int]string {
	found := map[int]string{}
	environs, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range environs {
		if data, _ := os.ReadFile(file); slices.Contains(strings.Split(string(data), "\x00"), v.mark) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			line, _ := os.ReadFile(filepath.Join(filepath.Dir(file), "cmdline"))
			found[pid] = strings.ReplaceAll(string(line), "\x00", " ")
		}
	}
	return found
}

func (v *faultTarget) assertNoOrphan() {
	for deadline := time.Now().Add(20 * time.Second); len(v.processes()) > 0; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			v.t.Fatalf("left behind: %v", v.processes())
		}
	}
}

// assertRight makes sure that a check now gives the true verdict, and that what users store is whole.
func (v *faultTarget) assertRight(holed bool) {
	v.t.Helper()
	got := v.run(formal, "check")
	if holed && (got.status != 1 || !strings.Contains(got.output, "error(ProofHoleAssumption): `top` rests on a `sorry` in `base`")) || !holed && got.status != 0 {
		v.t.Fatalf("with holed=%v, exit %d:\n%s", holed, got.status, got.output)
	}
	if _, err := inventory.LoadBaseline(filepath.Join(v.root, inventory.BaselineFileName)); err != nil && !os.IsNotExist(err) {
		v.t.Fatal(err)
	}
}

func rounds(quick, whole int) int {
	if *soak {
		return whole
	}
	return quick
}

func TestFaultKills(t *testing.T) {
	t.Parallel()
	v, random := newFaultTarget(t), rand.New(rand.NewPCG(1, 2))
	v.edit(true)
	began := time.Now()
	v.assertRight(true)
	span, hits := time.Since(began), map[string]int{}
	sealed := map[string]string{}
	for _, name := range []string{inventory.FileName, inventory.LockFileName} {
		data, _ := os.ReadFile(filepath.Join(v.root, name))
		sealed[name] = string(data)
	}
	for round := range rounds(8, 200) {
		holed := random.IntN(3) > 0
		v.edit(holed)
		command := [][]string{{"check"}, {"check"}, {"scan", "--write-baseline", "--allow-new"}, {"add", "spare", "--negative", "x"}}[random.IntN(4)]
		target := []string{"/formal ", "formal-helper ", "/lake ", "/lean "}[round%4]
		wait := v.start(append([]string{formal}, command...)...)
		ended := make(chan outcome, 1)
		go func() { ended <- wait() }()
		time.Sleep(time.Duration(random.Float64() * 0.7 * float64(span)))
		for hit := false; !hit && len(ended) == 0; time.Sleep(2 * time.Millisecond) {
			for pid, line := range v.processes() {
				if program, _, _ := strings.Cut(line, " "); !hit && strings.HasSuffix(program+" ", target) {
					hit = syscall.Kill(pid, []syscall.Signal{syscall.SIGKILL, syscall.SIGINT}[random.IntN(2)]) == nil
					hits[target]++
				}
			}
		}
		if got := <-ended; got.status == 0 && holed && command[0] == "check" {
			t.Fatalf("round %d: a false pass after killing %s:\n%s", round, target, got.output)
		}
		v.assertNoOrphan()
		if command[0] == "add" {
			if _, err := inventory.Load(filepath.Join(v.root, inventory.FileName)); err != nil {
				t.Fatal(err)
			}
			if _, err := inventory.LoadLock(filepath.Join(v.root, inventory.LockFileName)); err != nil {
				t.Fatal(err)
			}
			leantest.Write(t, v.root, sealed)
		}
		v.assertRight(holed)
	}
	if t.Log("killed:", hits); len(hits) == 0 {
		t.Error("nothing was killed")
	}
}

func filesUnder(dir string, keep func(string) bool) (files []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && keep(path) {
			files = append(files, path)
		}
		return nil
	})
	return files
}

func TestFaultTruncation(t *testing.T) {
	t.Parallel()
	v, random := newFaultTarget(t), rand.New(rand.NewPCG(3, 4))
	for round := range rounds(3, 30) {
		holed := round%3 > 0
		v.edit(holed)
		v.assertRight(holed)
		files := filesUnder(filepath.Join(v.cache, "formal", "results"), func(string) bool { return true })
		if round%2 == 0 {
			files = filesUnder(v.root, func(path string) bool { return strings.HasSuffix(path, ".olean") })
		}
		if *soak && round == 0 {
			files = append(files, filesUnder(v.cache, func(path string) bool { return strings.HasSuffix(path, "formal-helper") })...)
		}
		for _, file := range files {
			info, _ := os.Stat(file)
			size := random.Int64N(max(1, info.Size()))
			// The helper's file is busy until the kernel has taken its last process down.
			leantest.Await(t, "a truncation of "+file, func() bool { return os.Chmod(file, 0o755) == nil && os.Truncate(file, size) == nil })
		}
		v.assertRight(holed)
	}
}

func TestFaultEightAtOnce(t *testing.T) {
	t.Parallel()
	v := newFaultTarget(t)
	for round := range rounds(1, 10) {
		holed := round%2 == 0
		v.edit(holed)
		var group sync.WaitGroup
		for i := range 8 {
			group.Go(func() {
				command := [][]string{{"check"}, {"scan"}, {"seal"}, {"add", "spare", "--negative", "x"}}[i%4]
				want := map[bool]int{true: 1}[holed && command[0] != "add"]
				if got := v.run(append([]string{formal}, command...)...); got.status != want {
					t.Errorf("%v exited %d, not %d:\n%s", command, got.status, want, got.output)
				}
			})
		}
		group.Wait()
		v.assertNoOrphan()
		v.assertRight(holed)
	}
}

// inNamespace runs a script in which it may mount, as any user.
func (v *faultTarget) inNamespace(script string) outcome {
	return v.run("unshare", "--map-root-user", "--mount", "sh", "-ec", script, formal)
}

func TestFaultReadOnlyCache(t *testing.T) {
	t.Parallel()
	v := newFaultTarget(t)
	v.assertRight(false)
	v.edit(true)
	if *soak {
		// Then the helper has to be compiled elsewhere, too.
		_ = os.RemoveAll(filepath.Join(v.cache, "formal", "helpers"))
	}
	got := v.inNamespace(`mount --bind "$XDG_CACHE_HOME" "$XDG_CACHE_HOME"; mount -o remount,ro,bind "$XDG_CACHE_HOME"; exec "$0" check`)
	if got.status != 1 || !strings.Contains(got.output, "error(ProofHoleAssumption): `top`") {
		t.Errorf("exit %d:\n%s", got.status, got.output)
	}
}

func TestFaultFullDisk(t *testing.T) {
	t.Parallel()
	v := newFaultTarget(t)
	for round := range rounds(1, 12) {
		got := v.inNamespace(fmt.Sprintf(`
small=$(mktemp -d -p "$XDG_CACHE_HOME"); mount -t tmpfs -o size=4m none "$small"
cp -a . "$small/p"; cd "$small/p"; "$0" scan --write-baseline; "$0" check
before=$(cat inventory.toml inventory.lock formal-baseline.toml)
sed -i 's/by decide/sorry/' P/Base.lean
head -c %d /dev/zero > ../room; cat /dev/zero > ../filler 2>/dev/null || true; rm ../room
if "$0" check; then echo FALSE PASS; fi
if ! "$0" add spare --negative x && ! "$0" scan --write-baseline --allow-new; then
  [ "$before" = "$(cat inventory.toml inventory.lock formal-baseline.toml)" ] || echo DAMAGED
fi
rm ../filler; echo AFTERWARDS; exec "$0" check`, round*4096))
		_, afterwards, _ := strings.Cut(got.output, "AFTERWARDS")
		if got.status != 1 || strings.Contains(got.output, "FALSE PASS") || strings.Contains(got.output, "DAMAGED") ||
			!strings.Contains(afterwards, "error(ProofHoleAssumption): `top`") || strings.Contains(afterwards, "InventorySealBroken") {
			t.Fatalf("round %d: exit %d:\n%s", round, got.status, got.output)
		}
	}
}
