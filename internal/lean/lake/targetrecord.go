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
	Uses map[string]*Use
	// BeforeWrite, if set, is called before the first change of something that was there before the build came to it.
	BeforeWrite func(path string)
	count       int
}

// A Use says who came to a path, and when. The accesses of a build are numbered from 1.
type Use struct {
	First, LastWrite int
	// Existed says that something was there at first. IsAmended says that the first write may have left a part of that.
	Existed, IsAmended bool
	ReadsByLake        int
	ByProgram          bool
}

func newTargetRecord() *TargetRecord {
	return &TargetRecord{Record: fileaccess.NewRecord(), Uses: map[string]*Use{}}
}

func (r *TargetRecord) see(event fileaccess.Event) {
	r.Add(event)
	r.count++
	path := filepath.Clean(event.Path)
	use := r.Uses[path]
	if use == nil {
		_, err := os.Lstat(event.Path)
		use = &Use{First: r.count, Existed: err == nil, IsAmended: err == nil && event.Kind == fileaccess.Creates}
		r.Uses[path] = use
	}
	use.ByProgram = use.ByProgram || event.Job != nil
	if event.Kind == fileaccess.Reads && event.Job == nil {
		use.ReadsByLake++
	}
	if event.Kind < fileaccess.Changes || event.Kind == fileaccess.Unknown || event.Kind == fileaccess.Adds && exists(event.Path) {
		return
	}
	if use.Existed && use.LastWrite == 0 && r.BeforeWrite != nil {
		r.BeforeWrite(event.Path)
	}
	use.LastWrite = r.count
}

var (
	moduleObject = regexp.MustCompile(`\.(?:c\.o\.(?:no)?export|bc\.o)\b`)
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

// IsNativeProduct reports whether Lake's own rules make a product: it is the object file of a module, or its trace says that it is linked from such.
func IsNativeProduct(path string) bool {
	isLinked := slices.Contains([]string{"", ".exe", ".a", ".so", ".dylib", ".dll"}, filepath.Ext(path))
	return moduleObject.MatchString(filepath.Base(path)) || isLinked && slices.ContainsFunc(InputCaptions(TraceOfProduct(path)), moduleObject.MatchString)
}

// nativeOutput returns what a job makes, if it compiles the C file of a module, or links the object files of some.
func nativeOutput(job []string) string {
	namesObject := func(argument string) bool {
		if file, isList := strings.CutPrefix(argument, "@"); isList {
			arguments, _ := os.ReadFile(file)
			return moduleObject.Match(arguments)
		}
		return moduleObject.MatchString(argument)
	}
	output := valueOf("-o", job)
	if at := slices.IndexFunc(job, func(argument string) bool { return strings.HasSuffix(argument, ".a") }); at > 1 && job[1] == "rcs" {
		output = job[at]
	}
	if output == "" || !slices.ContainsFunc(job, namesObject) {
		return ""
	}
	return output
}
