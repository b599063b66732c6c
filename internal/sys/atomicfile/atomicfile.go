// Package atomicfile replaces files so that a reader, or a crash, sees the old
// content or the new and never a part.
package atomicfile

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// Write replaces the file at path, creating its folder if needed. An existing
// file keeps its mode, and a symbolic link keeps pointing at it.
func Write(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	info, err := os.Stat(path)
	isNew := err != nil
	if !isNew && !info.Mode().IsRegular() {
		// Renaming over a device such as /dev/null would replace the device.
		return os.WriteFile(path, data, 0o644)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := atomic.WriteFile(path, bytes.NewReader(data)); err != nil || !isNew {
		return err
	}
	return os.Chmod(path, 0o644)
}

// Copy is Write with the content of another file.
func Copy(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return Write(to, content)
}
