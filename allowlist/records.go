package allowlist

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"formal/internal/text/suggest"
	"formal/internal/text/textfile"
	"formal/inventory"
)

// MaxRecordSize is the limit on a decision record, in bytes.
const MaxRecordSize = 1 << 20

// Records finds the sections that citations mean. It reads each file once, and is safe for concurrent use.
type Records struct {
	dirs []string

	mu       sync.Mutex
	files    map[string]result[*record]
	sections map[string]result[Section]
}

type result[T any] struct {
	value T
	err   error
}

// A Section is a heading of a record with all that is under it, subsections included.
type Section struct {
	// File is absolute.
	File string
	Line int
	// Text has LF line ends and no trailing white space; Digest is its SHA-256.
	Text, Digest string

	quoted []string
}

// Names reports whether the section's prose has the assumption in backticks.
func (s Section) Names(assumption string) bool {
	return slices.Contains(s.quoted, inventory.CanonicalAssumption(assumption))
}

// NewRecords looks for records under dirs, in order, and nowhere else: the
// package's folder, then the repository's top.
func NewRecords(dirs ...string) *Records {
	r := &Records{files: map[string]result[*record]{}, sections: map[string]result[Section]{}}
	for _, dir := range dirs {
		if abs, err := filepath.Abs(dir); dir != "" && err == nil && !slices.Contains(r.dirs, abs) {
			r.dirs = append(r.dirs, abs)
		}
	}
	return r
}

// Files returns every path that was consulted, existing or not, sorted.
func (r *Records) Files() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(maps.Keys(r.files))
}

// Section returns what a citation means: "NAME: Heading", "NAME#slug" or "path.md#heading".
func (r *Records) Section(citation string) (Section, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	found, ok := r.sections[citation]
	if !ok {
		found.value, found.err = r.find(citation)
		r.sections[citation] = found
	}
	return found.value, found.err
}

// parseCitation returns the paths that a citation may mean, and its heading.
func parseCitation(citation string) (paths []string, heading string, err error) {
	text := textfile.OneLine(citation)
	at := strings.IndexAny(text, ":#")
	if at <= 0 || at == len(text)-1 {
		return nil, "", fmt.Errorf(`%q is not of the form "NAME: Heading" or "path.md#heading"`, citation)
	}
	name, heading := strings.TrimSpace(text[:at]), strings.TrimSpace(text[at+1:])
	if ext := strings.ToLower(filepath.Ext(name)); ext == ".md" || ext == ".markdown" {
		return []string{name}, heading, nil
	}
	return []string{"spec/adr/" + name + ".md", "docs/adr/" + name + ".md"}, heading, nil
}

func (r *Records) find(citation string) (Section, error) {
	paths, heading, err := parseCitation(citation)
	if err != nil {
		return Section{}, err
	}
	for _, dir := range r.dirs {
		for _, path := range paths {
			file := filepath.Join(dir, filepath.FromSlash(path))
			switch rec, err := r.read(file); {
			case errors.Is(err, fs.ErrNotExist):
			case err != nil:
				// The message goes into reports, which must not depend on where the tree is.
				return Section{}, errors.New(strings.ReplaceAll(err.Error(), file, path))
			default:
				return rec.section(file, path, heading)
			}
		}
	}
	return Section{}, fmt.Errorf("there is no %s in the package or at the repository's top", strings.Join(paths, " or "))
}

func (r *Records) read(file string) (*record, error) {
	found, ok := r.files[file]
	if !ok {
		var data []byte
		switch data, found.err = textfile.ReadWithin(file, MaxRecordSize, r.dirs...); {
		case found.err != nil:
		case !utf8.Valid(data):
			found.err = fmt.Errorf("%s is not saved as UTF-8", file)
		case hasTooManyMarks(data):
			found.err = fmt.Errorf("a line of %s has more than the limit of %d > and [ marks", file, maxMarks)
		default:
			found.value = parseRecord(data)
		}
		r.files[file] = found
	}
	return found.value, found.err
}

func (rec *record) section(file, path, title string) (Section, error) {
	matches := rec.matching(title)
	if len(matches) > 1 {
		return Section{}, fmt.Errorf("%s has two headings %q, on lines %d and %d", path, title,
			rec.headings[matches[0]].line, rec.headings[matches[1]].line)
	}
	if len(matches) == 0 {
		var titles []string
		for _, h := range rec.headings {
			titles = append(titles, h.title)
		}
		if near := suggest.Near(title, titles); len(near) > 0 {
			return Section{}, fmt.Errorf("%s has no heading %q (the nearest is %q)", path, title, near[0])
		}
		return Section{}, fmt.Errorf("%s has no heading %q", path, title)
	}
	h := rec.headings[matches[0]]
	s, end := Section{File: file, Line: h.line, quoted: slices.Clone(h.quoted)}, len(rec.lines)
	for _, next := range rec.headings[matches[0]+1:] {
		if next.level <= h.level {
			end = next.line - 1
			break
		}
		s.quoted = append(s.quoted, next.quoted...)
	}
	s.Text = strings.TrimSpace(strings.Join(rec.lines[h.line-1:end], "\n"))
	sum := sha256.Sum256([]byte(s.Text))
	s.Digest = hex.EncodeToString(sum[:])
	return s, nil
}
