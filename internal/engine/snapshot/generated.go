package snapshot

// A file that a compile reads may itself be built, by another compile or by Lake. Then it can be out of date too.

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/lake"
	"formal/internal/sys/fileaccess"
	"formal/internal/sys/stamp"
)

// overwritten stands for the digest of a file that has changed since the compile that made it.
const overwritten = "overwritten"

// madeBy returns the files that a compile has left behind, beside its outputs. One that the user may keep is a source, and is never restored.
func (t *taking) madeBy(ctx context.Context, c *candidate, record *fileaccess.Record) (made, rewritten map[string]string) {
	if record == nil {
		return nil, nil
	}
	made, rewritten = map[string]string{}, map[string]string{}
	_, code := lake.SideFiles(c.Name, c.Olean)
	outputs := []string{t.routes.to(strings.TrimSuffix(c.Olean, "olean")).end, t.routes.to(code).end}
	for path, left := range t.leftBy(record) {
		if strings.HasPrefix(path, outputs[0]) || path == outputs[1] {
			continue
		}
		content, changed := t.contentAt(path)
		if changed > stamp.Of(lake.TraceFile(c.Olean)).Changed {
			content = overwritten
		}
		if _, wasMade := c.was.Observed.Made[path]; left.Replaces && !wasMade && !t.isDisposable(ctx, path) {
			rewritten[path] = content
		} else {
			made[path] = content
		}
	}
	return made, rewritten
}

// contentAt returns the digest of a file or the target of a link, and when that last changed. A folder has neither.
func (t *taking) contentAt(path string) (content string, changed int64) {
	if target, err := os.Readlink(path); err == nil {
		return target, stamp.Placed(path)
	}
	if file := t.book.digests.of(path); !file.IsFolder {
		return file.SHA256, file.Stamp.Changed
	}
	return "", 0
}

// doubtWriters finds the modules whose compile made a file that a module reads, and which is now another.
func (t *taking) doubtWriters(candidates []candidate) {
	if !slices.ContainsFunc(candidates, func(c candidate) bool { return len(c.now.Observed.Made) > 0 }) {
		return
	}
	isUsed, isListed := map[string]bool{}, map[string]bool{}
	use := func(path string) {
		route := t.routes.to(path)
		for _, path := range append(route.links(), route.end) {
			isUsed[path] = true
		}
	}
	for _, c := range candidates {
		for _, file := range c.now.Files {
			use(file.Stamp.Path)
		}
		for path, file := range c.now.Observed.Files {
			// It may have removed what another compile made.
			if !file.IsWritten || !file.Digest.Stamp.Exists() {
				use(path)
			}
			if file.IsRead {
				isListed[t.routes.to(path).end] = true
			}
		}
	}
	for i, c := range candidates {
		for path, digest := range c.now.Observed.Made {
			if !isUsed[path] && !isListed[filepath.Dir(path)] {
				continue
			}
			if now, _ := t.contentAt(path); isUsed[path] && now != digest || nearestEntry(path) != path {
				candidates[i].interference = interference{standing: doubtful, path: path}
			}
		}
	}
}

// refuseUndeclaredModules fails if a compile read a module of the user's that was no part of the build.
func (t *taking) refuseUndeclaredModules(candidates []candidate) error {
	for _, c := range candidates {
		for _, path := range slices.Sorted(maps.Keys(c.now.Observed.Files)) {
			file := c.now.Observed.Files[path]
			trace := lake.TraceFile(file.RealPath)
			if !file.IsRead || !strings.HasSuffix(file.RealPath, ".olean") || !stamp.Of(trace).Exists() || t.origin(t.finder.Layout, trace) > Neighbour {
				continue
			}
			if !slices.ContainsFunc(slices.Collect(maps.Values(t.built)), func(m Module) bool { return t.routes.to(m.Olean).end == file.RealPath }) {
				return undeclared(c.Name.String(), file.RealPath)
			}
		}
	}
	return nil
}
