package lake

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/leanname"
	"formal/internal/sys/proc"
)

// A Build is the outcome of building some modules.
type Build struct {
	// Failures holds the modules asked for whose outputs do not match their source.
	Failures map[leanname.Name]Failure
	// Jobs names all that Lake built or found up to date: modules, their imports, and any other targets.
	Jobs []string
	// Fresh holds the jobs that were not skipped for a failed import.
	Fresh map[string]bool
	// Compiled holds the jobs for which Lake ran Lean or another tool.
	Compiled map[string]bool
	// Broken holds the modules that have errors of their own.
	Broken []leanname.Name
}

// A Failure says why a module has no usable output.
type Failure struct {
	// Reason completes "module M …".
	Reason string
	// Log holds Lean's errors; File, Line and Column are those of the first.
	Log          string
	File         string
	Line, Column int
}

// Build builds the modules. Lake's exit status alone decides that one is fresh;
// its log only says which to ask about, and why the others failed.
func (w *Workspace) Build(ctx context.Context, modules []leanname.Name, progress func(done, total int)) (*Build, error) {
	build := &Build{Failures: map[leanname.Name]Failure{}, Compiled: map[string]bool{}}
	modules = slices.Clone(modules)
	for len(modules) > 0 {
		log, ok, err := w.runBuild(ctx, modules, progress, "--verbose", "--log-level=error")
		if err != nil {
			return nil, err
		}
		build.Jobs, build.Fresh = log.jobs, log.fresh
		maps.Copy(build.Compiled, log.compiled)
		if ok {
			break
		}
		// A module of no library stops the whole call.
		match := unknownModule.FindStringSubmatch(log.otherLines.String())
		if at := slices.IndexFunc(modules, func(m leanname.Name) bool { return match != nil && m.String() == match[1] }); at >= 0 {
			build.Failures[modules[at]] = Failure{Reason: "belongs to no library of the workspace"}
			modules = slices.Delete(modules, at, at+1)
			continue
		}
		if len(log.errors) == 0 {
			return nil, fmt.Errorf("`lake build` failed:\n%s", strings.TrimSpace(log.otherLines.String()))
		}
		if err := w.refused(log); err != nil {
			return nil, err
		}
		return build, w.collectFailures(ctx, modules, log, build)
	}
	return build, nil
}

// collectFailures finds the modules that a failed build left stale, and the errors that are to blame for each.
func (w *Workspace) collectFailures(ctx context.Context, modules []leanname.Name, log *buildLog, build *Build) error {
	var reportedFresh, stale []leanname.Name
	for _, module := range modules {
		if log.fresh[module.String()] {
			reportedFresh = append(reportedFresh, module)
		} else {
			stale = append(stale, module)
		}
	}
	more, err := w.Stale(ctx, reportedFresh)
	if err != nil {
		return err
	}
	stale = append(stale, more...)
	for _, job := range log.failed {
		if name, err := leanname.Parse(job); err == nil {
			build.Broken = append(build.Broken, name)
		}
	}
	var imports [][]string
	if len(log.failed) > 1 {
		// A bad import fails this query too; then every error is shown.
		imports, _ = query[[]string](ctx, w, stale, "transImports")
	}
	for i, module := range stale {
		causes := log.failed
		if _, own := log.errors[module.String()]; own {
			causes = []string{module.String()}
		} else if imports != nil {
			causes = slices.DeleteFunc(slices.Clone(causes), func(job string) bool { return !slices.Contains(imports[i], job) })
		}
		build.Failures[module] = log.failure(causes)
	}
	return nil
}

// Stale returns those of the modules that Lake does not find up to date.
func (w *Workspace) Stale(ctx context.Context, modules []leanname.Name) ([]leanname.Name, error) {
	if len(modules) == 0 {
		return nil, nil
	}
	if _, ok, err := w.runBuild(ctx, modules, func(int, int) {}, "--no-build", "--log-level=error"); ok || err != nil {
		return nil, err
	}
	if len(modules) == 1 {
		return modules, nil
	}
	half := len(modules) / 2
	first, err := w.Stale(ctx, modules[:half:half])
	if err != nil {
		return nil, err
	}
	second, err := w.Stale(ctx, modules[half:])
	return append(first, second...), err
}

// Locate returns the source and the compiled file that Lake takes for a module.
func (w *Workspace) Locate(ctx context.Context, module leanname.Name) (source, olean string, ok bool) {
	sources, err1 := query[string](ctx, w, []leanname.Name{module}, "lean")
	oleans, err2 := query[string](ctx, w, []leanname.Name{module}, "olean")
	if err1 != nil || err2 != nil {
		return "", "", false
	}
	// After a link, `..` does not lead back.
	if source = sources[0]; slices.Contains(strings.Split(filepath.ToSlash(source), "/"), "..") && filepath.IsAbs(source) {
		source, err1 = filepath.EvalSymlinks(source)
	}
	return join(w.Root, source), join(w.Root, oleans[0]), err1 == nil
}

func query[T any](ctx context.Context, w *Workspace, modules []leanname.Name, facet string) ([]T, error) {
	var targets []string
	for _, module := range modules {
		targets = append(targets, "+"+module.String()+":"+facet)
	}
	return Query[T](ctx, w, targets...)
}

// Query builds Lake targets and returns the result of each, such as its file.
func Query[T any](ctx context.Context, w *Workspace, targets ...string) ([]T, error) {
	answer, err := w.run(ctx, append([]string{"query", "--json", "--quiet"}, targets...)...)
	if err != nil {
		return nil, err
	}
	results := make([]T, len(targets))
	decoder := json.NewDecoder(strings.NewReader(answer))
	for i := range results {
		if err := decoder.Decode(&results[i]); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func (w *Workspace) runBuild(ctx context.Context, modules []leanname.Name, progress func(done, total int), flags ...string) (log *buildLog, ok bool, err error) {
	args := append([]string{"build"}, flags...)
	for _, module := range modules {
		args = append(args, "+"+module.String())
	}
	cmd, done, err := w.command(args...)
	if err != nil {
		return nil, false, err
	}
	defer done()
	reader, writer := io.Pipe()
	cmd.Stdout, cmd.Stderr = writer, writer
	parsed := make(chan *buildLog)
	go func() { parsed <- parseLog(reader, progress) }()
	err = proc.Run(ctx, cmd)
	_ = writer.Close()
	log = <-parsed
	var exit *exec.ExitError
	if errors.As(err, &exit) && exit.Exited() {
		return log, false, nil
	}
	if err != nil {
		return nil, false, fmt.Errorf("`lake build`: %w", err)
	}
	return log, true, nil
}
