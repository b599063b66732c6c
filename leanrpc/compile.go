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

	"formal/internal/lean/lake"
	"formal/internal/sys/proc"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

var importLine = regexp.MustCompile(`(?m)^import (Formal\S+)`)

// modules returns the imports of the program's main module and of all that it imports, by path without the extension.
func (p program) modules() map[string][]string {
	imports := map[string][]string{}
	for open := []string{"Formal/" + p.main}; len(open) > 0; open = open[1:] {
		if _, seen := imports[open[0]]; seen {
			continue
		}
		text, _ := fs.ReadFile(p.source, open[0]+".lean")
		imports[open[0]] = nil
		for _, match := range importLine.FindAllSubmatch(text, -1) {
			imports[open[0]] = append(imports[open[0]], strings.ReplaceAll(string(match[1]), ".", "/"))
		}
		open = append(open, imports[open[0]]...)
	}
	return imports
}

// runTool runs one of the toolchain's programs in dir. A failure carries what it printed.
func runTool(ctx context.Context, toolchain *lake.Toolchain, dir, tool string, args ...string) error {
	var log bytes.Buffer
	cmd := toolchain.Command(dir, toolchain.Tool(tool), args...)
	cmd.Env = append(cmd.Env, "LEAN_PATH=.")
	cmd.Stdout, cmd.Stderr = &log, &log
	if err := proc.Run(ctx, cmd); err != nil {
		return fmt.Errorf("%s: %w\n%.2000s", tool, err, &log)
	}
	return nil
}

// build compiles the program into dir, each module as soon as its imports are elaborated.
func (p program) build(ctx context.Context, toolchain *lake.Toolchain, dir string) error {
	if err := os.CopyFS(dir, p.source); err != nil {
		return err
	}
	slots := semaphore.NewWeighted(int64(runtime.NumCPU()))
	group, together := errgroup.WithContext(ctx)
	run := func(tool string, args ...string) error {
		if err := slots.Acquire(together, 1); err != nil {
			return err
		}
		defer slots.Release(1)
		return runTool(together, toolchain, dir, tool, args...)
	}
	modules, elaborated := p.modules(), map[string]chan struct{}{}
	for module := range modules {
		elaborated[module] = make(chan struct{})
	}
	for module, imports := range modules {
		group.Go(func() error {
			for _, imported := range imports {
				select {
				case <-elaborated[imported]:
				case <-together.Done():
					return together.Err()
				}
			}
			// Warnings of another release would crowd out its errors.
			if err := run("lean", "-Dlinter.deprecated=false", module+".lean", "-o", module+".olean", "-c", module+".c"); err != nil {
				return err
			}
			if close(elaborated[module]); !p.native {
				return nil
			}
			return run("leanc", "-c", "-O0", "-DNDEBUG", module+".c", "-o", module+".o")
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if !p.native {
		return os.WriteFile(p.entry(dir), []byte("import Formal."+p.main+"\n"), 0o644)
	}
	// Linking against the shared library takes a second; statically, ten.
	args := []string{"-leanshared", "-o", p.entry(dir), "-rdynamic", "-Xlinker", "-rpath", "-Xlinker", toolchain.LibDir(),
		"-Xlinker", "-rpath", "-Xlinker", filepath.Dir(toolchain.LibDir())}
	for module := range modules {
		args = append(args, module+".o")
	}
	if err := runTool(ctx, toolchain, dir, "leanc", append(args, "-lInit_shared", "-lleanshared_2", "-lleanshared_1", "-lleanshared")...); err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(dir, "Formal"))
}
