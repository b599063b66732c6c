// Package blueprint reads a leanblueprint project: its TeX, or the list of names that is generated from it.
package blueprint

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"formal/internal/text/textfile"
)

// MaxFileSize is the limit on each file, in bytes.
const MaxFileSize = 16 << 20

// A Blueprint is what the TeX says of the formalization.
type Blueprint struct {
	Nodes []*Node
	// Labels gives the node of each label.
	Labels map[string]*Node
	// Strays are the arguments of \proves that are the label of no node.
	Strays []Word
}

// A Node is a definition or a theorem, with its proof.
type Node struct {
	// Label may be empty. Kind is the name of the environment.
	Label, Kind string
	At          Place
	// Names are the arguments of \lean, and Uses those of \uses.
	Names, Uses []Word
	NotReady    bool
	// Proof is where the proof begins, and ProofMark its \leanok or the node's \mathlibok. Either may be zero.
	Proof, ProofMark Place
}

// A Word is a name or a label where it is written.
type Word struct {
	Text string
	At   Place
}

// A Place has its line from 1, and its columns from 0 in code points.
type Place struct {
	File                    string
	Line, Column, EndColumn int
}

// IsZero reports whether there is no such place.
func (p Place) IsZero() bool { return p.Line == 0 }

func (p Place) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", p.File, p.Line, fmt.Sprintf(format, args...))
}

// entries are where a blueprint starts, in order of preference.
var entries = []string{"blueprint/src/web.tex", "blueprint/src/content.tex", "blueprint/lean_decls"}

// Find returns the file at which the blueprint of one of the folders starts.
func Find(dirs ...string) (string, error) {
	for _, dir := range dirs {
		for _, entry := range entries {
			path := filepath.Join(dir, filepath.FromSlash(entry))
			if _, err := os.Stat(path); err == nil {
				return path, nil
			}
		}
	}
	return "", errors.New("there is no " + strings.Join(entries, " or ") + "\n  name the blueprint's main TeX file, or a list of names")
}

// Read reads a .tex file with all that it includes, or any other file as a list of names.
// What it includes must lie under top or beside it.
func Read(path, top string) (b *Blueprint, err error) {
	dirs := []string{top, filepath.Dir(path)}
	if strings.EqualFold(filepath.Ext(path), ".tex") {
		b, err = readTeX(path, dirs)
	} else {
		b, err = readList(path, dirs)
	}
	if err == nil && len(b.Nodes) == 0 {
		return nil, fmt.Errorf("%s has no definition, theorem or name, so there is nothing to check", path)
	}
	return b, err
}

func readText(path string, dirs []string) (string, error) {
	data, err := textfile.ReadWithin(path, MaxFileSize, dirs...)
	if bytes.IndexByte(data, 0) >= 0 {
		return "", fmt.Errorf("%s is not saved as UTF-8", path)
	}
	// TeX also ends a line, and so a comment, at a lone carriage return.
	return strings.ReplaceAll(textfile.Text(data), "\r", "\n"), err
}

func readList(path string, dirs []string) (*Blueprint, error) {
	text, err := readText(path, dirs)
	b := &Blueprint{Labels: map[string]*Node{}}
	for i, line := range strings.Split(text, "\n") {
		if name := strings.TrimSpace(line); name != "" && b.Labels[name] == nil {
			at := Place{File: path, Line: i + 1, EndColumn: len([]rune(line))}
			b.Labels[name] = &Node{Label: name, At: at, Names: []Word{{name, at}}}
			b.Nodes = append(b.Nodes, b.Labels[name])
		}
	}
	return b, err
}
