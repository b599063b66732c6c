package snapshot

// Lake keeps a compiled lakefile.lean until its text changes, whatever other files it read. So one that may read any is
// believed only if we had it compiled, and those files have the same content now.

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"formal/internal/engine/cache"
	"formal/internal/lean/lake"
	"formal/internal/sys/atomicfile"
	"formal/internal/sys/stamp"
)

// lakefileLedger holds, by package, the key of the compiled lakefile that is believed.
const lakefileLedger = ".lake/formal-lakefiles"

// A lakefileState is a compiled lakefile.lean and the files that it may have read, at one moment.
type lakefileState struct {
	key      string
	read     []stamp.Stamp
	computed bool
}

// stateOf returns false for a lakefile that reads no file.
func (p *Project) stateOf(lakefile lake.Lakefile) (state lakefileState, reads bool) {
	text, _ := os.ReadFile(lakefile.Source)
	use := fileUseOf(text, lakefile.IsEdited)
	if len(use.Included) == 0 && (!use.Reads || !lakefile.IsEdited) {
		return state, false
	}
	if !use.Reads {
		use.Literals = nil
	}
	files, paths := filesOf(p.Root, lakefile.Source, use)
	digests, entry := digestMemo{}, provenance{Files: map[string]fileDigest{}}
	for name, path := range files {
		entry.Files[name] = digests.of(path)
	}
	return lakefileState{cache.Key(append(entry.fileDigests(), digests.ofAll(lakefile.Compiled)...)...), stamp.All(paths), use.Computed && lakefile.IsEdited}, true
}

// configured calls load, which has Lake load the packages of the layout that it returns, until their compiled lakefiles are current.
// It returns ConfigFiles, and then the other files that the lakefiles may have read.
func (p *Project) configured(ctx context.Context, load func() (*lake.Layout, error)) ([]string, error) {
	return locked(ctx, p.Root, func() ([]string, error) {
		ledger, believed, discarded := filepath.Join(p.Root, lakefileLedger), map[string]string{}, map[string]lakefileState{}
		if data, _ := os.ReadFile(ledger); json.Unmarshal(data, &believed) != nil || believed == nil {
			believed = map[string]string{}
		}
		for round := 0; ; round++ {
			layout, err := load()
			if err != nil {
				return nil, err
			}
			files, unusable := p.ConfigFiles(layout), []lake.Lakefile(nil)
			for _, lakefile := range p.LeanLakefiles(layout) {
				now, reads := p.stateOf(lakefile)
				if !reads || p.Confine != nil {
					continue
				}
				for _, file := range now.read {
					files = append(files, file.Path)
				}
				before, isOurs := discarded[lakefile.Package]
				switch {
				// A lakefile that writes what it reads must give the same result twice.
				case isOurs && (slices.Equal(before.read, now.read) || round > 1 && before.key == now.key):
					believed[lakefile.Package] = now.key
				case isOurs || now.computed || believed[lakefile.Package] != now.key:
					discarded[lakefile.Package], unusable = now, append(unusable, lakefile)
				}
			}
			switch {
			case len(discarded) == 0:
				return files, nil
			case len(unusable) == 0:
				data, _ := json.Marshal(believed)
				return files, atomicfile.Write(ledger, data)
			case round == maxRebuilds:
				return nil, keepsChanging(unusable[0].Source, "a file that it reads")
			}
			for _, lakefile := range unusable {
				if err := lakefile.Discard(); err != nil {
					return nil, err
				}
			}
		}
	})
}
