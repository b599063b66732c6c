package leanrpc

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"formal/internal/engine/cache"
	"formal/internal/lean/lake"
	"formal/internal/sys/atomicfile"
	leanhelper "formal/lean-helper"

	"github.com/gofrs/flock"
)

// TestedRelease is the Lean release that the helper is tested with.
const TestedRelease = "4.33.0"

// The two builds of the helper. Portable needs only Lean's public API.
const (
	Fast     = "fast"
	Portable = "portable"
)

// A program is a main module under Formal/ in source. Lean interprets it unless it is native.
type program struct {
	source fs.FS
	main   string
	native bool
	// test, if set, must pass before the program is first used.
	test func(context.Context, *lake.Toolchain, Executable) error
}

var (
	fastProgram     = program{leanhelper.Source, "Fast", true, selfTest}
	portableProgram = program{leanhelper.Source, "Portable", false, selfTest}
	unsavedProgram  = program{leanhelper.Source, "Unsaved", false, nil}
)

func (p program) entry(dir string) string {
	if p.native {
		return filepath.Join(dir, "formal-helper")
	}
	return filepath.Join(dir, "Main.lean")
}

// An Executable is the helper, compiled for one toolchain.
type Executable struct {
	// Path is in a folder of its own. Kind is Fast or Portable.
	Path, Kind string
	// isScratch is set where the cache could not keep it.
	isScratch bool
}

// Release removes an executable that is not in the cache.
func (e Executable) Release() {
	if e.isScratch {
		_ = os.RemoveAll(filepath.Dir(e.Path))
	}
}

// command runs it in dir. leanPath holds further folders of compiled modules.
func (e Executable) command(toolchain *lake.Toolchain, dir, leanPath string, args ...string) *exec.Cmd {
	if e.Kind == Fast {
		return toolchain.Command(dir, e.Path, args...)
	}
	cmd := toolchain.Command(dir, toolchain.Tool("lean"), append([]string{"--run", e.Path}, args...)...)
	folders := append([]string{filepath.Dir(e.Path)}, filepath.SplitList(leanPath)...)
	cmd.Env = append(cmd.Env, "LEAN_PATH="+strings.Join(folders, string(os.PathListSeparator)))
	return cmd
}

// ForcedKind returns the build that the variable FORMAL_HELPER asks for, if any.
func ForcedKind() string { return os.Getenv("FORMAL_HELPER") }

// Compile returns the helper for a toolchain: the fast one if it compiles and passes the self-test, else the portable one.
// announce is called before anything is compiled, with why the fast one was passed over, if it was.
func Compile(ctx context.Context, toolchain *Toolchain, announce func(fastFailure error)) (Executable, error) {
	programs, known := map[string][]program{"": {fastProgram, portableProgram}, Fast: {fastProgram}, Portable: {portableProgram}}[ForcedKind()]
	if !known {
		return Executable{}, fmt.Errorf("FORMAL_HELPER is %q\n  set it to %s or %s, or leave it unset", ForcedKind(), Portable, Fast)
	}
	return firstThatWorks(ctx, toolchain, announce, programs...)
}

func firstThatWorks(ctx context.Context, toolchain *lake.Toolchain, announce func(error), programs ...program) (Executable, error) {
	var failures error
	for i, p := range programs {
		exe, err := p.install(ctx, toolchain, i < len(programs)-1, func() { announce(failures) })
		if err == nil || ctx.Err() != nil {
			return exe, err
		}
		failures = errors.Join(failures, fmt.Errorf("the %s helper: %w", strings.ToLower(p.main), err))
	}
	return Executable{}, fmt.Errorf("the helper does not work with Lean %s; it is tested with %s\n%w", toolchain.Version, TestedRelease, failures)
}

// The files of a program's folder that are not the program.
const (
	lockFile    = "lock"
	digestFile  = "sha256"
	failureFile = "failure"
)

func digestOf(files fs.FS) string {
	var parts []string
	_ = fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, _ error) error {
		if data, err := fs.ReadFile(files, path); err == nil && !slices.Contains([]string{lockFile, digestFile, failureFile}, path) {
			parts = append(parts, path, string(data))
		}
		return nil
	})
	return cache.Key(parts...)
}

func (e Executable) isIntact() bool {
	dir := filepath.Dir(e.Path)
	recorded, err := os.ReadFile(filepath.Join(dir, digestFile))
	return err == nil && string(recorded) == digestOf(os.DirFS(dir))
}

// install returns the program from the user's cache if it is there, and otherwise builds it, once however many ask.
// The failure of an optional one is kept too, so that it is not built again in every run.
func (p program) install(ctx context.Context, toolchain *lake.Toolchain, optional bool, announce func()) (Executable, error) {
	dir, err := cache.Dir()
	dir = filepath.Join(dir, "helpers", cache.Key(digestOf(p.source), p.main, toolchain.Dir, toolchain.Version, toolchain.Commit)[:24])
	exe := Executable{Path: p.entry(dir), Kind: Portable}
	if p.native {
		exe.Kind = Fast
	}
	if err == nil && exe.isIntact() {
		return exe, nil
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	defer lock.Close()
	if err == nil {
		if err = os.MkdirAll(dir, 0o755); err == nil {
			_, err = lock.TryLockContext(ctx, 50*time.Millisecond)
		}
	}
	if exe.isScratch = err != nil; exe.isScratch {
		if dir, err = os.MkdirTemp("", "formal-helper-"); err != nil {
			return exe, err
		}
		exe.Path = p.entry(dir)
	}
	if exe.isIntact() {
		return exe, nil
	}
	if failure, err := os.ReadFile(filepath.Join(dir, failureFile)); err == nil && optional {
		return exe, errors.New(string(failure))
	}
	announce()
	// Whatever a killed run left here can go.
	for _, left := range []string{"Formal", digestFile, failureFile} {
		_ = os.RemoveAll(filepath.Join(dir, left))
	}
	if err = p.build(ctx, toolchain, dir); err == nil && p.test != nil {
		err = p.test(ctx, toolchain, exe)
	}
	if err == nil {
		return exe, atomicfile.Write(filepath.Join(dir, digestFile), []byte(digestOf(os.DirFS(dir))))
	}
	if ctx.Err() == nil {
		_ = atomicfile.Write(filepath.Join(dir, failureFile), []byte(err.Error()))
	}
	exe.Release()
	return exe, err
}
