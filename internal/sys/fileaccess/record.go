package fileaccess

import (
	"io/fs"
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

// A write holds what was at a path before the first change, and says whether nothing of that should be left.
type write struct {
	before stamp.Stamp
	placed int64
	isNew  bool
	// mayBeFilled says that it may have come with entries, as a folder does that is moved.
	mayBeFilled bool
}

// NewRecord returns an empty record.
func NewRecord() *Record { return &Record{Inputs: map[string]Input{}, written: map[string]write{}} }

// Add takes in an access that is about to happen.
func (r *Record) Add(event Event) {
	if event.Kind <= Reads {
		event.Path = r.beyondOwnEntries(event.Path)
	}
	switch path, cleaned := event.Path, filepath.Clean(event.Path); {
	case event.Kind == Unknown:
		r.IsIncomplete = true
	case event.Kind >= Changes && (event.Kind != Adds || !stamp.Of(path).Exists()):
		w, isKnown := r.written[cleaned]
		now := stamp.Of(cleaned)
		if !isKnown {
			w.before, w.placed = now, stamp.Placed(cleaned)
		}
		r.written[cleaned] = write{w.before, w.placed, w.isNew || event.Kind >= Replaces || event.Kind == Creates && !now.Exists(), w.mayBeFilled || event.Kind == Replaces}
	case !r.written[cleaned].isNew || !r.Wrote(path):
		now := stamp.Of(path)
		input, isKnown := r.Inputs[path]
		if !isKnown {
			input = Input{Stamp: now, IsUnsteady: !stamp.SettledBy([]stamp.Stamp{now}, time.Now())}
		}
		r.Inputs[path] = Input{input.Stamp, input.IsRead || event.Kind == Reads, input.IsUnsteady || now != input.Stamp}
	}
}

// beyondOwnEntries follows each link and `..` from the first entry on that the program made, since that may be gone later.
func (r *Record) beyondOwnEntries(path string) string {
	const maxSteps = 200
	for steps, end := 0, r.newStart(path); end > 0 && steps < maxSteps; {
		start, rest := path[:end], path[end:]
		folder, name := filepath.Split(start)
		next, err := os.Readlink(start)
		if name == ".." {
			next, err = filepath.EvalSymlinks(start)
		}
		if err != nil {
			end = nextEnd(path, end)
			continue
		}
		if !filepath.IsAbs(next) {
			next = folder + next
		}
		path, steps = next+rest, steps+1
		end = r.newStart(path)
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

// Wrote reports whether the program itself changed what is at a path. A call that failed has left the old file.
func (r *Record) Wrote(path string) bool {
	w, hasTried := r.written[filepath.Clean(path)]
	return hasTried && (!w.before.Exists() || stamp.Of(w.before.Path) != w.before)
}

// A Result is something new that a program has left at a path.
type Result struct {
	// Replaces says that something else was there. IsFile is false for a folder or a link.
	Replaces, IsFile bool
}

// Left returns the program's results, by their real paths. A folder is one if the program wrote anything in it, though that may be gone again.
func (r *Record) Left() map[string]Result {
	left := map[string]Result{}
	for path, w := range r.written {
		folder, err := filepath.EvalSymlinks(filepath.Dir(path))
		if err != nil {
			continue
		}
		if _, isKnown := left[folder]; !isKnown {
			left[folder] = Result{}
		}
		if !w.isNew {
			continue
		}
		entry := filepath.Join(folder, filepath.Base(path))
		if w.placed == stamp.Placed(entry) {
			// It may have written through a link.
			if entry, err = filepath.EvalSymlinks(entry); err != nil || !r.Wrote(path) {
				continue
			}
		}
		_ = filepath.WalkDir(entry, func(path string, found fs.DirEntry, err error) error {
			if err == nil {
				left[path] = Result{left[path].Replaces || w.before.Exists(), found.Type().IsRegular()}
			}
			// Other programs may have written in a folder that this one made.
			if !w.mayBeFilled {
				return fs.SkipAll
			}
			return nil
		})
	}
	return left
}
