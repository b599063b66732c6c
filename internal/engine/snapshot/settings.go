package snapshot

import (
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
)

// settings are what a package's outputs may depend on, though Lake's hash leaves them out.
type settings struct {
	// Revision stands for the files that a git dependency includes by paths that its text does not give.
	Revision      string
	WeakArguments string
}

// packageSettings holds the settings of each package, by its folder.
type packageSettings map[string]settings

func settingsOf(packages []lake.Dependency) packageSettings {
	all := packageSettings{}
	for _, p := range packages {
		all[p.Dir] = settings{p.Revision, p.WeakArguments()}
	}
	return all
}

// of returns those of the package with the deepest folder around a source.
func (all packageSettings) of(source string) settings {
	deepest := ""
	for dir := range all {
		if len(dir) > len(deepest) && lake.Within(dir, source) {
			deepest = dir
		}
	}
	return all[deepest]
}

// outdatedBySettings reports whether outputs that this build did not compile may rest on the settings of the last audit.
func outdatedBySettings(module Module, was, now provenance) bool {
	if module.IsEdited() {
		return was.Outputs != "" && was.Settings.WeakArguments != now.Settings.WeakArguments
	}
	return was.hasOutputsOf(now) && was.Settings.Revision != now.Settings.Revision && (now.Computed || now.SeesIncludingMacro)
}

// underMathlib returns Mathlib's modules and all that they import. Compiling one of them again could take hours, for its importers.
func (s *Snapshot) underMathlib() map[leanname.Name]bool {
	var roots []leanname.Name
	for _, module := range s.Modules {
		if module.Origin == Dependency && module.Name.HasPrefix(leanname.Of("Mathlib")) {
			roots = append(roots, module.Name)
		}
	}
	under := map[leanname.Name]bool{}
	for _, module := range s.Closure(roots...) {
		under[module.Name] = true
	}
	return under
}
