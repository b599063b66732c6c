package lake

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
)

// LoadedLibraries returns the shared libraries that Lean loaded for the compile, from the folder of the source. The setup file may be gone.
func (t Trace) LoadedLibraries() (paths []string, isKnown bool) {
	data, err := os.ReadFile(t.Setup)
	// The rest of the file lists every import, and may be large.
	for _, key := range []string{`"dynlibs":`, `"plugins":`} {
		var libraries []any
		_, value, _ := bytes.Cut(data, []byte(key))
		_ = json.NewDecoder(bytes.NewReader(value)).Decode(&libraries)
		for _, library := range libraries {
			if plugin, isObject := library.(map[string]any); isObject {
				library = plugin["path"]
			}
			path, _ := library.(string)
			if path, err := filepath.Rel(filepath.Dir(t.Source), path); err == nil {
				paths = append(paths, path)
			}
		}
	}
	return paths, err == nil
}
