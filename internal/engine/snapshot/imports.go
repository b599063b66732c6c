package snapshot

import "formal/internal/engine/cache"

// An exposure covers what an importer can read of a module and its imports, for each kind of import line.
// Under the module system that leaves out proofs and private imports, so that an edit of those compiles no importer.
type exposure struct{ plain, meta, all, whole string }

// addImports fills in the digest of each module's imports. Lake's own hash of them comes from before the compile, and from files beside the outputs.
func (t *taking) addImports(candidates []candidate) {
	exposed, outputs := make([]exposure, len(t.snapshot.Modules)), outputsByName(candidates)
	for i, module := range candidates {
		var exported, code, seen, whole []string
		for j, line := range t.importLines[module.Name] {
			imported := exposed[module.Imports[j]]
			public := imported.plain
			if line.Meta {
				public = imported.meta
			}
			if line.Exported {
				exported = append(exported, public)
			}
			switch {
			case !module.IsModule:
				public = imported.whole
			// Lake forgets the `meta` of a `meta import all`.
			case line.All:
				public += imported.all
			}
			code, seen, whole = append(code, imported.meta), append(seen, public), append(whole, imported.whole)
		}
		own := &candidates[i].now
		// Of a library that is needed, Lake hashes only the inputs.
		for _, name := range own.NeededNames {
			if needed, isModule := outputs[name]; isModule && module.IsEdited() {
				seen = append(seen, needed)
			}
		}
		own.Imports = cache.Key(seen...)
		exposed[t.snapshot.places[module.Name]] = exposure{
			plain: cache.Key(append(exported, own.Public)...), meta: cache.Key(append(code, own.Public, own.Code)...),
			all: cache.Key(own.Imports, own.Whole), whole: cache.Key(append(whole, own.Whole)...),
		}
	}
}

// outputsByName returns the hashes of each module's outputs, under the name that traces give it.
func outputsByName(candidates []candidate) map[string]string {
	outputs := map[string]string{}
	for _, c := range candidates {
		outputs[c.Name.String()] = c.now.Outputs
	}
	return outputs
}
