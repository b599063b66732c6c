package fileaccess

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"formal/internal/sys/stamp"
)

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
	if event.Kind <= Reads {
		event.Path = r.behindOwnLinks(event.Path)
	}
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

// behindOwnLinks follows the links that the program made, or that lie in a folder that it made, since they may be gone later.
func (r *Record) behindOwnLinks(path string) string {
	const maxLinks = 40
	for links, end := 0, r.newStart(path); end > 0 && links < maxLinks; {
		if target, err := os.Readlink(path[:end]); err == nil {
			if folder, _ := filepath.Split(path[:end]); !filepath.IsAbs(target) {
				folder, _ = filepath.EvalSymlinks(folder)
				for ; strings.HasPrefix(target, "../"); target = target[len("../"):] {
					folder = filepath.Dir(folder)
				}
				target = folder + "/" + target
			}
			path, links = target+path[end:], links+1
			end = r.newStart(path)
		} else {
			end = nextEnd(path, end)
		}
	}
	return path
}

// newStart returns the length of the shortest start of a path at which the program put something new, or 0.
func (r *Record) newStart(path string) (end int) {
	if len(r.written) == 0 {
		return 0
	}
	for end = nextEnd(path, 0); end > 0 && !r.written[filepath.Clean(path[:end])].isNew; {
		end = nextEnd(path, end)
	}
	return end
}

// nextEnd returns where the next part of a path ends, or 0 after the last.
func nextEnd(path string, end int) int {
	if end == len(path) {
		return 0
	}
	return end + 1 + strings.IndexByte(path[end+1:]+"/", '/')
}

// IsScratch reports whether a path lay in a folder that the program made, and which is gone.
func (r *Record) IsScratch(path string) bool {
	end := r.newStart(path)
	return end > 0 && end < len(path) && !stamp.Of(path[:end]).Exists()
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
