// Package fileaccess tells which files a command and the programs that it starts use. It is no sandbox: it refuses nothing,
// and a program that wants to can deceive it.
package fileaccess

import (
	"path/filepath"
	"time"

	"formal/internal/sys/stamp"
)

// A Kind is what a program does with a path.
type Kind int

// The kinds of access.
const (
	// Looks asks whether something is there, and what.
	Looks Kind = iota
	// Reads opens a file to read or to run it, or a folder to list it.
	Reads
	// Changes writes to a file or removes it. Creates is the same, but makes one if there is none, and Replaces always does.
	Changes
	Creates
	Replaces
	// Adds makes an entry, but fails if there is one. Then it has only looked.
	Adds
	// Unknown stands for an access whose path could not be told.
	Unknown
)

// An Event is one access. The program waits until it has been handled.
type Event struct {
	// Path is absolute, and not cleaned, since `..` after a link leads elsewhere.
	Path string
	Kind Kind
	// Job holds the arguments of the command's child that makes the access, or whose descendant does. It is nil for the command itself.
	Job []string
}

// An Input is what was at a path when a program first came to it.
type Input struct {
	Stamp stamp.Stamp
	// IsRead is false if the program only looked.
	IsRead bool
	// IsUnsteady says that the program may also have seen something else there.
	IsUnsteady bool
}

// A Record holds the inputs of some accesses. What a program reads of a file that it made itself is no input.
type Record struct {
	Inputs       map[string]Input
	IsIncomplete bool
	// written holds the cleaned paths that were changed.
	written map[string]write
}

// A write says whether anything was at a path before the first change, and whether nothing of that is left.
type write struct{ existed, isNew bool }

// NewRecord returns an empty record.
func NewRecord() *Record { return &Record{Inputs: map[string]Input{}, written: map[string]write{}} }

// Add takes in an access that is about to happen.
func (r *Record) Add(event Event) {
	switch path, cleaned := event.Path, filepath.Clean(event.Path); {
	case event.Kind == Unknown:
		r.IsIncomplete = true
	case event.Kind >= Changes && (event.Kind != Adds || !stamp.Of(path).Exists()):
		w, isKnown := r.written[cleaned]
		exists := stamp.Of(path).Exists()
		r.written[cleaned] = write{w.existed || exists && !isKnown, w.isNew || event.Kind >= Replaces || event.Kind == Creates && !exists}
	case !r.written[cleaned].isNew:
		now := stamp.Of(path)
		input, isKnown := r.Inputs[path]
		if !isKnown {
			input = Input{Stamp: now, IsUnsteady: !stamp.SettledBy([]stamp.Stamp{now}, time.Now())}
		}
		r.Inputs[path] = Input{input.Stamp, input.IsRead || event.Kind == Reads, input.IsUnsteady || now != input.Stamp}
	}
}

// Wrote reports whether the program itself changed what is at a path.
func (r *Record) Wrote(path string) bool {
	_, wrote := r.written[filepath.Clean(path)]
	return wrote
}

// Made returns the paths at which the program put something new, which may be gone again. Each says whether it replaced what was there.
func (r *Record) Made() map[string]bool {
	made := map[string]bool{}
	for path, w := range r.written {
		if w.isNew {
			made[path] = w.existed
		}
	}
	return made
}
