// Package textfile reads the files that users type: bounded in size, kept
// inside their tree, and alike whatever their line ends.
package textfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// BOM is the byte-order mark that some editors put before UTF-8.
const BOM = "\ufeff"

// ErrOutside says that a path, or a link on it, leaves the folders that it must stay in.
var ErrOutside = errors.New("lies outside the repository")

// Read returns the regular file at path, unless it holds more than limit bytes.
func Read(path string, limit int) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > int64(limit):
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, limit>>20)
	}
	return os.ReadFile(path)
}

// ReadWithin is Read for a path that must lie under one of dirs, links followed.
func ReadWithin(path string, limit int, dirs ...string) ([]byte, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	for _, dir := range dirs {
		if dir, err := filepath.EvalSymlinks(dir); err == nil {
			if rel, err := filepath.Rel(dir, target); err == nil && filepath.IsLocal(rel) {
				return Read(path, limit)
			}
		}
	}
	return nil, fmt.Errorf("%s %w", path, ErrOutside)
}

// Text returns data without a byte-order mark and with LF line ends.
func Text(data []byte) string { return LF(strings.TrimPrefix(string(data), BOM)) }

// LF turns CRLF line ends into LF.
func LF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// EndLinesLike gives text, which has LF line ends, those of the first line of file.
func EndLinesLike(file []byte, text string) string {
	for i, b := range file {
		if b == '\n' {
			if i > 0 && file[i-1] == '\r' {
				return strings.ReplaceAll(text, "\n", "\r\n")
			}
			break
		}
	}
	return text
}

// Append adds text, which has LF line ends, after a blank line and in file's own line ends.
func Append(file []byte, text string) []byte {
	switch old := Text(file); {
	case old == "" || strings.HasSuffix(old, "\n\n"):
	case strings.HasSuffix(old, "\n"):
		text = "\n" + text
	default:
		text = "\n\n" + text
	}
	return append(file[:len(file):len(file)], EndLinesLike(file, text)...)
}

// OneLine turns each run of white space into one space, and trims the ends.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
