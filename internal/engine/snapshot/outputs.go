package snapshot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"io"
	"maps"
	"os"
	"strconv"
	"strings"

	"formal/internal/engine/cache"
	"formal/internal/sys/stamp"

	"golang.org/x/sync/errgroup"
)

// A digestMemo remembers the digests of compiled files, by path.
type digestMemo map[string]fileDigest

type fileDigest struct {
	Stamp  stamp.Stamp
	SHA256 string
}

// outputsOf lists a module's compiled files. Under the module system, proofs are only in the private part.
func outputsOf(olean string) []string {
	return []string{olean, olean + ".server", olean + ".private", codeOf(olean)}
}

func codeOf(olean string) string { return strings.TrimSuffix(olean, "olean") + "ir" }

func (t *taking) knownDigests() digestMemo {
	memo := digestMemo{}
	t.Store.Get(t.key("digests"), &memo)
	return memo
}

// removeDamaged deletes the outputs that are not the ones that Lake's trace records, and returns them.
// Lake itself would accept a truncated file, or one left by a build that was killed.
func (t *taking) removeDamaged(ctx context.Context, known digestMemo) (damaged []string, err error) {
	if t.Confine != nil {
		return nil, nil
	}
	var suspects, traces []string
	for _, module := range t.built {
		trace := stamp.Of(strings.TrimSuffix(module.Olean, "olean") + "trace")
		for _, path := range outputsOf(module.Olean) {
			if file := stamp.Of(path); trace.Exists() && file.Changed >= trace.Changed && known[path].Stamp != file {
				suspects, traces = append(suspects, path), append(traces, trace.Path)
			}
		}
	}
	if len(suspects) == 0 {
		return nil, nil
	}
	hashes, err := t.inspector.Hash(ctx, suspects)
	if err != nil {
		return nil, err
	}
	for i, path := range suspects {
		data, _ := os.ReadFile(traces[i])
		// A part that the trace does not list is left over from an earlier form of the module.
		_, kind, _ := strings.Cut(strings.TrimPrefix(path, strings.TrimSuffix(traces[i], ".trace")), ".")
		if trace := string(data); strings.Contains(trace, "."+kind+`"`) && !strings.Contains(trace, hashes[i]+"."+kind+`"`) {
			damaged = append(damaged, path)
			for _, file := range []string{path, path + ".hash", traces[i]} {
				_ = os.Remove(file)
			}
		}
	}
	return damaged, nil
}

// stampOutputs comes before anything reads them, so that a later change cannot go unseen.
func (t *taking) stampOutputs() {
	t.snapshot.Outputs = nil
	for _, module := range t.built {
		t.snapshot.Outputs = append(t.snapshot.Outputs, stamp.All(outputsOf(module.Olean))...)
	}
}

func (t *taking) keyModules(ctx context.Context, known digestMemo) {
	modules := t.snapshot.Modules
	contents := make([]string, len(modules))
	for i, module := range modules {
		parts := []string{module.Name.String(), strconv.Itoa(int(module.Origin)), t.Toolchain.Version, t.Toolchain.Commit}
		if module.Origin != Toolchain {
			var files []string
			for _, path := range outputsOf(module.Olean) {
				files = append(files, known[path].SHA256)
			}
			if parts = append(parts, files...); module.Origin <= Neighbour && t.Store != nil {
				modules[i].Digest = cache.Key(files[:oleanParts]...)
			}
		}
		contents[i] = cache.Key(parts...)
	}
	var outlines map[string]string
	if t.reads && t.Store != nil {
		outlines = t.outlineDigests(ctx, contents)
	}
	for i := range modules {
		module := &modules[i]
		if module.Key = contents[i]; module.Origin == Toolchain {
			continue
		}
		whole, outline := []string{contents[i]}, []string{contents[i]}
		if digest, ok := outlines[contents[i]]; ok {
			// Under the module system the code of notations is in a file of its own.
			outline = []string{module.Name.String(), digest, known[codeOf(module.Olean)].SHA256, t.Toolchain.Version, t.Toolchain.Commit}
		}
		for _, imported := range module.Imports {
			whole, outline = append(whole, modules[imported].Key), append(outline, modules[imported].OutlineKey())
		}
		module.Key, module.Outline = cache.Key(whole...), cache.Key(outline...)
	}
}

// digestOutputs returns the digests that known lacks.
func (t *taking) digestOutputs(ctx context.Context, known digestMemo) (fresh []*fileDigest, err error) {
	var group errgroup.Group
	group.SetLimit(t.Helpers.Jobs)
	for _, file := range t.snapshot.Outputs {
		if t.Store != nil && file.Exists() && known[file.Path].Stamp != file && ctx.Err() == nil {
			digest := &fileDigest{Stamp: file}
			fresh = append(fresh, digest)
			group.Go(digest.compute)
		}
	}
	return fresh, cmp.Or(group.Wait(), ctx.Err())
}

// keepDigests brings known up to date, and stores it.
func (t *taking) keepDigests(known digestMemo, fresh []*fileDigest) error {
	for _, file := range t.snapshot.Outputs {
		if !file.Exists() {
			delete(known, file.Path)
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	if !stamp.Hold(t.snapshot.Outputs) {
		return ErrMoved
	}
	maps.DeleteFunc(known, func(path string, _ fileDigest) bool { return !stamp.Of(path).Exists() })
	for _, digest := range fresh {
		known[digest.Stamp.Path] = *digest
	}
	t.Store.Put(t.key("digests"), known)
	return nil
}

func (d *fileDigest) compute() error {
	file, err := os.Open(d.Stamp.Path)
	if err != nil {
		return ErrMoved
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	d.SHA256 = string(hash.Sum(nil))
	return err
}
