package snapshot

import (
	"bytes"
	"context"
	"crypto/sha256"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"formal/internal/engine/cache"
	"formal/internal/lean/lake"
	oleanfile "formal/internal/lean/olean"
	"formal/internal/sys/parallel"
	"formal/internal/sys/stamp"
)

// A digestMemo remembers the digests of compiled files, by path.
type digestMemo map[string]fileDigest

type fileDigest struct {
	Stamp  stamp.Stamp
	SHA256 string
}

// outputsOf lists a module's compiled files. Under the module system, proofs are only in the private part.
func outputsOf(olean string) []string {
	return append(oleanfile.Parts(olean), codeOf(olean))
}

func codeOf(olean string) string { return strings.TrimSuffix(olean, "olean") + "ir" }

func (t *taking) knownDigests() digestMemo {
	memo := digestMemo{}
	t.Store.Get(t.key("digests"), &memo)
	return memo
}

// examineOutputs reads each output that known lacks, once, and returns its digest. It deletes and returns those
// that are not what Lake's trace records: Lake itself would accept a truncated file, or one left by a build that was killed.
func (t *taking) examineOutputs(ctx context.Context, known digestMemo) (fresh []fileDigest, damaged []string, err error) {
	for _, file := range t.snapshot.Outputs {
		if file.Exists() && known[file.Path].Stamp != file {
			fresh = append(fresh, fileDigest{Stamp: file})
		}
	}
	var mutex sync.Mutex
	buffers := make([]bytes.Buffer, t.Jobs)
	err = parallel.Each(ctx, t.Jobs, len(fresh), 4, func(worker, i int) error {
		file, content := fresh[i].Stamp, &buffers[worker]
		base, kind := splitOutput(file.Path)
		trace := stamp.Of(base + ".trace")
		isSuspect := t.Confine == nil && trace.Exists() && file.Changed >= trace.Changed
		if !isSuspect && t.Store == nil {
			return nil
		}
		if readInto(content, file.Path) != nil {
			return ErrMoved
		}
		digest := sha256.Sum256(content.Bytes())
		fresh[i].SHA256 = string(digest[:])
		if isSuspect && !traceRecords(trace.Path, kind, content.Bytes()) {
			mutex.Lock()
			defer mutex.Unlock()
			damaged = append(damaged, file.Path)
		}
		return nil
	})
	for _, path := range damaged {
		base, _ := splitOutput(path)
		for _, file := range []string{path, path + ".hash", base + ".trace"} {
			_ = os.Remove(file)
		}
	}
	return fresh, damaged, err
}

func readInto(content *bytes.Buffer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	content.Reset()
	_, err = content.ReadFrom(file)
	return err
}

// splitOutput returns an output's path without its extensions, and those.
func splitOutput(path string) (base, kind string) {
	at := strings.LastIndex(path, ".olean")
	if strings.HasSuffix(path, ".ir") {
		at = len(path) - len(".ir")
	}
	return path[:at], path[at:]
}

// traceRecords reports whether a trace has this content for an output. A part that it does not list is left over
// from an earlier form of the module.
func traceRecords(tracePath, kind string, content []byte) bool {
	data, _ := os.ReadFile(tracePath)
	records := func(hash string) bool { return strings.Contains(string(data), hash+kind+`"`) }
	return !records("") || slices.ContainsFunc(lake.OutputHashes(content), records)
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
			parts = append(parts, files...)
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

// keepDigests brings known up to date, and stores it.
func (t *taking) keepDigests(known digestMemo, fresh []fileDigest) error {
	for _, file := range t.snapshot.Outputs {
		if !file.Exists() {
			delete(known, file.Path)
		}
	}
	if len(fresh) == 0 || t.Store == nil {
		return nil
	}
	if !stamp.Hold(t.snapshot.Outputs) {
		return ErrMoved
	}
	maps.DeleteFunc(known, func(path string, _ fileDigest) bool { return !stamp.Of(path).Exists() })
	for _, digest := range fresh {
		known[digest.Stamp.Path] = digest
	}
	t.Store.Put(t.key("digests"), known)
	return nil
}
