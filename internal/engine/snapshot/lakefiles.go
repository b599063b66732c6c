package snapshot

// Lake keeps a compiled lakefile.lean until its text changes. But it hashes the text before it reads it, and the result
// holds the package's folder and what other files said. So one is believed only if we had it compiled, and all those are the same now.

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"formal/internal/engine/cache"
	"formal/internal/lean/lake"
	"formal/internal/sys/atomicfile"
	"formal/internal/sys/stamp"
)

// lakefileLedger holds, by package, the key of the compiled lakefile that is believed.
const lakefileLedger = ".lake/formal-lakefiles"

var takesOptions = regexp.MustCompile(`get_config\?|optsExt`)

// A lakefileState is a compiled lakefile.lean and the files that it may have read, at one moment.
type lakefileState struct {
	// inputs covers what it is compiled from, and key also the result and the folder.
	inputs, key      string
	read             []stamp.Stamp
	computed, writes bool
	seen             time.Time
}

// mayHaveChangedSince also sees what was undone, by the folders and links on the way to each file.
func (s lakefileState) mayHaveChangedSince(before lakefileState, root string) bool {
	known := routes{}
	return slices.ContainsFunc(s.read, func(file stamp.Stamp) bool {
		return known.lastChangeAt(file.Path, filepath.Join(root, ".lake")) >= before.seen.UnixNano()
	})
}

// stateOf returns false for a git dependency's lakefile that reads no file, and names neither its folder nor an option.
func (p *Project) stateOf(lakefile lake.Lakefile) (state lakefileState, watched bool) {
	text, _ := os.ReadFile(lakefile.Source)
	use := fileUseOf(text, lakefile.IsEdited)
	var requirers []string
	if takesOptions.Match(text) {
		requirers = lakefile.Requirers
	}
	if len(use.Included)+len(use.DataFiles)+len(requirers) == 0 && !lakefile.IsEdited && !bytes.Contains(text, []byte("__dir__")) {
		return state, false
	}
	if use.Literals = append(use.Literals, use.DataFiles...); !use.Reads {
		use.Literals = nil
	}
	files, paths := filesOf(p.Root, lakefile.Source, use)
	digests, entry := digestMemo{}, provenance{Files: map[string]fileDigest{}}
	for name, path := range files {
		entry.Files[name] = digests.of(path)
	}
	folder, _ := filepath.EvalSymlinks(filepath.Dir(lakefile.Source))
	inputs := cache.Key(slices.Concat([]string{string(text)}, entry.fileDigests(), digests.ofAll(requirers))...)
	key := cache.Key(append(digests.ofAll(lakefile.Compiled), inputs, folder)...)
	return lakefileState{inputs, key, stamp.All(append(paths, lakefile.Source)), use.Computed && lakefile.IsEdited, use.Writes, time.Now()}, true
}

// lakefileInputs returns the digest of what a package's lakefile.lean is compiled from, if that is watched.
func (p *Project) lakefileInputs(layout *lake.Layout, name string) string {
	for _, lakefile := range p.LeanLakefiles(layout) {
		if lakefile.Package == name {
			state, _ := p.stateOf(lakefile)
			return state.inputs
		}
	}
	return ""
}

// configured calls load, which has Lake load the packages of the layout that it returns, until their compiled lakefiles are current.
// It returns ConfigFiles, and then the other files that the lakefiles may have read.
func (p *Project) configured(ctx context.Context, load func() (*lake.Layout, error)) ([]string, error) {
	return locked(ctx, p.Root, func() ([]string, error) {
		ledger, believed, discarded := filepath.Join(p.Root, lakefileLedger), map[string]string{}, map[string]lakefileState{}
		if data, _ := os.ReadFile(ledger); json.Unmarshal(data, &believed) != nil || believed == nil {
			believed = map[string]string{}
		}
		// The root's lakefile is known before any load, which saves compiling it twice.
		layout, compiles := &lake.Layout{}, map[string]int{}
		for loaded := false; ; loaded = true {
			files, unusable := p.ConfigFiles(layout), []lake.Lakefile(nil)
			for _, lakefile := range p.LeanLakefiles(layout) {
				now, watched := p.stateOf(lakefile)
				if !watched || p.Confine != nil {
					continue
				}
				for _, file := range now.read {
					files = append(files, file.Path)
				}
				before, isOurs := discarded[lakefile.Package]
				isSame := isOurs && slices.Equal(before.read, now.read)
				switch {
				// A lakefile that writes what it reads must give the same result twice.
				case isOurs && (isSame && !now.mayHaveChangedSince(before, p.Root) || now.writes && compiles[lakefile.Package] > 1 && before.key == now.key):
					believed[lakefile.Package] = now.key
				// Only the entries of a folder keep changing. The last compile serves, but is not recorded.
				case isSame && compiles[lakefile.Package] >= maxRebuilds:
					delete(believed, lakefile.Package)
				case isOurs || now.computed || believed[lakefile.Package] != now.key:
					discarded[lakefile.Package], unusable = now, append(unusable, lakefile)
				}
			}
			switch {
			case !loaded:
			case len(discarded) == 0:
				return files, nil
			case len(unusable) == 0:
				data, _ := json.Marshal(believed)
				return files, atomicfile.Write(ledger, data)
			}
			for _, lakefile := range unusable {
				if compiles[lakefile.Package]++; compiles[lakefile.Package] > maxRebuilds {
					return nil, keepsChanging(lakefile.Source, "its text or a file that it reads")
				}
				if err := lakefile.Discard(); err != nil {
					return nil, err
				}
			}
			var err error
			if layout, err = load(); err != nil {
				return nil, err
			}
		}
	})
}
