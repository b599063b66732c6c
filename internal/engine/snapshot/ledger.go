package snapshot

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"formal/internal/engine/cache"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/sys/atomicfile"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
	"formal/internal/sys/version"
)

// The ledger describes the build folder, so it stays beside it, whether or not results are cached.
const ledgerFile = ".lake/formal-sources"

// A provenance says what one module's outputs were compiled from.
type provenance struct {
	Trace stamp.Stamp
	// Outputs holds their hashes, and InputHash is what Lake files them under.
	Outputs, InputHash string
	// Public, Code and Whole are the hashes of the parts that an importer may read. Imports covers the outputs of other modules that Lean read.
	Public, Code, Whole, Imports string
	// Warnings lists the places of those of a `sorry`, which are all that an `example` leaves.
	Warnings           string
	Fetched            bool
	CompiledFrom       string
	Needs, NeededNames []string
	Source             fileDigest
	Use                fileUse
	// Libraries are the shared ones that Lean loaded. Lake's hash leaves out those that others link, and with platformIndependent all.
	Libraries []string
	// The evidence that was asked for depends on whose the module is. Auditor is the build of this program that read the files.
	OfDependency bool
	Auditor      string
	// Files holds the other inputs that the source or the configuration names.
	Files map[string]fileDigest
	// MayRead says that code of the module or of an import may read yet other files, which are then in Observed.
	MayRead  bool
	Observed observation
	Settings settings
	// Preceding covers what others wrote before the compile, if that made any file.
	Preceding string
	// Doubtful outputs are not believed in a later run.
	Doubtful bool
	// Settled says that the stamps will show any later change, so that the files need not be read again.
	Settled bool
}

func (p provenance) hasOutputsOf(other provenance) bool {
	return p.Outputs == other.Outputs && p.InputHash == other.InputHash && p.OfDependency == other.OfDependency
}

func (p provenance) fileDigests() (digests []string) {
	for _, name := range slices.Sorted(maps.Keys(p.Files)) {
		digests = append(digests, name, p.Files[name].SHA256)
	}
	return append(digests, p.Observed.digests()...)
}

func (p provenance) allFiles() []fileDigest {
	return slices.AppendSeq(p.Observed.digestedFiles(), maps.Values(p.Files))
}

// key names the fact that these outputs come from these inputs, in whichever folder.
func (p provenance) key(module leanname.Name) string {
	return cache.Key(append(p.fileDigests(), "provenance", module.String(), p.Outputs, p.Warnings, p.InputHash, p.Imports, p.Source.SHA256, p.Settings.WeakArguments)...)
}

// observationKey names what the compile of these outputs was seen to read.
func (p provenance) observationKey(module leanname.Name, place string) string {
	return cache.Key("observation", module.String(), place, p.Outputs, p.InputHash)
}

// A ledger holds the provenance of each module that has been audited, by name.
type ledger struct {
	root string
	// opened is when the reading of today's files began.
	opened  time.Time
	entries map[string]provenance
	digests digestMemo
	dirty   bool
}

func readLedger(root string) *ledger {
	l := &ledger{root: root, entries: readEntries[provenance](root, ledgerFile), digests: digestMemo{}}
	for _, entry := range l.entries {
		if entry.Settled {
			l.remember(entry.allFiles())
		}
	}
	return l
}

// today returns a module's provenance if its outputs are current, as far as its own files say. It may be called concurrently.
func (l *ledger) today(module Module, needsLibraries bool) provenance {
	now := l.entries[module.Name.String()]
	now.Settled = now.Settled && now.Auditor == version.Build() && now.OfDependency != module.IsEdited()
	now.Auditor, now.OfDependency = version.Build(), !module.IsEdited()
	if trace := stamp.Of(lake.TraceFile(module.Olean)); !now.Settled || trace != now.Trace {
		read := lake.ReadTrace(module.Olean)
		// A fetched trace lists no inputs.
		if !read.Fetched || read.InputHash != now.InputHash {
			now.Needs, now.NeededNames = read.Needs, read.NeededNames
		}
		if needsLibraries {
			if libraries, isKnown := read.LoadedLibraries(l.root); isKnown {
				now.Libraries = libraries
			}
		}
		now.Trace, now.Fetched, now.InputHash, now.Outputs = trace, read.Fetched, read.InputHash, fmt.Sprint(read.Outputs)
		now.Public, now.Code = read.Outputs[".olean"], read.Outputs[".ir"]
		now.Whole = strings.Join(lists.Map(lake.CompiledExtensions, func(extension string) string { return read.Outputs[extension] }), " ")
		if now.CompiledFrom, now.Warnings = read.Source, strings.Trim(fmt.Sprint(read.Sorries), "[]"); len(read.Outputs) == 0 {
			now.Outputs = fmt.Sprint(trace)
		}
	}
	if !now.Settled || stamp.Of(module.Source) != now.Source.Stamp {
		text, _ := os.ReadFile(module.Source)
		digest := sha256.Sum256(text)
		// Stamped after it is read, so that a change meanwhile shows as a late one.
		now.Source, now.Use = fileDigest{Stamp: stamp.Of(module.Source), SHA256: string(digest[:])}, fileUseOf(text)
	}
	return now
}

// of reads a file, unless its stamp is known. The digest of a folder covers the names, types and links in it, and what is neither has an empty one.
func (m digestMemo) of(path string) fileDigest {
	if known := m[path]; known.Stamp == stamp.Of(path) {
		return known
	}
	var digest []byte
	info, err := os.Stat(path)
	isFolder := err == nil && info.IsDir()
	if err == nil && info.Mode().IsRegular() {
		if file, err := os.Open(path); err == nil {
			hash := sha256.New()
			_, _ = io.Copy(hash, file)
			_ = file.Close()
			digest = hash.Sum(nil)
		}
	} else if isFolder {
		entries, _ := os.ReadDir(path)
		digest = []byte(cache.Key(lists.Map(entries, func(entry fs.DirEntry) string {
			if entry.Type()&fs.ModeSymlink == 0 {
				return entry.Type().String() + entry.Name()
			}
			target, _ := os.Readlink(from(path, entry.Name()))
			return entry.Name() + "/" + target
		})...))
	}
	m[path] = fileDigest{stamp.Of(path), string(digest), isFolder}
	return m[path]
}

func (m digestMemo) ofAll(paths []string) []string {
	return lists.Map(paths, func(path string) string { return m.of(path).SHA256 })
}

func (l *ledger) put(module leanname.Name, entry provenance) {
	stamps := []stamp.Stamp{entry.Trace, entry.Source.Stamp}
	for _, file := range entry.allFiles() {
		stamps = append(stamps, file.Stamp)
	}
	if entry.Settled = stamp.SettledBy(stamps, l.opened); len(entry.Files) == 0 {
		entry.Files = nil
	}
	l.dirty = l.dirty || !reflect.DeepEqual(l.entries[module.String()], entry)
	l.entries[module.String()] = entry
}

func (l *ledger) hasDoubts() bool {
	for _, entry := range l.entries {
		if entry.Doubtful {
			return true
		}
	}
	return false
}

// settled returns the digests that need not be computed again while their stamps hold.
func (l *ledger) settled(files []fileDigest) []fileDigest {
	return lists.Filter(files, func(file fileDigest) bool {
		return file.Stamp.Exists() && stamp.SettledBy([]stamp.Stamp{file.Stamp}, l.opened)
	})
}

func (l *ledger) remember(settled []fileDigest) {
	for _, file := range settled {
		l.digests[file.Stamp.Path] = file
	}
}

func (l *ledger) write() error {
	if !l.dirty {
		return nil
	}
	l.dirty = false
	return writeEntries(l.root, ledgerFile, l.entries)
}

// readEntries takes a damaged file for an empty one.
func readEntries[T any](root, file string) map[string]T {
	entries := map[string]T{}
	data, _ := os.ReadFile(filepath.Join(root, file))
	if gob.NewDecoder(bytes.NewReader(data)).Decode(&entries) != nil {
		clear(entries)
	}
	return entries
}

func updateEntries[T any](root, file string, entries map[string]T) error {
	if reflect.DeepEqual(readEntries[T](root, file), entries) {
		return nil
	}
	return writeEntries(root, file, entries)
}

func writeEntries[T any](root, file string, entries map[string]T) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(entries); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(root, file), data.Bytes())
}
