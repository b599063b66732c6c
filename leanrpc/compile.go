package leanrpc

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"formal/internal/engine/cache"
	"formal/internal/lean/lake"
	"formal/internal/sys/proc"
	leanhelper "formal/lean-helper"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

// TestedRelease is the Lean release that the helper is tested with.
const TestedRelease = "4.33.0"

// An Executable is the helper, compiled for one toolchain.
type Executable struct {
	Path string
	// scratch is set where the cache could not keep the helper.
	scratch string
}

// Release removes an executable that is not in the cache.
func (e Executable) Release() {
	if e.scratch != "" {
		_ = os.RemoveAll(e.scratch)
	}
}

// sources returns the text of each module, by its path without the extension.
func sources() (texts map[string]string, key string) {
	texts = map[string]string{}
	var parts []string
	_ = fs.WalkDir(leanhelper.Source, ".", func(path string, _ fs.DirEntry, _ error) error {
		if text, err := leanhelper.Source.ReadFile(path); err == nil {
			texts[strings.TrimSuffix(path, ".lean")] = string(text)
			parts = append(parts, path, string(text))
		}
		return nil
	})
	return texts, cache.Key(parts...)
}

// Compile returns the helper for a toolchain, from the user's cache if it is
// there. Otherwise it calls announce and compiles it, once however many ask.
func Compile(ctx context.Context, toolchain *lake.Toolchain, announce func()) (Executable, error) {
	texts, sourceKey := sources()
	dir, err := cache.Dir()
	dir = filepath.Join(dir, "helpers", cache.Key(sourceKey, toolchain.Dir, toolchain.Version, toolchain.Commit)[:24])
	exe := Executable{Path: filepath.Join(dir, "formal-helper")}
	if err == nil && isIntact(exe.Path) {
		return exe, nil
	}
	announce()
	if err == nil && os.MkdirAll(dir, 0o755) == nil {
		lock := flock.New(filepath.Join(dir, "lock"))
		if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err == nil {
			defer lock.Close()
			if isIntact(exe.Path) {
				return exe, nil
			}
			// The lock is held, so whatever a killed run left here can go.
			work := filepath.Join(dir, "build")
			if os.RemoveAll(work) == nil && os.Mkdir(work, 0o755) == nil {
				defer os.RemoveAll(work)
				return exe, build(ctx, toolchain, texts, work, exe.Path)
			}
		}
	}
	if exe.scratch, err = os.MkdirTemp("", "formal-helper-"); err != nil {
		return exe, err
	}
	exe.Path = filepath.Join(exe.scratch, "formal-helper")
	if err = build(ctx, toolchain, texts, exe.scratch, exe.Path); err != nil {
		exe.Release()
	}
	return exe, err
}

func digestOf(path string) string {
	data, _ := os.ReadFile(path)
	return cache.Key(string(data))
}

func isIntact(path string) bool {
	recorded, err := os.ReadFile(path + ".sha256")
	return err == nil && string(recorded) == digestOf(path)
}

func build(ctx context.Context, toolchain *lake.Toolchain, texts map[string]string, work, target string) error {
	slots := semaphore.NewWeighted(int64(runtime.NumCPU()))
	run := func(ctx context.Context, tool string, args ...string) error {
		if err := slots.Acquire(ctx, 1); err != nil {
			return err
		}
		defer slots.Release(1)
		var log bytes.Buffer
		cmd := toolchain.Command(work, toolchain.Tool(tool), args...)
		cmd.Env = append(cmd.Env, "LEAN_PATH=.")
		cmd.Stdout, cmd.Stderr = &log, &log
		if err := proc.Run(ctx, cmd); err != nil {
			return fmt.Errorf("%s: %w\n%.2000s", tool, err, &log)
		}
		return nil
	}
	err := compileModules(ctx, texts, work, run)
	if err == nil {
		// Linking against the shared library takes a second; statically, ten.
		args := []string{"-leanshared", "-o", "linked", "-rdynamic", "-Xlinker", "-rpath", "-Xlinker", toolchain.LibDir(),
			"-Xlinker", "-rpath", "-Xlinker", filepath.Dir(toolchain.LibDir())}
		for module := range texts {
			args = append(args, module+".o")
		}
		err = run(ctx, "leanc", append(args, "-lInit_shared", "-lleanshared_2", "-lleanshared_1", "-lleanshared")...)
	}
	switch {
	case err != nil && toolchain.Version != TestedRelease && ctx.Err() == nil:
		return fmt.Errorf("the helper does not compile with Lean %s, so that release is not supported; it is tested with %s\n%w", toolchain.Version, TestedRelease, err)
	case err != nil:
		return fmt.Errorf("compile the helper: %w", err)
	}
	if err := os.Rename(filepath.Join(work, "linked"), target); err != nil {
		return err
	}
	return os.WriteFile(target+".sha256", []byte(digestOf(target)), 0o644)
}

// compileModules turns each module into an object file, as soon as its imports are elaborated.
func compileModules(ctx context.Context, texts map[string]string, work string, run func(context.Context, string, ...string) error) error {
	if err := os.CopyFS(work, leanhelper.Source); err != nil {
		return err
	}
	importLine := regexp.MustCompile(`(?m)^import (Formal\S+)`)
	elaborated := map[string]chan struct{}{}
	for module := range texts {
		elaborated[module] = make(chan struct{})
	}
	group, ctx := errgroup.WithContext(ctx)
	for module, text := range texts {
		group.Go(func() error {
			for _, match := range importLine.FindAllStringSubmatch(text, -1) {
				select {
				case <-elaborated[strings.ReplaceAll(match[1], ".", "/")]:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
			if err := run(ctx, "lean", module+".lean", "-o", module+".olean", "-c", module+".c"); err != nil {
				return err
			}
			close(elaborated[module])
			return run(ctx, "leanc", "-c", "-O0", "-DNDEBUG", module+".c", "-o", module+".o")
		})
	}
	return group.Wait()
}
