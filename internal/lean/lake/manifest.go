package lake

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"formal/internal/sys/atomicfile"
	"formal/internal/text/textfile"
)

// Files of a package: its manifest, and entries that replace some of the manifest's.
const (
	ManifestFile  = "lake-manifest.json"
	OverridesFile = ".lake/package-overrides.json"
)

const maxManifestSize = 16 << 20

// A Manifest pins every package that a workspace requires, directly or not.
type Manifest struct {
	PackagesDir string          `json:"packagesDir,omitempty"`
	Packages    []ManifestEntry `json:"packages,omitempty"`
}

// A ManifestEntry is of Type "path", with a Dir, or "git", with a URL, Rev and perhaps SubDir.
type ManifestEntry struct {
	Name       string `json:"name"`
	Scope      string `json:"scope"`
	Type       string `json:"type"`
	Inherited  bool   `json:"inherited"`
	ConfigFile string `json:"configFile,omitempty"`
	Dir        string `json:"dir,omitempty"`
	URL        string `json:"url,omitempty"`
	Rev        string `json:"rev,omitempty"`
	SubDir     string `json:"subDir,omitempty"`
}

// PlainName is the name as users write it, and that of a git dependency's checkout.
func (e ManifestEntry) PlainName() string { return plainName(e.Name) }

var plainName = strings.NewReplacer("«", "", "»", "").Replace

// ReadManifest returns the manifest of the package at root; with no file, it lists nothing.
func ReadManifest(root string) (Manifest, error) {
	return readManifest(root, ManifestFile, "restore it, or write it again with `lake update`")
}

func readOverrides(root string) (Manifest, error) {
	return readManifest(root, OverridesFile, "correct it, or delete it to use the packages that "+ManifestFile+" names")
}

func readManifest(root, file, hint string) (Manifest, error) {
	m := Manifest{PackagesDir: ".lake/packages"}
	data, err := textfile.Read(filepath.Join(root, file), maxManifestSize)
	if err == nil {
		err = json.Unmarshal([]byte(textfile.Text(data)), &m)
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return m, fmt.Errorf("%s: %w\n  %s", file, err, hint)
	}
	return m, nil
}

// Update resolves the dependencies afresh, and writes the manifest.
func (w *Workspace) Update(ctx context.Context) error {
	_, err := w.run(ctx, "update")
	return err
}

// Write saves m in a version that every supported Lake reads.
func (m Manifest) Write(path string) error {
	data, err := json.Marshal(struct {
		Version string `json:"version"`
		Manifest
	}{"1.1.0", m})
	if err != nil {
		return err
	}
	return atomicfile.Write(path, data)
}
