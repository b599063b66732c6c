package lake

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"formal/internal/lean/leanname"
)

// A Trace is Lake's record of how it came by one module's outputs. What a release of Lake does not record is empty.
type Trace struct {
	// InputHash covers the source, the options and the imports, but no other file that Lean read.
	InputHash string
	// Outputs holds the hash of each output, by its extension, such as ".olean.private".
	Outputs map[string]string
	// Fetched says that the outputs came from the artifact cache.
	Fetched bool
	// Sorries holds the line and column of each warning of a `sorry` in the log. Fetched outputs come without a log.
	Sorries [][2]int
	// Source is where the source was when Lean compiled it.
	Source string
	// Needs lists the files and folders that the module's library or package declares as inputs, from the folder of the source.
	Needs []string
	// NeededNames holds the captions of the other single inputs among those, such as the modules of a library.
	NeededNames []string
	// Command holds Lean's arguments, unquoted as Lake logs them.
	Command string
}

// A trace is mostly the build's log, so it is searched and not decoded. In the log, quotes are escaped.
var (
	traceInputHash = regexp.MustCompile(`"depHash":\s*"(\w+)"`)
	traceOutput    = regexp.MustCompile(`"(\w+)(\.(?:olean|ilean|ir)[.a-z]*)"`)
	traceSource    = regexp.MustCompile(`\["((?:[^"\\]|\\.)+\.lean)",\s*"\w+"\]`)
	traceCaption   = regexp.MustCompile(`\["((?:[^"\\]|\\.)+)",(?:\s*"(\w+)")?`)
	traceSorry     = regexp.MustCompile(`:(\d+):(\d+): ` + SorryWarning + " [`']sorry")
	traceFetched   = regexp.MustCompile(`"synthetic":\s*true`)
	traceCommand   = regexp.MustCompile(`> LEAN_PATH=[^"]*?bin[/\\]+lean(?:\.exe)? ((?:[^"\\]|\\.)*)"`)
	traceArguments = regexp.MustCompile(`\["Module.leanArgs: #\[((?:[^"\\]|\\.)*)\]"`)
)

// emptyHashes are the spellings of the hash of no input.
var emptyHashes = []string{"00000000000006bb", "1723"}

// SorryWarning is how Lean's warning of a `sorry` starts.
const SorryWarning = "declaration uses"

// CompiledExtensions are those of the files that Lean may read to import a module.
var CompiledExtensions = []string{".olean", ".olean.server", ".olean.private", ".ir", ".ir.sig"}

// TraceFile returns the path of the trace beside a module's .olean.
func TraceFile(olean string) string { return stem(olean) + ".trace" }

func stem(olean string) string { return strings.TrimSuffix(olean, ".olean") }

var ownExtensions = regexp.MustCompile(`(?:\.(?:olean(?:\.server|\.private|\.lock)?|ilean|ir(?:\.sig)?|b?c|setup\.json|ltar|rsp))?(?:\.hash|\.trace)?$`)

// Stem returns a path without the extensions that Lake gives its outputs, and the files that it keeps beside them.
func Stem(path string) string { return ownExtensions.ReplaceAllString(path, "") }

// TraceOfProduct returns the trace of a file or folder that Lake built and that is no module's, or else nil.
func TraceOfProduct(output string) []byte {
	data, _ := os.ReadFile(output + ".trace")
	if !traceInputHash.Match(data) || exists(output+".olean") {
		return nil
	}
	return data
}

// InputCaptions returns what a trace calls its inputs. A file goes by its path, and a module by its name.
func InputCaptions(trace []byte) (captions []string) {
	_, inputs, _ := bytes.Cut(trace, []byte(`"inputs":`))
	for _, match := range traceCaption.FindAllSubmatch(inputs, -1) {
		captions = append(captions, unquote(match[1]))
	}
	return captions
}

// ObjectFile returns what a job makes of a module's C file. kind is the rest of its caption, after ":c.o".
func ObjectFile(module leanname.Name, olean, kind string) string {
	_, code := SideFiles(module, olean)
	if strings.Contains(kind, "without") {
		return code + ".o.noexport"
	}
	return code + ".o.export"
}

// ReadTrace reads the trace beside a module's .olean.
func ReadTrace(olean string) Trace {
	data, _ := os.ReadFile(TraceFile(olean))
	return ParseTrace(data)
}

// ParseTrace reads the text of a trace.
func ParseTrace(data []byte) Trace {
	trace := Trace{Outputs: map[string]string{}, Fetched: traceFetched.Match(data)}
	if bytes.Contains(data, []byte(SorryWarning)) {
		for _, match := range traceSorry.FindAllSubmatch(data, -1) {
			line, _ := strconv.Atoi(string(match[1]))
			column, _ := strconv.Atoi(string(match[2]))
			trace.Sorries = append(trace.Sorries, [2]int{line, column})
		}
	}
	if match := traceInputHash.FindSubmatch(data); match != nil {
		trace.InputHash = string(match[1])
	}
	if match := traceCommand.FindSubmatch(data); match != nil {
		trace.Command = unquote(match[1])
	}
	if at := bytes.Index(data, []byte(`"inputs":`)); at >= 0 {
		// A module's own source comes after any that it needs.
		for _, match := range traceSource.FindAllSubmatch(data[at:], -1) {
			trace.Source = unquote(match[1])
		}
		for _, match := range traceCaption.FindAllSubmatch(data[at:][:max(0, bytes.Index(data[at:], []byte(`["imports"`)))], -1) {
			if path, err := filepath.Rel(filepath.Dir(trace.Source), unquote(match[1])); err == nil && filepath.IsAbs(trace.Source) {
				trace.Needs = append(trace.Needs, path)
			} else if hash := string(match[2]); hash != "" && (!bytes.HasSuffix(match[1], []byte(":extraDep")) || !slices.Contains(emptyHashes, hash)) {
				trace.NeededNames = append(trace.NeededNames, unquote(match[1]))
			}
		}
	}
	_, outputs, _ := bytes.Cut(data, []byte(`"outputs":`))
	outputs, _, _ = bytes.Cut(outputs, []byte("}"))
	for _, match := range traceOutput.FindAllSubmatch(outputs, -1) {
		trace.Outputs[string(match[2])] = string(match[1])
	}
	return trace
}

// Records reports whether the trace has this content for the output with the extension.
func (t Trace) Records(extension string, content []byte) bool {
	return slices.Contains(outputHashes(content), t.Outputs[extension])
}

// UsedWeakArguments reports whether the command in a trace's log has just these arguments beside those that Lake hashes.
func UsedWeakArguments(olean string, weak []string) bool {
	data, _ := os.ReadFile(TraceFile(olean))
	trace, hashed := ParseTrace(data), ""
	if !strings.HasPrefix(trace.Command, "-") {
		return len(weak) == 0
	}
	if match := traceArguments.FindSubmatch(data); match != nil {
		hashed = strings.ReplaceAll(unquote(match[1]), ", ", " ")
	}
	return strings.HasPrefix(trace.Command, strings.TrimSpace(strings.Join(weak, " ")+" "+hashed)+" "+trace.Source+" -")
}

func unquote(escaped []byte) (text string) {
	_ = json.Unmarshal(slices.Concat([]byte(`"`), escaped, []byte(`"`)), &text)
	return text
}

// SideFiles returns the file that Lake writes just before it starts Lean on a module, and the C file that Lean writes last.
// Neither exists if the package sets irDir.
func SideFiles(module leanname.Name, olean string) (setup, code string) {
	dir := filepath.Join(BuildFolder(strings.TrimSuffix(olean, module.File("", ".olean"))), "ir")
	return module.File(dir, ".setup.json"), module.File(dir, ".c")
}

// BuildFolder returns the one around a package's folder of .olean files, which is one or two levels down.
func BuildFolder(libDir string) string {
	if exists(filepath.Join(libDir, "..", "ir")) {
		return filepath.Join(libDir, "..")
	}
	return filepath.Join(libDir, "..", "..")
}

// ModulesOf builds a target, and returns the sorted names of the jobs that may be modules. A failure is left for the caller's own build to report.
func (w *Workspace) ModulesOf(ctx context.Context, target string) (modules []leanname.Name, err error) {
	log, _, err := w.runBuild(ctx, nil, func(int, int) {}, "--verbose", "--log-level=error", target)
	if err != nil {
		return nil, err
	}
	for _, job := range log.jobs {
		if name, err := leanname.Parse(job); err == nil && !strings.Contains(job, ":") {
			modules = append(modules, name)
		}
	}
	return SortedSet(modules), nil
}
