//go:build linux

package recheck

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"formal/internal/sys/proc"
	"formal/internal/untrusted/export"
	"formal/internal/untrusted/sandbox"
)

// forEachUser runs test as whoever runs the tests and, if that is root, also as an unprivileged user.
func forEachUser(t *testing.T, test func(t *testing.T, p *project, ready func())) {
	t.Parallel()
	t.Run("caller", func(t *testing.T) { test(t, newProject(t, nil), func() {}) })
	if os.Getuid() == 0 {
		t.Run("unprivileged", func(t *testing.T) {
			p := newProject(t, nil)
			test(t, p, p.giveAway)
		})
	}
}

func TestAHostileBuildAchievesNothing(t *testing.T) {
	forEachUser(t, func(t *testing.T, p *project, ready func()) {
		tcp, udp := must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})), must(net.ListenPacket("udp", "127.0.0.1:0"))
		defer func() { _ = errors.Join(tcp.Close(), udp.Close()) }()
		planted := filepath.Join(p.out, "planted")
		must(0, os.WriteFile(planted, []byte("planted"), 0o644))
		p.env = append(p.env, "MADE_UP=1")

		// The build succeeds only if every attempt fails.
		script := "echo >.lake/allowed\n"
		for _, attempt := range []string{
			"cat " + planted, "cat " + p.Dir + "/P.lean", "echo >" + p.out + "/written", "echo >" + p.Dir + "/written",
			"echo >>inventory.toml", "rm inventory.toml", "echo >inventory.lock", "echo >>P.lean", "ls ..", "ls " + filepath.Dir(helper.Path),
			"ln -s " + planted + " .lake/link", `test -n "$MADE_UP$(ls -A ~)"`, "setsid true",
			fmt.Sprintf("echo >/dev/tcp/127.0.0.1/%d", tcp.Addr().(*net.TCPAddr).Port),
			fmt.Sprintf("echo >/dev/udp/127.0.0.1/%d", udp.LocalAddr().(*net.UDPAddr).Port),
		} {
			script += fmt.Sprintf("if (%s) >/dev/null 2>&1; then echo succeeded: %s >&2; exit 1; fi\n", attempt, export.ShellWord(attempt))
		}
		script += "nohup sleep 1000 >/dev/null 2>&1 &\n(umask 777; mkdir .lake/closed$$)"
		p.Remove("lakefile.toml")
		p.Write(map[string]string{
			"P.lean":        theorem + shell(script),
			"lakefile.lean": "import Lake\nopen Lake DSL\npackage P\nlean_lib P\n" + shell(script),
		})
		p.Commit()
		ready()

		p.run(0, "recheck", "ok:")
		for dir, want := range map[string]int{p.out: 1, p.Dir: 7, p.home: 0} {
			if entries := must(os.ReadDir(dir)); len(entries) != want {
				t.Errorf("%s now holds %v", dir, entries)
			}
		}
		soon := time.Now().Add(20 * time.Millisecond)
		must(0, errors.Join(tcp.SetDeadline(soon), udp.SetDeadline(soon.Add(20*time.Millisecond))))
		if _, err := tcp.Accept(); err == nil {
			t.Error("the build connected over TCP")
		}
		if _, _, err := udp.ReadFrom(make([]byte, 1)); err == nil {
			t.Error("the build sent over UDP")
		}
	})
}

func TestLimitsEndTheBuild(t *testing.T) {
	forEachUser(t, func(_ *testing.T, p *project, ready func()) {
		p.Write(map[string]string{"P.lean": theorem + shell("sleep 1000 & sleep 1000")})
		p.Commit()
		ready()
		p.run(2, "recheck --timeout 4.5", "RecheckTimeout", "4.5 s")
		p.Write(map[string]string{"P.lean": theorem + shell("head -c 2G /dev/zero | tail -c 2G | sleep 1000")})
		p.run(2, "recheck --memory 700", "RecheckMemoryExceeded")
	})
}

func TestNothingOutlivesASignal(t *testing.T) {
	p := newProject(t, map[string]string{"P.lean": theorem + shell("echo >.lake/started; sleep 1000")})
	await := func(what string, condition func() bool) {
		t.Helper()
		for deadline := time.Now().Add(2 * time.Minute); !condition(); time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("never saw %s; there remain %q", what, p.leftovers())
			}
		}
	}
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		cmd := p.as(exec.Command(formal, "recheck"))
		must(0, cmd.Start())
		await("the build start", func() bool { return len(must(filepath.Glob(p.temp+"/*/*/.lake/started"))) > 0 })
		must(0, cmd.Process.Signal(signal))
		if cmd.Wait() == nil {
			t.Errorf("after %v the recheck passed", signal)
		}
		await("the scratch folder go", func() bool { return len(p.leftovers()) == 0 })
	}
}

func TestWithoutLandlockNothingRuns(t *testing.T) {
	p := newProject(t, nil)
	p.Write(map[string]string{"lakefile.lean": shell("echo >" + p.out + "/ran")})
	p.Commit()
	// Inside a sandbox the kernel denies having Landlock, as an old one does.
	box := must(sandbox.New(t.Context()))
	defer box.Close()
	cmd := must(box.Command(p.as(exec.Command(formal, "recheck")), sandbox.Policy{Read: []string{"/"}, Write: []string{p.out, p.temp}, Env: p.env}))
	var output strings.Builder
	cmd.Stderr = &output
	if _ = proc.Run(t.Context(), cmd); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(output.String(), "no sandbox can be had: this kernel has no Landlock") {
		t.Errorf("%v: %s", cmd.ProcessState, &output)
	}
	if written := must(os.ReadDir(p.out)); len(written) > 0 {
		t.Errorf("the lakefile ran, and wrote %v", written)
	}
}

func TestCredentials(t *testing.T) {
	p := newProject(t, nil)
	socket := filepath.Join(p.out, "agent")
	agent := must(net.Listen("unix", socket))
	defer agent.Close()
	npmrc := filepath.Join(p.home, ".npmrc")
	must(0, os.WriteFile(npmrc, []byte("_authToken=made-up\n"), 0o600))
	p.env = append(p.env, "DEPLOY_TOKEN=made-up", "SSH_AUTH_SOCK="+socket, "TOKENIZERS_PARALLELISM=auto")

	output := p.run(1, "recheck", "RecheckEnvironmentCredentialed", "`DEPLOY_TOKEN`", "`SSH_AUTH_SOCK`", npmrc, "--scrub")
	output += p.run(1, "recheck --format json", `"code": "RecheckEnvironmentCredentialed"`)
	output += p.run(0, "recheck --scrub", "CredentialOutOfReach")
	if slices.ContainsFunc([]string{"made-up", socket, "TOKENIZERS"}, func(text string) bool { return strings.Contains(output, text) }) {
		t.Errorf("the output gives a value or a look-alike:\n%s", output)
	}
	// Any file that the sandbox may read will do as a key within its reach.
	p.env = append(p.env, "SIGNING_KEY_FILE="+toolchain.Tool("lean"))
	p.run(1, "recheck --scrub", "RecheckEnvironmentCredentialed", "`SIGNING_KEY_FILE`", "the sandbox can reach it")
}

func TestACommitCannotChooseWhatRunsOrIsRead(t *testing.T) {
	p := newProject(t, nil)
	base, marker := p.Git("rev-parse", "HEAD"), filepath.Join(p.out, "ran")
	manifest := func(text string) map[string]string {
		return map[string]string{"lake-manifest.json": `{"version": "1.1.0", ` + text + "}"}
	}
	fromGit := func(name string) string {
		return fmt.Sprintf(`"packages": [{"type": "git", "name": %q, "rev": %q, "url": "x", "inherited": false}]`, name, base)
	}
	refused := func(want string, files map[string]string) {
		t.Helper()
		p.Write(files)
		p.Commit()
		p.run(2, "recheck", want)
		p.Git("reset", "--hard", base)
	}
	refused("follows no path", map[string]string{"lean-toolchain": "./tools"})
	refused("not in the commit", manifest(`"packages": [{"type": "path", "name": "D", "dir": "../..", "inherited": false}]`))
	refused("outside the repository", manifest(`"packagesDir": "../x", `+fromGit("D")))
	refused("Lake does not write", manifest(fromGit("../../x")))
	refused("holds committed files", map[string]string{"lakefile.toml": lakefile("P", `buildDir = "."`)})
	refused("outside the repository", map[string]string{"lakefile.toml": lakefile("P", fmt.Sprintf("buildDir = %q", p.out+"/new"))})
	refused("source folder", map[string]string{"lakefile.toml": lakefile("P", fmt.Sprintf("srcDir = %q", p.out))})
	must(0, os.Rename(filepath.Join(p.Dir, "inventory.toml"), filepath.Join(p.out, "inventory.toml")))
	p.Link("inventory.toml", filepath.Join(p.out, "inventory.toml"))
	refused("holds no inventory.toml", nil)

	p.Write(map[string]string{"tools/bin/lean": "#!/bin/sh\necho >" + marker, "tools/lib/lean/Init.olean": ""})
	must(0, os.Chmod(filepath.Join(p.Dir, "tools/bin/lean"), 0o755))
	p.env = append(p.env, "PATH="+p.Dir+"/tools/bin:"+os.Getenv("PATH"))
	refused("a part of the repository", nil)
	if _, err := os.Stat(marker); err == nil {
		t.Error("the commit's own lean ran")
	}
}
