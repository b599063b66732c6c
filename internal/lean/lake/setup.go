package lake

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
)

var (
	setupArgument   = regexp.MustCompile(` --setup (.+?\.setup\.json)`)
	libraryArgument = regexp.MustCompile(`--(?:plugin|load-dynlib)[= ](.+?\.(?:so[.\d]*|dylib|dll))(?:[= ]|$)`)
)

// LoadedLibraries returns the shared libraries that Lean loaded for a compile in the workspace at root, from the folder of the source.
// They are not known once the setup file is gone.
func (t Trace) LoadedLibraries(root string) (paths []string, isKnown bool) {
	setup := setupArgument.FindStringSubmatch(t.Command)
	if setup == nil {
		return nil, false
	}
	data, err := os.ReadFile(setup[1])
	add := func(path string) {
		if path, err := filepath.Rel(filepath.Dir(t.Source), join(root, path)); err == nil {
			paths = append(paths, path)
		}
	}
	for _, match := range libraryArgument.FindAllStringSubmatch(t.Command, -1) {
		add(match[1])
	}
	// The rest of the file lists every import, and may be large.
	for _, key := range []string{`"dynlibs":`, `"plugins":`} {
		var libraries []any
		_, value, _ := bytes.Cut(data, []byte(key))
		_ = json.NewDecoder(bytes.NewReader(value)).Decode(&libraries)
		for _, library := range libraries {
			if plugin, isObject := library.(map[string]any); isObject {
				library = plugin["path"]
			}
			if path, ok := library.(string); ok {
				add(path)
			}
		}
	}
	return paths, err == nil
}
