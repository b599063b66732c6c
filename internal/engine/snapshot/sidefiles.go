package snapshot

// A target may write more than its product, or fill a folder. Such a side file is told by when it was written, and known by its content from then on.

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"formal/internal/lean/lake"
	"formal/internal/sys/stamp"
)

// A period is in nanoseconds.
type period struct{ start, end int64 }

const endOfTime = 1<<63 - 1

// wrote reports whether a file was made or written then, and has not changed since. A change of its permissions is no writing.
func (p period) wrote(path string) bool {
	file, placed := stamp.Of(path), stamp.Placed(path)
	changed := max(file.Changed, placed)
	return changed <= p.end && slices.ContainsFunc([]int64{file.Modified, stamp.Born(path), placed}, func(at int64) bool { return p.start <= at && at <= changed })
}

// periodOf returns when our last build was making a product: from when its inputs were ready until its trace was written.
func (t *taking) periodOf(p product) period {
	made := period{t.buildBegan.UnixNano(), stamp.Of(lake.TraceFile(p.path)).Changed}
	for _, input := range p.inputs {
		made.start = max(made.start, stamp.Of(lake.TraceFile(input)).Modified)
	}
	return made
}

// productsWith returns the products that a file, or anything in a folder, is a side file of. It notes those that this run has made.
func (t *taking) productsWith(path string) (products []string) {
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if products = t.productsWith(filepath.Join(path, entry.Name())); len(products) > 0 {
				return products
			}
		}
	}
	content, _ := t.contentAt(path)
	for _, name := range slices.Sorted(maps.Keys(t.builtProducts)) {
		state := t.productStates[name]
		if made, isOurs := t.madeIn[name]; isOurs && !state.IsObject && made.wrote(path) {
			if state.SideFiles == nil {
				state.SideFiles = map[string]string{}
			}
			state.SideFiles[path], t.productStates[name] = content, state
		}
		if known, isNoted := state.SideFiles[path]; isNoted && known == content {
			products = append(products, name)
		}
	}
	return products
}
