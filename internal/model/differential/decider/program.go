package decider

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"formal/internal/sys/proc"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"
)

// Process runs the command that prepare returns.
func Process(prepare func() *exec.Cmd) Program {
	return func(ctx context.Context, stderr io.Writer) (Running, error) {
		stdin, in, err := os.Pipe()
		if err != nil {
			return Running{}, err
		}
		defer stdin.Close()
		context.AfterFunc(ctx, func() { _ = in.Close() })
		out, stdout, err := os.Pipe()
		if err != nil {
			return Running{}, err
		}
		defer stdout.Close()
		cmd := prepare()
		cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
		process, err := proc.Start(ctx, cmd)
		if err != nil {
			_ = out.Close()
			return Running{}, err
		}
		return Running{in: in, out: out, wait: process.Wait}, nil
	}
}

// WASI compiles a WASI preview 1 command, to be run in this process until ctx
// ends. It sees its standard streams, clocks and randomness, and nothing else.
func WASI(ctx context.Context, path string) (Program, error) {
	code, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	counting, ok := interruptible(code)
	if ok {
		code = counting
	}
	// Debugging information describes the code as it was before the count went in.
	settings := wazero.NewRuntimeConfig().WithCloseOnContextDone(!ok).WithDebugInfoEnabled(!ok)
	if dir, err := os.UserCacheDir(); err == nil {
		if cache, err := wazero.NewCompilationCacheWithDir(filepath.Join(dir, "formal", "wasi")); err == nil {
			settings = settings.WithCompilationCache(cache)
		}
	}
	runtime := wazero.NewRuntimeWithConfig(ctx, settings)
	context.AfterFunc(ctx, func() { _ = runtime.Close(context.Background()) })
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, runtime); err != nil {
		return nil, err
	}
	module, err := runtime.CompileModule(ctx, code)
	if err != nil {
		return nil, fmt.Errorf("%s is not a WebAssembly module: %w", path, err)
	}
	if module.ExportedFunctions()["_start"] == nil {
		return nil, fmt.Errorf("%s is not a WASI command: it exports no `_start`", path)
	}
	return func(ctx context.Context, stderr io.Writer) (Running, error) {
		stdin, in := io.Pipe()
		out, stdout := io.Pipe()
		settings := wazero.NewModuleConfig().WithName("").WithStartFunctions().WithArgs(filepath.Base(path)).
			WithStdin(stdin).WithStdout(stdout).WithStderr(stderr).
			WithRandSource(rand.Reader).WithSysWalltime().WithSysNanotime().WithNanosleep(sleepUntilDone(ctx))
		ended := make(chan error, 1)
		go func() {
			err := runModule(ctx, runtime, module, settings)
			_, _ = stdin.Close(), stdout.Close()
			ended <- err
		}()
		return Running{in: in, out: out, wait: sync.OnceValue(func() error { return <-ended })}, nil
	}, nil
}

func runModule(ctx context.Context, runtime wazero.Runtime, module wazero.CompiledModule, settings wazero.ModuleConfig) error {
	instance, err := runtime.InstantiateModule(ctx, module, settings)
	if err != nil {
		return err
	}
	defer instance.Close(ctx)
	if stop, ok := instance.ExportedGlobal(stopExport).(api.MutableGlobal); ok {
		defer context.AfterFunc(ctx, func() { stop.Set(1) })()
	}
	_, err = instance.ExportedFunction("_start").Call(ctx)
	if exit, ok := errors.AsType[*sys.ExitError](err); ok && exit.ExitCode() == 0 {
		return nil
	}
	return err
}

func sleepUntilDone(ctx context.Context) func(nanoseconds int64) {
	return func(nanoseconds int64) {
		select {
		case <-ctx.Done():
		case <-time.After(time.Duration(nanoseconds)):
		}
	}
}
