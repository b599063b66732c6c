package lake

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"formal/internal/sys/fileaccess"
)

// A Workspace is a package with its dependencies, as Lake sees it.
type Workspace struct {
	Root      string
	Toolchain *Toolchain
	// Confine, if set, returns the command to run in place of each call of Lake.
	Confine func(*exec.Cmd) (*exec.Cmd, error)
	// see, if set, is told of the files that each call of Lake uses.
	see func(fileaccess.Event)
}

// Observed returns the same workspace, in which see is told of the files that Lake and its jobs use.
func (w *Workspace) Observed(see func(fileaccess.Event)) *Workspace {
	observed := *w
	observed.see = see
	return &observed
}

// command prepares a call of Lake. Call done once it has ended.
func (w *Workspace) command(args ...string) (cmd *exec.Cmd, done func(), err error) {
	// Without --keep-toolchain, resolving dependencies may rewrite lean-toolchain.
	cmd, done = w.Toolchain.Command(w.Root, w.Toolchain.Tool("lake"), append([]string{"--keep-toolchain", "--no-ansi"}, args...)...), func() {}
	if w.Confine != nil {
		cmd, err = w.Confine(cmd)
	} else if w.see != nil {
		done, err = fileaccess.Observe(cmd, w.see)
	}
	return cmd, done, err
}

func (w *Workspace) run(ctx context.Context, args ...string) (string, error) {
	cmd, done, err := w.command(args...)
	if err != nil {
		return "", err
	}
	defer done()
	return output(ctx, cmd)
}

// A Layout says where a workspace keeps its sources and outputs, the toolchain's aside.
type Layout struct {
	SourceDirs, LibDirs []string
	Dependencies        []Dependency
	ArtifactCache       ArtifactCache
}

// A Dependency is a package that the workspace requires, directly or not.
type Dependency struct {
	Name string
	Dir  string
	// ByPath says that it is a folder of the user's, and not a checkout of another repository.
	ByPath bool
	// Checkout is the top of a git dependency's files, with links resolved. Revision is its commit, and Head the file in which git notes that.
	Checkout, Revision, Head string
	// Lakefiles are where its configuration is looked for: after any override, and through any link.
	Lakefiles []string
	// Link is the path that Lake was given, if a link on it leads to another folder.
	Link string
	// Overridden says that Lake takes it from elsewhere than the manifest says.
	Overridden bool
}

// Lakefile returns the file that configures the package.
func (d Dependency) Lakefile() string {
	return d.Lakefiles[max(0, slices.IndexFunc(d.Lakefiles, exists))]
}

// Variables loads the workspace, which fetches any dependency that is missing, and returns what Lake sets for the programs that it runs.
func (w *Workspace) Variables(ctx context.Context) (map[string]string, error) {
	lines, err := w.run(ctx, "env")
	if err != nil {
		return nil, fmt.Errorf("the package's configuration does not load: %w", err)
	}
	variables := map[string]string{}
	for line := range strings.Lines(lines) {
		name, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "=")
		variables[name] = value
	}
	return variables, nil
}

// Layout loads the workspace as Variables does.
func (w *Workspace) Layout(ctx context.Context) (*Layout, error) {
	variables, err := w.Variables(ctx)
	if err != nil {
		return nil, err
	}
	layout := &Layout{ArtifactCache: ArtifactCache(join(w.Root, cmp.Or(variables[CacheVariable], ".lake/cache")))}
	for name, value := range variables {
		var dirs []string
		for _, dir := range filepath.SplitList(value) {
			if dir = join(w.Root, dir); dir != w.Toolchain.LibDir() && !Within(filepath.Join(w.Toolchain.Dir, "src", "lean"), dir) {
				dirs = append(dirs, dir)
			}
		}
		switch name {
		case "LEAN_PATH":
			layout.LibDirs = dirs
		case "LEAN_SRC_PATH":
			layout.SourceDirs = dirs
		}
	}
	layout.Dependencies, err = w.dependencies()
	return layout, err
}

// join is Lake's `/`, in which an absolute path replaces what comes before it.
func join(dir string, paths ...string) string {
	for _, path := range paths {
		if filepath.IsAbs(path) {
			dir = ""
		}
		dir = filepath.Join(dir, path)
	}
	return dir
}

// Within reports whether path is dir or lies under it.
func Within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(dir[len(dir)-1]))
}

func (w *Workspace) dependencies() ([]Dependency, error) {
	manifest, err := ReadManifest(w.Root)
	if err != nil {
		return nil, err
	}
	overrides, err := readOverrides(w.Root)
	if err != nil {
		return nil, err
	}
	var all []Dependency
	for _, p := range manifest.Packages {
		d := Dependency{Name: p.PlainName()}
		checkout := join(w.Root, manifest.PackagesDir, d.Name)
		if at := slices.IndexFunc(overrides.Packages, func(o ManifestEntry) bool { return o.PlainName() == d.Name }); at >= 0 {
			// A recheck names each checkout by its path, so that Lake runs no git. It is still a git dependency.
			if override := overrides.Packages[at]; p.Type == "path" || override.Type != "path" || join(w.Root, override.Dir) != join(checkout, p.SubDir) {
				p = override
			} else {
				p.ConfigFile = override.ConfigFile
			}
			d.Overridden = true
		}
		if d.Dir, d.ByPath = join(w.Root, p.Dir), p.Type == "path"; !d.ByPath {
			d.Dir, d.Revision, d.Head = join(checkout, p.SubDir), p.Rev, filepath.Join(checkout, ".git", "HEAD")
			d.Checkout, _ = filepath.EvalSymlinks(checkout)
			// Lake ignores an entry that no lakefile requires, so that may name any folder. Only a recheck exports checkouts without git's files.
			d.ByPath = w.isOfRepository(p, d) || w.Confine == nil && !exists(filepath.Join(checkout, ".git"))
		}
		if d.Lakefiles = lakefilesIn(d.Dir); p.ConfigFile != "" {
			d.Lakefiles = slices.Insert(d.Lakefiles, 0, join(d.Dir, p.ConfigFile))
		}
		// Lake gives the paths of sources with their links resolved.
		if resolved, err := filepath.EvalSymlinks(d.Dir); err == nil && resolved != d.Dir {
			d.Link, d.Dir = d.Dir, resolved
		}
		all = append(all, d)
	}
	return all, nil
}

// isOfRepository reports whether a git dependency only leads back to the user's files: by its address, or by a folder that is no part of a checkout of its own.
func (w *Workspace) isOfRepository(p ManifestEntry, d Dependency) bool {
	dir, err := filepath.EvalSymlinks(d.Dir)
	source := join(w.Root, strings.TrimPrefix(p.URL, "file://"))
	realSource, _ := filepath.EvalSymlinks(source)
	realRoot, _ := filepath.EvalSymlinks(w.Root)
	// Git adds ".git" or ".bundle" to a path, so it need not exist.
	host, _, _ := strings.Cut(p.URL, "/")
	isLocal := host == "file:" || !strings.Contains(host, ":") || exists(source)
	isCommitted := isLocal && Within(RepositoryTop(w.Root), source) && !exists(filepath.Join(source, ".git"))
	holdsRoot := func(folder string) bool { return folder != "" && Within(folder, realRoot) }
	return err == nil && !Within(d.Checkout, dir) || isCommitted || Within(source, w.Root) || holdsRoot(realSource) || holdsRoot(d.Checkout)
}

// Packages returns the root package, and then its dependencies.
func (w *Workspace) Packages(layout *Layout) []Dependency {
	return append([]Dependency{{Dir: w.Root, Name: "[anonymous]", ByPath: true, Lakefiles: lakefilesIn(w.Root)}}, layout.Dependencies...)
}

// ConfigFiles returns every file, existing or not, that the layout and the build options depend on.
func (w *Workspace) ConfigFiles(layout *Layout) []string {
	files := []string{filepath.Join(w.Root, ManifestFile), filepath.Join(w.Root, OverridesFile)}
	for i, d := range w.Packages(layout) {
		files = append(files, d.Lakefiles...)
		// Lake keeps each package's compiled lakefile.lean, which `lake -R` replaces. Older releases keep it in the package.
		for _, dir := range []string{filepath.Join(w.Root, ".lake", "config", strconv.Itoa(i)), filepath.Join(d.Dir, ".lake", "config", d.Name), filepath.Join(d.Dir, ".lake")} {
			files = append(files, filepath.Join(dir, "lakefile.olean.trace"))
		}
		// Two folders can share a lakefile by a hard link, so only the folder's own stamp shows that the link has moved.
		if d.Link != "" {
			files = append(files, d.Link)
		}
	}
	return files
}

func lakefilesIn(dir string) (files []string) {
	for _, name := range Lakefiles {
		files = append(files, filepath.Join(dir, name))
	}
	return files
}
