package lake

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	nativeHash    = regexp.MustCompile(`"outputs":\s*"(\w+)`)
	nativeCommand = regexp.MustCompile(`"[^"]*?> ((?:[^"\\]|\\.)* -o (?:[^"\\]|\\.)*)"`)
	objectName    = regexp.MustCompile(`\.o(\.\w+)?$`)
)

// A NativeTrace is Lake's record of how it came by an object file, a shared library or a program.
type NativeTrace struct {
	Output string
	Text   []byte
	// Command is the compiler's or the linker's. It is empty if the output came from the artifact cache.
	Command string
}

// NativeTraces reads those in the build folder around a folder of modules. It leaves out what a target made in another way.
func NativeTraces(libDir string) (traces []NativeTrace) {
	_ = filepath.WalkDir(filepath.Join(libDir, "..", ".."), func(path string, _ fs.DirEntry, _ error) error {
		output, isTrace := strings.CutSuffix(path, ".trace")
		if !isTrace || exists(output+".olean") {
			return nil
		}
		trace := NativeTrace{Output: output}
		trace.Text, _ = os.ReadFile(path)
		if match := nativeCommand.FindSubmatch(trace.Text); match != nil {
			trace.Command = unquote(match[1])
		}
		if nativeHash.Match(trace.Text) && (traceFetched.Match(trace.Text) || strings.Contains(trace.Command, filepath.Base(output)+" ")) {
			traces = append(traces, trace)
		}
		return nil
	})
	return traces
}

// IsLinked reports whether the output is made from object files.
func (t NativeTrace) IsLinked() bool { return !objectName.MatchString(t.Output) }

// RanHere reports whether the command wrote the output where that lies now.
func (t NativeTrace) RanHere() bool {
	realPath, _ := filepath.EvalSymlinks(t.Output)
	return strings.Contains(t.Command, " -o "+t.Output+" ") || strings.Contains(t.Command, " -o "+realPath+" ")
}

// IsContradicted reports whether the output is not the one that is recorded.
func (t NativeTrace) IsContradicted() bool {
	content, err := os.ReadFile(t.Output)
	return err == nil && !slices.Contains(outputHashes(content), string(nativeHash.FindSubmatch(t.Text)[1]))
}

// UnhashedInputs returns the files that only the command's arguments name, which Lake hashes as words.
func (t NativeTrace) UnhashedInputs(w *Workspace) (files []string) {
	words, folders := strings.Fields(t.Command), []string(nil)
	// A link has its arguments in a file, one to a line, in quotes.
	arguments, _ := os.ReadFile(t.Output + ".rsp")
	for line := range strings.Lines(string(arguments)) {
		words = append(words, unquote([]byte(strings.Trim(line, "\"\r\n"))))
	}
	for i, word := range words {
		if folder, ok := strings.CutPrefix(word, "-L"); ok && folder != "" {
			folders = append(folders, folder)
		} else if i > 0 && words[i-1] == "-L" {
			folders = append(folders, word)
		}
	}
	_, hashed, _ := strings.Cut(string(t.Text), `"inputs":`)
	add := func(path string) {
		info, err := os.Stat(join(w.Root, path))
		if err == nil && info.Mode().IsRegular() && !strings.Contains(hashed, `"`+path+`"`) && !withinAny(w.Toolchain.Folders(), path) {
			files = append(files, join(w.Root, path))
		}
	}
	for i, word := range words {
		if name, ok := strings.CutPrefix(word, "-l"); ok {
			for _, folder := range folders {
				add(filepath.Join(folder, "lib"+name+".a"))
			}
		} else if i > 0 && words[i-1] != "-o" {
			add(word)
		}
	}
	return files
}
