package snapshot

import (
	"os"
	"path/filepath"
	"slices"

	"formal/internal/sys/stamp"
)

// A route is how the system follows a path: each folder and link on the way, and where it ends.
type route struct {
	steps []step
	end   string
}

type step struct {
	path   string
	isLink bool
	// placed is as stamp.Placed gives it. A later change of a folder's entries hides that, but a move also changes
	// the folder around it, so touched is the latest time at which one can have happened.
	placed, touched int64
}

func (s step) isAt(other step) bool { return s.path == other.path }

func (r route) links() (paths []string) {
	for _, step := range r.steps {
		if step.isLink {
			paths = append(paths, step.path)
		}
	}
	return paths
}

// routes remembers what was seen at paths.
type routes map[string]route

func (known routes) to(path string) route {
	folder, name := filepath.Split(path)
	if r, isKnown := known[path]; isKnown {
		return r
	}
	// This is the answer for the root, and it ends a loop of links.
	known[path] = route{end: path}
	if folder == "" || len(path) <= len(filepath.VolumeName(path))+1 {
		return known[path]
	}
	if len(folder) > len(filepath.VolumeName(path))+1 {
		folder = folder[:len(folder)-1]
	}
	parent := known.to(folder)
	r := route{parent.steps, filepath.Join(parent.end, name)}
	if target, err := os.Readlink(r.end); err == nil {
		beyond := known.to(from(parent.end, target))
		placed := stamp.Placed(r.end)
		r = route{slices.Concat(r.steps, []step{{r.end, true, placed, placed}}, beyond.steps), beyond.end}
	} else if r.end != path {
		direct := known.to(r.end)
		r.steps = slices.Concat(r.steps, direct.steps)
	} else if info, err := os.Stat(path); err == nil && info.IsDir() {
		r.steps = append(slices.Clip(r.steps), step{path, false, stamp.Placed(path), min(stamp.Of(path).Changed, stamp.Of(parent.end).Changed)})
	}
	known[path] = r
	return r
}

// entryAt returns a real path, but that its last part may be a link.
func (known routes) entryAt(path string) string {
	folder, name := filepath.Split(path)
	return filepath.Join(known.to(filepath.Clean(folder)).end, name)
}

// lastSwap returns when a link on the way to path may last have been pointed elsewhere, or a folder moved into place.
// withOutputs also counts a move that took the folder of the outputs along.
func (known routes) lastSwap(path, outputs string) (swapped, withOutputs int64) {
	toOutputs := known.to(outputs).steps
	for _, step := range known.to(path).steps {
		// The folders above both the input and the outputs are touched all the time.
		if slices.ContainsFunc(toOutputs, step.isAt) {
			withOutputs = max(withOutputs, step.placed)
		} else {
			swapped = max(swapped, step.touched)
		}
	}
	return swapped, max(swapped, withOutputs)
}

// lastChangeAt returns when what is at path may last have changed. A file that came and went has left its mark only on a folder.
func (known routes) lastChangeAt(path, outputs string) int64 {
	_, swapped := known.lastSwap(path, outputs)
	return max(swapped, stamp.Of(nearestEntry(known.to(path).end)).Changed)
}

// from resolves a path as the system does. It is not cleaned, since `..` after a link leads elsewhere.
func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + string(filepath.Separator) + path
}

// nearestEntry returns the longest start of a path at which there is anything, be it a link that leads nowhere.
func nearestEntry(path string) string {
	folder, _ := filepath.Split(path)
	if _, err := os.Lstat(path); err == nil || folder == "" {
		return path
	}
	if len(folder) <= len(filepath.VolumeName(path))+1 {
		return folder
	}
	return nearestEntry(folder[:len(folder)-1])
}
