package snapshot

// A target may write more than its product, or fill a folder. Such a side file is told by when it was written, and known by its content from then on.
// Only one in a build folder counts: putting back any other could overwrite someone's work.

import (
	"maps"
	"slices"

	"formal/internal/lean/lake"
	"formal/internal/sys/lists"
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

// noteSideFiles credits what compiles found to the products that this run was making when it was written, unless a compile made it.
func (t *taking) noteSideFiles(compiles []compile) {
	if len(t.madeIn) == 0 {
		return
	}
	found := map[string]bool{}
	for _, c := range compiles {
		maps.Copy(found, t.foundBy(c.seen, c.named...))
	}
	for _, c := range compiles {
		for path := range c.seen.Made {
			delete(found, path)
		}
	}
	for name, made := range t.madeIn {
		state, inputs := t.productStates[name], lists.Map(t.builtProducts[name].inputs, func(input string) string { return t.routes.to(input).end })
		for path := range found {
			if _, isProduct := t.builtProducts[path]; isProduct || slices.Contains(inputs, path) || !made.wrote(path) {
				continue
			}
			if state.SideFiles == nil {
				state.SideFiles = map[string]string{}
			}
			state.SideFiles[path], _ = t.contentAt(path)
			t.productStates[name] = state
		}
	}
}

// forgetSideFiles is for a product that was made again. Another may have been credited with the same files.
func (t *taking) forgetSideFiles(product string) {
	for _, path := range slices.Collect(maps.Keys(t.productStates[product].SideFiles)) {
		for _, state := range t.productStates {
			delete(state.SideFiles, path)
		}
	}
}

func (t *taking) keepsSideFiles(state productState) bool {
	for path, content := range state.SideFiles {
		if now, _ := t.contentAt(path); now != content || nearestEntry(path) != path {
			return false
		}
	}
	return true
}

// productsWith returns the products of this build that a file, or anything in a folder, is a side file of.
func (t *taking) productsWith(path string) (products []string) {
	for name := range t.builtProducts {
		if slices.ContainsFunc(slices.Collect(maps.Keys(t.productStates[name].SideFiles)), func(file string) bool { return lake.Within(path, file) }) {
			products = append(products, name)
		}
	}
	return products
}
