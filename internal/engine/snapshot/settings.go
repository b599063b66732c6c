package snapshot

import (
	"bytes"
	"os"
	"regexp"
	"slices"
	"strings"

	"formal/internal/engine/cache"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
)

const weakWord = "weakLeanArgs"

var (
	libraryKey      = regexp.MustCompile(`plugins|dynlibs|precompile`)
	linkerKey       = regexp.MustCompile(`LinkArgs|(build|compile)\w*(SharedLib|Exe)`)
	headerKey       = regexp.MustCompile(`(?s)LeancArgs.*["'](?:-I|--?i(?:nclude|macros|system|quote)|@)`)
	targetKey       = regexp.MustCompile(`\btarget\b|extern_lib|[fF]acet|TargetDecl`)
	wholeLibraryKey = regexp.MustCompile(`\bneeds["']?\s*:?=|extraDepTargets|moreLink(Libs|Objs)`)
)

// settings are what a module's outputs may depend on, though Lake's hash leaves them out.
type settings struct {
	// Revision stands for the files that a git dependency's weak arguments name.
	Revision      string
	WeakArguments string
}

// A configuredPackage has as much of its configuration as gives the weak arguments.
type configuredPackage struct {
	lake.Dependency
	config *lake.Config
	// These say that the lakefile may take shared libraries out of Lake's hash, and that it may have Lean load some.
	ignoresLibraries, namesLibraries bool
	// These say that it may give the C compiler weak arguments, give the linker any, have globs, and build a library as a whole.
	hasWeakCompilerArguments, hasLinkArguments, hasGlobs, buildsWholeLibrary bool
	// namesHeaders says that the C file of a module may include a header of the package's choice.
	namesHeaders bool
	// These say that it may define targets or programs, and that it may read a file whenever it is loaded.
	hasTargets, hasPrograms, isUnsafe bool
	// compiled covers the lakefile, and what Lake made of it.
	compiled string
	// seen is what compiling today's lakefile was seen to do.
	seen observation
	// movedPrograms is the text of a dependency's lakefile, if it may give a program's root a folder of its own.
	movedPrograms string
}

type packageSettings []configuredPackage

// settingsOf takes the root package first. lakefiles holds the state of each compiled one, by package.
func settingsOf(packages []lake.Dependency, root *lake.Config, lakefiles map[string]lakefileState) (all packageSettings) {
	for i, p := range packages {
		text, _ := os.ReadFile(p.Lakefile())
		config, known := root, true
		if i > 0 {
			config, known = p.QuickConfig(weakWord)
		}
		has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
		// Only Lake can work them out. A digest stands for them, and no other build has used that.
		if !known {
			config.WeakLeanArgs = []string{cache.Key(string(text), lakefiles[p.Name].Inputs)}
		}
		all = append(all, configuredPackage{
			Dependency: p, config: config, compiled: cache.Key(string(text), lakefiles[p.Name].Key),
			ignoresLibraries: has("platformIndependent"), namesLibraries: libraryKey.Match(text),
			hasWeakCompilerArguments: has("weakLeancArgs"), hasLinkArguments: linkerKey.Match(text), namesHeaders: headerKey.Match(text),
			hasTargets: strings.HasSuffix(p.Lakefile(), ".lean") && !isCommon(p) && targetKey.Match(text), isUnsafe: has("unsafe") && !isCommon(p),
			hasPrograms: has("lean_exe") && !isCommon(p), hasGlobs: has("globs"), buildsWholeLibrary: libraryKey.Match(text) || wholeLibraryKey.Match(text),
		})
		if state := lakefiles[p.Name]; state.Text == cache.Key(string(text)) {
			all[i].seen = state.Observed
		}
		if i > 0 && all[i].hasPrograms && has("srcDir") {
			all[i].movedPrograms = string(text)
		}
	}
	return all
}

func (all packageSettings) giveLinkArguments() bool {
	return slices.ContainsFunc(all, func(p configuredPackage) bool { return p.hasLinkArguments })
}

// observeNativeCode reports whether a C compile or a link may read a file that Lake does not know.
func (all packageSettings) observeNativeCode() bool {
	return slices.ContainsFunc(all, func(p configuredPackage) bool { return p.hasLinkArguments || p.namesHeaders })
}

// digests covers each package's lakefile and revision.
func (all packageSettings) digests() []string {
	return lists.Map(all, func(p configuredPackage) string { return p.compiled + p.Revision })
}

// defineTargets reports whether a package of the user's may.
func (all packageSettings) defineTargets() bool {
	return slices.ContainsFunc(all, func(p configuredPackage) bool { return p.ByPath && p.hasTargets })
}

// hideInputs reports whether only Lake knows some inputs: what a lakefile reads when it is loaded, or a new file that a glob takes in though nothing imports it.
func (all packageSettings) hideInputs() bool {
	if slices.ContainsFunc(all, func(p configuredPackage) bool { return p.isUnsafe }) {
		return true
	}
	edited := lists.Filter(all, func(p configuredPackage) bool { return p.Revision == "" })
	return slices.ContainsFunc(edited, func(p configuredPackage) bool { return p.hasGlobs }) &&
		slices.ContainsFunc(edited, func(p configuredPackage) bool { return p.buildsWholeLibrary })
}

// around returns the package with the deepest folder around a module's source or outputs, or else the root.
func (all packageSettings) around(module Module) configuredPackage {
	found, depth := all[0], 0
	for _, p := range all {
		if len(p.Dir) > depth && (lake.Within(p.Dir, module.Source) || lake.Within(p.Dir, module.Olean)) {
			found, depth = p, len(p.Dir)
		}
	}
	return found
}

func (all packageSettings) of(module Module) settings {
	p := all.around(module)
	return settings{p.Revision, strings.Join(p.config.WeakArguments(module.Name), " ")}
}

// hadOtherSettings reports whether outputs of another build, which the ledger does not know, may rest on other settings than today's.
func (t *taking) hadOtherSettings(c candidate) bool {
	p := t.packages.around(c.Module)
	if hadOthers := !lake.UsedWeakArguments(c.Olean, p.config.WeakArguments(c.Name)); hadOthers || c.IsEdited() || !c.settingsCount() {
		return hadOthers
	}
	_, start, inPlace := t.compileStart(c)
	return !inPlace || stamp.Of(p.Head).Changed >= start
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
