package lake

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"formal/internal/sys/fileaccess"
)

// A TargetRecord holds what custom targets may have done in a build. They run inside Lake, so it holds all accesses
// but those of the programs that compile and link modules.
type TargetRecord struct {
	*fileaccess.Record
	// Uses holds one for each cleaned path.
	Uses        map[string]*Use
	beforeWrite func(path string, use *Use)
	count       int
}

// A Use says who came to a path, and when. The accesses of a build are numbered from 1.
type Use struct {
	First, LastWrite int
	// Existed says that something was there at first. IsAmended says that the first write may have left a part of that.
	Existed, IsAmended bool
	ReadsByLake        int
	ByProgram          bool
	isFolder           bool
}

// WasFolder reports whether a folder was there at first.
func (u *Use) WasFolder() bool { return u != nil && u.isFolder }

func newTargetRecord() *TargetRecord {
	return &TargetRecord{Record: fileaccess.NewRecord(), Uses: map[string]*Use{}}
}

func (r *TargetRecord) see(event fileaccess.Event) {
	r.Add(event)
	r.count++
	path := filepath.Clean(event.Path)
	use := r.Uses[path]
	if use == nil {
		info, err := os.Lstat(event.Path)
		use = &Use{First: r.count, isFolder: err == nil && info.IsDir(), Existed: err == nil}
		r.Uses[path] = use
	}
	use.ByProgram = use.ByProgram || event.Job != nil
	if event.Kind == fileaccess.Reads && event.Job == nil {
		use.ReadsByLake++
	}
	if event.Kind < fileaccess.Changes || event.Kind == fileaccess.Unknown || event.Kind == fileaccess.Adds && exists(event.Path) {
		return
	}
	if use.Existed && use.LastWrite == 0 {
		if use.IsAmended = event.Kind == fileaccess.Creates; r.beforeWrite != nil {
			r.beforeWrite(event.Path, use)
		}
	}
	use.LastWrite = r.count
}

var (
	moduleObject  = regexp.MustCompile(`\.(?:c\.o\.(?:no)?export|bc\.o)\b`)
	loggedCommand = regexp.MustCompile(`"message":\s*"\.> ((?:[^"\\]|\\.)*)"`)
	linkCommand   = regexp.MustCompile(` (?:(?:-shared )?-o|rcs) .* @.*\.rsp$`)
	// These match what Lake keeps for a module, and beside a product.
	moduleFile  = regexp.MustCompile(`\.(?:olean(?:\.server|\.private)?|ilean|ir(?:\.sig)?|b?c|setup\.json|ltar)(?:\.hash)?$|\.trace(?:\.nobuild)?$`)
	productFile = regexp.MustCompile(`\.(?:hash|rsp|trace(?:\.nobuild)?)$`)
)

// ModuleStem returns the path of a file that may be a module's, without its extensions.
func ModuleStem(path string) (stem string, ok bool) {
	stem = moduleFile.ReplaceAllString(path, "")
	return stem, stem != path
}

// ProductOf returns the product that Lake may keep a file for, or else the file.
func ProductOf(path string) string { return productFile.ReplaceAllString(path, "") }

// IsNativeProduct reports whether Lake's own rules make a product: it is the object file of a module, or its trace says that one command linked it from such.
func IsNativeProduct(path string) bool {
	if moduleObject.MatchString(filepath.Base(path)) {
		return true
	}
	trace := TraceOfProduct(path)
	commands := loggedCommand.FindAllSubmatch(trace, 2)
	return len(commands) == 1 && linkCommand.Match(commands[0][1]) && slices.ContainsFunc(InputCaptions(trace), moduleObject.MatchString)
}

// nativeOutput returns what a job makes, if Lake compiles the C file of a module that way, or links the object files of some.
func nativeOutput(job []string) string {
	if len(job) > 3 && job[1] == "-c" && job[2] == "-o" && moduleObject.MatchString(filepath.Base(job[3])) {
		return job[3]
	}
	if len(job) < 4 || !linkCommand.MatchString(strings.Join(job, " ")) {
		return ""
	}
	if arguments, _ := os.ReadFile(strings.TrimPrefix(job[len(job)-1], "@")); !moduleObject.Match(arguments) {
		return ""
	}
	return job[len(job)-2]
}
