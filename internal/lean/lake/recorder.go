package lake

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/leanname"
	"formal/internal/sys/fileaccess"
)

// A CompileRecorder sorts the accesses of a build by module. It leaves out the toolchain, and the compiled files that a module imports.
type CompileRecorder struct {
	// HasSeen is false if the system let us see nothing.
	HasSeen bool
	Targets *TargetRecord
	// compileWrites holds what the compiles of modules changed.
	compileWrites *TargetRecord
	toolchain     []string
	// nativeOutputs holds what nativeOutput gave for each job.
	nativeOutputs map[string]string
	// bySetup holds the compiles by their setup files, and byOutput the runs of a C compiler or a linker by what they make.
	bySetup  map[string]*compile
	byModule map[leanname.Name][]*compile
	byOutput map[string]*fileaccess.Record
}

const setupExtension = ".setup.json"

type compile struct {
	*fileaccess.Record
	imports   map[string]bool
	arguments []string
}

// NewCompileRecorder returns a recorder for one build.
func NewCompileRecorder(toolchain *Toolchain) *CompileRecorder {
	return &CompileRecorder{
		byModule: map[leanname.Name][]*compile{}, toolchain: toolchain.Folders(),
		bySetup: map[string]*compile{}, byOutput: map[string]*fileaccess.Record{},
		Targets: newTargetRecord(), compileWrites: newTargetRecord(), nativeOutputs: map[string]string{},
	}
}

// OnFirstWrite has a function called before a target or a module's compile first changes something that was there before.
func (r *CompileRecorder) OnFirstWrite(before func(path string, use *Use)) {
	r.Targets.beforeWrite, r.compileWrites.beforeWrite = before, before
}

// See takes in an access.
func (r *CompileRecorder) See(event fileaccess.Event) {
	setup := valueOf("--setup", event.Job)
	if !strings.HasSuffix(setup, setupExtension) || filepath.Base(event.Job[0]) != "lean" {
		setup = ""
	}
	if r.HasSeen = true; event.Path == setup && setup != "" || withinAny(r.toolchain, event.Path) {
		return
	}
	if setup == "" {
		if r.seeLink(event); !r.isLakesOwn(event.Job) {
			r.Targets.see(event)
		}
		return
	}
	c := r.bySetup[setup]
	if c == nil {
		module, imports := readSetup(setup)
		c = &compile{fileaccess.NewRecord(), imports, event.Job}
		r.bySetup[setup], r.byModule[module] = c, append(r.byModule[module], c)
	}
	if event.Kind >= fileaccess.Changes && r.compileWrites.beforeWrite != nil {
		r.compileWrites.see(event)
	}
	if !c.imports[event.Path] {
		c.Add(event)
	}
	// With Mathlib the set is large, and there may be thousands of them.
	if event.Kind == fileaccess.Replaces && event.Path == valueOf("-c", event.Job) {
		c.imports = nil
	}
}

// isLakesOwn reports whether a job makes native code of modules.
func (r *CompileRecorder) isLakesOwn(job []string) bool {
	line := strings.Join(job, " ")
	output, isKnown := r.nativeOutputs[line]
	if !isKnown {
		output = nativeOutput(job)
		r.nativeOutputs[line] = output
	}
	return output != "" || len(job) > 1 && filepath.Base(job[0]) == "leanir" && strings.HasSuffix(job[1], setupExtension)
}

// NativeOutputs returns the object files of modules that the build tried to make, and what it tried to link from such.
func (r *CompileRecorder) NativeOutputs() map[string]bool {
	outputs := map[string]bool{}
	for _, output := range r.nativeOutputs {
		outputs[filepath.Clean(output)] = true
	}
	return outputs
}

func (r *CompileRecorder) seeLink(event fileaccess.Event) {
	output := valueOf("-o", event.Job)
	if output == "" || event.Path == output || event.Path == output+".rsp" {
		return
	}
	if r.byOutput[output] == nil {
		r.byOutput[output] = fileaccess.NewRecord()
	}
	r.byOutput[output].Add(event)
}

// LinkOf returns the record of the C compile or the link that made a file, or nil.
func (r *CompileRecorder) LinkOf(output string) *fileaccess.Record {
	for path, record := range r.byOutput {
		if isSameEntry(path, output) {
			return record
		}
	}
	return nil
}

// CompileOf returns the record of a module's compile, or nil. The source tells namesakes apart.
func (r *CompileRecorder) CompileOf(module leanname.Name, source string) *fileaccess.Record {
	all := r.byModule[module]
	for _, c := range all {
		if len(all) == 1 || slices.ContainsFunc(c.arguments, func(argument string) bool { return isSameEntry(argument, source) }) {
			return c.Record
		}
	}
	return nil
}

func valueOf(option string, arguments []string) string {
	if at := slices.Index(arguments, option); at >= 0 && at+1 < len(arguments) {
		return arguments[at+1]
	}
	return ""
}

func withinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Within(dir, path) })
}

// readSetup returns the module of a setup file, and the paths of its imports. How those are nested depends on the release.
func readSetup(path string) (module leanname.Name, imports map[string]bool) {
	var setup struct {
		Name       string
		ImportArts json.RawMessage
	}
	data, _ := os.ReadFile(path)
	_ = json.Unmarshal(data, &setup)
	module, _ = leanname.Parse(setup.Name)
	imports, tokens := map[string]bool{}, json.NewDecoder(bytes.NewReader(setup.ImportArts))
	for token, err := tokens.Token(); err == nil; token, err = tokens.Token() {
		if text, isText := token.(string); isText {
			imports[text] = true
		}
	}
	return module, imports
}

// A LakefileRecorder notes the accesses of Lake between its first read of a lakefile and its writing of the compiled file.
type LakefileRecorder struct {
	// Records holds one for each lakefile that was compiled, by package.
	Records   map[string]*fileaccess.Record
	toolchain []string
	waiting   []Lakefile
	current   Lakefile
	record    *fileaccess.Record
	writes    *TargetRecord
}

// NewLakefileRecorder returns a recorder for lakefiles that Lake is about to compile. It calls beforeWrite as OnFirstWrite does.
func NewLakefileRecorder(toolchain *Toolchain, lakefiles []Lakefile, beforeWrite func(path string, use *Use)) *LakefileRecorder {
	writes := newTargetRecord()
	writes.beforeWrite = beforeWrite
	return &LakefileRecorder{Records: map[string]*fileaccess.Record{}, toolchain: toolchain.Folders(), waiting: slices.Clone(lakefiles), writes: writes}
}

// See takes in an access.
func (r *LakefileRecorder) See(event fileaccess.Event) {
	if withinAny(r.toolchain, event.Path) {
		return
	}
	if r.record == nil {
		at := slices.IndexFunc(r.waiting, func(l Lakefile) bool {
			return event.Job == nil && event.Kind == fileaccess.Reads && isSameEntry(l.Source, event.Path)
		})
		if at < 0 {
			return
		}
		r.current, r.record = r.waiting[at], fileaccess.NewRecord()
		r.waiting = slices.Delete(r.waiting, at, at+1)
	}
	switch name, compiled := filepath.Base(event.Path), filepath.Base(r.current.Compiled[0]); {
	case name == compiled && event.Kind == fileaccess.Replaces:
		r.Records[r.current.Package], r.record = r.record, nil
	// Lake's own files, and the folders that it makes for them, are no inputs.
	case !strings.HasPrefix(name, compiled) && (event.Kind == fileaccess.Reads || !Within(filepath.Clean(event.Path), r.current.Compiled[0])):
		r.writes.see(event)
		r.record.Add(event)
	}
}

// isSameEntry reports whether two paths give the same name in the same folder.
func isSameEntry(a, b string) bool {
	if filepath.Base(a) != filepath.Base(b) {
		return false
	}
	folderOfA, _ := filepath.Split(a)
	folderOfB, _ := filepath.Split(b)
	infoOfA, _ := os.Stat(folderOfA)
	infoOfB, _ := os.Stat(folderOfB)
	return os.SameFile(infoOfA, infoOfB)
}
