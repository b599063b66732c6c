package lsp

import (
	"net/url"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"unicode/utf16"

	"formal/internal/report"
	"formal/internal/sys/stamp"
	"formal/internal/text/textfile"
	"formal/inventory"
)

// A text is one version of a document, or a file's content, with LF line ends.
type text struct {
	content string
	lines   []string
	// version is the editor's, and order counts the texts of one document.
	version, order int
	// rows reads it as an inventory.
	rows func() (*inventory.Inventory, error)

	mu    sync.Mutex
	saved stamp.Cached[bool]
}

func newText(content string) *text {
	content = textfile.Text([]byte(content))
	return &text{content: content, lines: strings.Split(content, "\n"), rows: sync.OnceValues(func() (*inventory.Inventory, error) {
		return inventory.ParseDraft(inventory.FileName, []byte(content))
	})}
}

func readText(path string) *text {
	data, _ := textfile.Read(path, inventory.MaxFileSize)
	return newText(string(data))
}

// isSaved reports whether the file at path holds this text now.
func (t *text) isSaved(path string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	saved, _ := t.saved.Get(func() (bool, []string, error) {
		return stamp.Of(path).Exists() && readText(path).content == t.content, []string{path}, nil
	})
	return saved
}

func (t *text) line(number int) string {
	if number < 0 || number >= len(t.lines) {
		return ""
	}
	return t.lines[number]
}

// position turns Lean's place, with lines from 1 and columns in code points, into an editor's.
func (t *text) position(line, column int) position {
	line = max(line-1, 0)
	runes := []rune(t.line(line))
	return position{line, len(utf16.Encode(runes[:max(0, min(column, len(runes)))]))}
}

// span covers a location; one with no end runs to the end of its line.
func (t *text) span(at report.Location) span {
	if at.EndLine == 0 {
		at.EndLine, at.EndColumn = at.Line, len(t.content)
	}
	return span{t.position(at.Line, at.Column), t.position(at.EndLine, at.EndColumn)}
}

// split returns a line's text before a position, and after it.
func (t *text) split(at position) (before, after string) {
	units := utf16.Encode([]rune(t.line(at.Line)))
	cut := max(0, min(at.Character, len(units)))
	return string(utf16.Decode(units[:cut])), string(utf16.Decode(units[cut:]))
}

func width(s string) int { return len(utf16.Encode([]rune(s))) }

// pathOf returns the file that a URI names, or "".
func pathOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" || parsed.Host != "" && parsed.Host != "localhost" {
		return ""
	}
	if runtime.GOOS == "windows" {
		parsed.Path = strings.TrimPrefix(parsed.Path, "/")
	}
	return filepath.Clean(filepath.FromSlash(parsed.Path))
}

// URI returns the name by which editors know the file at an absolute path.
func URI(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}
