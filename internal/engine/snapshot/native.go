package snapshot

// A compile may load a shared library or run a program that Lake built. Lake trusts such an output by its trace, even if a
// compiler that outlived its build has replaced it. And it hashes neither the weak arguments, nor a file that an argument names.

import (
	"maps"
	"slices"
	"strings"

	"formal/internal/engine/cache"
	"formal/internal/lean/lake"
	"formal/internal/sys/stamp"
)

// nativeLedger holds the state of each native output that is believed, by a digest of its trace.
const nativeLedger = ".lake/formal-native"

type nativeState struct {
	Output stamp.Stamp
	// Inputs covers those that Lake does not hash.
	Inputs string
}

// findStaleNative returns the object files, shared libraries and programs that must be made again.
func (t *taking) findStaleNative() (outputs []string, err error) {
	if !slices.ContainsFunc(t.build.Jobs, func(job string) bool { return nativeJob.MatchString(job) || strings.HasSuffix(job, ":exe") }) {
		return nil, nil
	}
	known, believed := readEntries[nativeState](t.Root, nativeLedger), map[string]nativeState{}
	var linked []string
	isAnyDamaged := false
	for _, libDir := range t.LibDirs {
		p := t.packages.around(Module{Olean: libDir})
		if isCommon(p.Dependency) {
			continue
		}
		for _, trace := range lake.NativeTraces(libDir) {
			key := cache.Key(string(trace.Text))
			was, isKnown := known[key]
			now, isDated := t.stateOfNative(p, trace)
			isDamaged := was.Output != now.Output && t.hashIsKnown() && trace.IsContradicted()
			if isAnyDamaged = isAnyDamaged || isDamaged; trace.IsLinked() {
				linked = append(linked, trace.Output)
			}
			if isDamaged || isKnown && was.Inputs != now.Inputs || !isKnown && isDated {
				outputs = append(outputs, trace.Output)
			} else {
				believed[key] = now
			}
		}
	}
	// A link records the hash that an object file should have had.
	if isAnyDamaged {
		outputs = append(outputs, linked...)
	}
	if maps.Equal(known, believed) {
		return outputs, nil
	}
	return outputs, writeEntries(t.Root, nativeLedger, believed)
}

// stateOfNative also says whether times leave it open that the output was made from other inputs.
func (t *taking) stateOfNative(p configuredPackage, trace lake.NativeTrace) (state nativeState, isDated bool) {
	files := trace.UnhashedInputs(&t.Workspace)
	digests := t.book.digests.ofAll(files)
	if p.hasWeakNativeArguments {
		digests = append(digests, t.book.digests.of(p.Lakefile()).SHA256)
	}
	state = nativeState{stamp.Of(trace.Output), cache.Key(digests...)}
	written := stamp.Of(lake.TraceFile(trace.Output))
	if !trace.RanHere() || keptTimes(written) {
		return state, p.Revision == ""
	}
	return state, slices.ContainsFunc(stamp.All(append(files, p.Lakefile())), func(file stamp.Stamp) bool { return file.Changed >= written.Changed })
}
