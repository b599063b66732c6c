package snapshot

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"formal/internal/lean/lake"
	"formal/internal/sys/stamp"
)

// standingByTime asks whether anything that Lean read has changed since it began to compile the module.
func (t *taking) standingByTime(module Module, now provenance, importsBuilt int64) standing {
	start, inPlace := t.compileStart(module, now)
	justCompiled := t.build.Compiled[module.Name.String()]
	switch {
	case inPlace:
	case justCompiled:
		start = t.buildBegan.UnixNano()
	case module.IsEdited():
		return stale
	default:
		return current
	}
	changed, withOutputs := t.lastChange(module, now.Source.Stamp)
	switch {
	case changed >= start:
		return stale
	// With two builds at once, Lean may have read other imports than Lake hashed.
	case withOutputs >= start || inPlace && module.IsEdited() && importsBuilt > start:
		return doubtful
	// The outputs are those of today's text, but the trace and the artifact cache may file them under the earlier one.
	case justCompiled && t.changedSinceBegan(module, now.Source.Stamp):
		return doubtful
	}
	for _, file := range now.Files {
		if _, changed := t.lastChange(module, file.Stamp); changed >= start || module.IsEdited() && !justCompiled && !file.Stamp.Exists() {
			return doubtful
		}
	}
	return current
}

// compileStart returns when Lean began to compile the outputs, if it did so here. The times in a copy say nothing of that.
func (t *taking) compileStart(module Module, now provenance) (start int64, inPlace bool) {
	const tick = int64(10 * time.Millisecond)
	setup := stamp.Of(lake.SetupFile(module.Name, module.Olean))
	if !setup.Exists() || now.Fetched {
		return 0, false
	}
	olean, code := stamp.Of(module.Olean), stamp.Of(strings.TrimSuffix(setup.Path, ".setup.json")+".c")
	// A copy that keeps modification times cannot keep change times.
	keptTimes := setup.Changed-setup.Modified > tick
	// One that does not goes folder by folder, whereas Lean writes the .olean between two files of another folder.
	inOrder := setup.Modified+tick < olean.Modified && olean.Modified <= min(code.Modified, now.Trace.Modified)
	// A build folder that was moved keeps all its times.
	ownSource := stamp.Of(from(t.Root, now.CompiledFrom)).Inode == now.Source.Stamp.Inode
	return setup.Changed, !keptTimes && inOrder && ownSource
}

func (t *taking) changedSinceBegan(module Module, file stamp.Stamp) bool {
	_, changed := t.lastChange(module, file)
	return changed >= t.buildBegan.UnixNano()
}

// lastChange returns when a module's input may last have changed or come to be at its path: a link may have been pointed
// at an old file, or a folder of old files moved into place. withOutputs also counts a move that took the outputs along.
func (t *taking) lastChange(module Module, file stamp.Stamp) (changed, withOutputs int64) {
	changed = file.Changed
	if !module.IsEdited() {
		return changed, changed
	}
	toOutputs := t.routeTo(filepath.Dir(module.Olean)).steps
	for _, step := range t.routeTo(file.Path).steps {
		// The folders above both the input and the outputs are touched all the time.
		if slices.ContainsFunc(toOutputs, step.isAt) {
			withOutputs = max(withOutputs, step.placed)
		} else {
			changed = max(changed, step.touched)
		}
	}
	return changed, max(changed, withOutputs)
}

// A route is how the system follows a path: each folder and link on the way, and where it ends.
type route struct {
	steps []step
	end   string
}

type step struct {
	path string
	// placed is as stamp.Placed gives it. A later change of a folder's entries hides that, but a move also changes
	// the folder around it, so touched is the latest time at which one can have happened.
	placed, touched int64
}

func (s step) isAt(other step) bool { return s.path == other.path }

func (t *taking) routeTo(path string) route {
	folder, name := filepath.Split(path)
	if r, known := t.routes[path]; known {
		return r
	}
	// This is the answer for the root, and it ends a loop of links.
	t.routes[path] = route{end: path}
	if folder == "" || len(path) <= len(filepath.VolumeName(path))+1 {
		return t.routes[path]
	}
	if len(folder) > len(filepath.VolumeName(path))+1 {
		folder = folder[:len(folder)-1]
	}
	parent := t.routeTo(folder)
	r := route{parent.steps, filepath.Join(parent.end, name)}
	if target, err := os.Readlink(r.end); err == nil {
		beyond := t.routeTo(from(parent.end, target))
		placed := stamp.Placed(r.end)
		r = route{slices.Concat(r.steps, []step{{r.end, placed, placed}}, beyond.steps), beyond.end}
	} else if r.end != path {
		direct := t.routeTo(r.end)
		r.steps = slices.Concat(r.steps, direct.steps)
	} else if t.kindAt(path).IsDir() {
		r.steps = append(slices.Clip(r.steps), step{path, stamp.Placed(path), min(stamp.Of(path).Changed, stamp.Of(parent.end).Changed)})
	}
	t.routes[path] = r
	return r
}
