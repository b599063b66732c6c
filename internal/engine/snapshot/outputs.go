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
	"formal/leanrpc"
)

// A digestMemo remembers the digests of compiled files, by path.
type digestMemo map[string]fileDigest

type fileDigest struct {
	Stamp    stamp.Stamp
	SHA256   string
	IsFolder bool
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

// examineOutputs reads each output that known lacks, once, and returns its digest. It also returns the .olean of each module
// with one that is not what Lake's trace records: Lake itself would accept a truncated file, or one left by a build that was killed.
func (t *taking) examineOutputs(ctx context.Context, known digestMemo) (fresh []fileDigest, damaged []string, err error) {
	var mutex sync.Mutex
	modules, buffers, hashIsKnown := slices.Collect(maps.Values(t.built)), make([]bytes.Buffer, t.Jobs), sync.OnceValue(t.hashIsKnown)
	stamps := map[string]stamp.Stamp{}
	for _, file := range t.snapshot.Outputs {
		stamps[file.Path] = file
	}
	err = parallel.Each(ctx, t.Jobs, len(modules), 1, func(worker, i int) error {
		module, content := modules[i], &buffers[worker]
		written := stamp.Of(lake.TraceFile(module.Olean))
		readTrace := sync.OnceValue(func() lake.Trace { return lake.ReadTrace(module.Olean) })
		// A restore that was cut short may have replaced only the trace.
		isRetraced := known[written.Path].Stamp != written && written.Exists()
		if isRetraced {
			mutex.Lock()
			fresh = append(fresh, fileDigest{Stamp: written})
			mutex.Unlock()
		}
		for _, path := range outputsOf(module.Olean) {
			file := stamps[path]
			isKnown := known[path].Stamp == file
			if !file.Exists() || isKnown && !isRetraced {
				continue
			}
			trace := readTrace()
			// A copy of the build folder hides which came last.
			isLater := file.Changed >= written.Changed || file.Modified > written.Modified
			isSuspect := t.Confine == nil && written.Exists() && (isKnown || isLater || trace.Fetched || module.IsEdited())
			if !isSuspect && t.Store == nil {
				continue
			}
			if readInto(content, path) != nil {
				return ErrMoved
			}
			digest, extension, isDamaged := sha256.Sum256(content.Bytes()), path[len(module.Olean)-len(".olean"):], false
			switch {
			// A part that the trace does not list is left over from an earlier form of the module.
			case !isSuspect || len(trace.Outputs) > 0 && trace.Outputs[extension] == "" || trace.Records(extension, content.Bytes()):
			case hashIsKnown() || isKnown && module.IsEdited():
				isDamaged = true
			// Lake writes a trace after the outputs that it compiles, and before those that it fetches.
			case trace.Fetched:
				isDamaged = module.IsEdited() && file.Changed < written.Changed
			default:
				isDamaged = module.IsEdited() && file.Modified > written.Modified
			}
			mutex.Lock()
			if fresh = append(fresh, fileDigest{Stamp: file, SHA256: string(digest[:])}); isDamaged {
				damaged = append(damaged, module.Olean)
			}
			mutex.Unlock()
		}
		return nil
	})
	return fresh, damaged, err
}

// hashIsKnown reports whether this release of Lake hashes outputs in a way that we know: some output bears it out, or it is the one that is tested.
func (t *taking) hashIsKnown() bool {
	const enough = 16
	tried := 0
	for _, module := range t.built {
		for _, extension := range []string{".ilean", ".olean"} {
			content, err := os.ReadFile(strings.TrimSuffix(module.Olean, ".olean") + extension)
			if err == nil && lake.ReadTrace(module.Olean).Records(extension, content) {
				return true
			}
		}
		if tried++; tried == enough {
			break
		}
	}
	return t.Toolchain.Version == leanrpc.TestedRelease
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

// stampOutputs comes before anything reads them, so that a later change cannot go unseen.
func (t *taking) stampOutputs() {
	t.snapshot.Outputs = nil
	for _, module := range t.built {
		t.snapshot.Outputs = append(t.snapshot.Outputs, stamp.All(module.results())...)
	}
}

func (t *taking) keyModules(ctx context.Context, known digestMemo) {
	modules := t.snapshot.Modules
	contents := make([]string, len(modules))
	for i, module := range modules {
		parts := []string{module.Name.String(), strconv.Itoa(int(module.Origin)), strconv.FormatBool(module.InCheckout), t.Toolchain.Version, t.Toolchain.Commit}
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
