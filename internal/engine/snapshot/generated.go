package snapshot

// A file that a compile reads may itself be built, by another compile or by Lake. Then it can be out of date too.

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/lake"
	"formal/internal/sys/fileaccess"
	"formal/internal/sys/git"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
)

// overwritten stands for the digest of a file that has changed since the compile that made it.
const overwritten = "overwritten"

// madeBy returns the files that a compile has left behind, beside its outputs. One that the user may keep is a source, and is never restored.
func (t *taking) madeBy(ctx context.Context, c *candidate, record *fileaccess.Record) (made map[string]string) {
	if record == nil {
		return nil
	}
	_, code := lake.SideFiles(c.Name, c.Olean)
	for path, replaces := range record.Made() {
		realPath, err := filepath.EvalSymlinks(path)
		if err != nil || path == code || strings.HasPrefix(path, strings.TrimSuffix(c.Olean, "olean")) {
			continue
		}
		if _, wasMade := c.was.Observed.Made[realPath]; replaces && !wasMade && !isDisposable(ctx, realPath) {
			continue
		}
		if made == nil {
			made = map[string]string{}
		}
		switch file := t.book.digests.of(realPath); {
		case file.IsFolder:
		case file.Stamp.Changed > c.now.Trace.Changed:
			made[realPath] = overwritten
		default:
			made[realPath] = file.SHA256
		}
	}
	return made
}

func isInLakeFolder(path string) bool { return strings.Contains(filepath.ToSlash(path), "/.lake/") }

func isDisposable(ctx context.Context, path string) bool {
	if isInLakeFolder(path) {
		return true
	}
	_, err := git.Run(ctx, filepath.Dir(path), "check-ignore", "--quiet", "--", path)
	return err == nil
}

// removeLeftovers removes each file in .lake that a module reads, and that only an earlier compile made. A build from nothing would not find it.
func (t *taking) removeLeftovers(candidates []candidate) {
	leftovers := map[string]string{}
	for _, entry := range t.book.entries {
		maps.Copy(leftovers, entry.Observed.Made)
	}
	for _, c := range candidates {
		for path := range c.now.Observed.Made {
			delete(leftovers, path)
		}
	}
	maps.DeleteFunc(leftovers, func(path, digest string) bool {
		return !isInLakeFolder(path) || t.book.digests.of(path).SHA256 != digest
	})
	if len(leftovers) == 0 {
		return
	}
	for i, c := range candidates {
		for _, file := range c.now.allFiles() {
			if path := t.routes.to(file.Stamp.Path).end; leftovers[path] != "" {
				_ = os.Remove(path)
				candidates[i].interference = interference{standing: stale, path: path}
			}
		}
	}
}

// doubtWriters finds the modules whose compile made a file that a module reads, and which is now another.
func (t *taking) doubtWriters(candidates []candidate) {
	if !slices.ContainsFunc(candidates, func(c candidate) bool { return len(c.now.Observed.Made) > 0 }) {
		return
	}
	isUsed, isListed := map[string]bool{}, map[string]bool{}
	for _, c := range candidates {
		for _, file := range c.now.Files {
			isUsed[t.routes.to(file.Stamp.Path).end] = true
		}
		for path, file := range c.now.Observed.Files {
			path = t.routes.to(path).end
			isUsed[path], isListed[path] = isUsed[path] || !file.IsWritten, isListed[path] || file.IsRead
		}
	}
	for i, c := range candidates {
		for path, digest := range c.now.Observed.Made {
			if isUsed[path] && t.book.digests.of(path).SHA256 != digest || isListed[filepath.Dir(path)] && !stamp.Of(path).Exists() {
				candidates[i].interference = interference{standing: doubtful, path: path}
			}
		}
	}
}

// refuseUndeclaredOutputs fails if a compile used a program or a module of the user's that nothing makes Lake bring up to date.
func (t *taking) refuseUndeclaredOutputs(ctx context.Context, candidates []candidate) error {
	for _, c := range candidates {
		files := c.now.Observed.Files
		for _, path := range slices.Sorted(maps.Keys(files)) {
			trace := lake.TraceFile(files[path].RealPath)
			if !files[path].IsRead || !stamp.Of(trace).Exists() || t.origin(t.finder.Layout, trace) > Neighbour {
				continue
			}
			if !t.isKeptCurrent(ctx, files[path].RealPath) {
				return fmt.Errorf("compiling %s uses %s, which may be out of date\n  name its target in `needs` of the library, so that Lake builds it first", c.Name, files[path].RealPath)
			}
		}
	}
	return nil
}

// isKeptCurrent takes a file that has a trace. It is false for a module or a program that was no part of the build.
func (t *taking) isKeptCurrent(ctx context.Context, output string) bool {
	if strings.HasSuffix(output, ".olean") {
		return slices.ContainsFunc(slices.Collect(maps.Values(t.built)), func(m Module) bool { return t.routes.to(m.Olean).end == output })
	}
	if filepath.Base(filepath.Dir(output)) != "bin" {
		return true
	}
	jobs := lists.Filter(t.build.Jobs, func(job string) bool { return strings.HasSuffix(job, ":exe") })
	if len(jobs) == 0 || slices.Contains(jobs, filepath.Base(output)+":exe") {
		return len(jobs) > 0
	}
	programs, _ := lake.Query[string](ctx, &t.Workspace, jobs...)
	return slices.ContainsFunc(programs, func(program string) bool { return t.routes.to(from(t.Root, program)).end == output })
}
