package explore

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/engine/snapshot"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/model/config"
	"formal/internal/report/outcome"
	"formal/internal/sys/atomicfile"
	"formal/internal/sys/lists"
)

//go:embed driver/FormalExplorer.lean
var explorerSource string

// quoted spells a name so that no part of it can be read as a keyword, or as more than a name.
func quoted(name leanname.Name) string {
	return "«" + strings.Join(name.Components(), "».«") + "»"
}

// mainSource names the model. An invariant may be a Bool, or a Prop that is
// decidable as it stands or once its definition is unfolded.
func mainSource(model config.Explore) string {
	tests := func(names []leanname.Name, variables string) string {
		return strings.Join(lists.Map(names, func(name leanname.Name) string {
			return fmt.Sprintf("    fun %[2]s => @Decidable.decide (%[1]s %[2]s) (by first | infer_instance | (unfold %[1]s; infer_instance))", quoted(name), variables)
		}), ",\n")
	}
	key := "(fun «state» => «state»)"
	if !model.Key.IsZero() {
		key = quoted(model.Key)
	}
	return fmt.Sprintf(`import FormalExplorer
import %s

def main : List String → IO Unit := FormalExplorer.run <|
  FormalExplorer.Model.mk %s %s %s %s [
%s] [
%s]
`, quoted(model.Module), quoted(model.Initial), quoted(model.Enabled), quoted(model.Step), key,
		tests(model.Invariants, "«state»"), tests(model.StepInvariants, "«state» «the step» «next state»"))
}

// A driver is the explorer compiled for one model.
type driver struct {
	native *lake.Native
	path   string
	reused bool
}

// compile builds the model's modules with Lake, and links them with the
// explorer under .lake, unless a driver from the same inputs is there.
func compile(ctx context.Context, w outcome.Workspace, model config.Explore) (*driver, error) {
	w.Progress("building model "+model.Name, 0, 0)
	native, unlock, err := snapshot.BuildTarget(ctx, w.Root, "+"+model.Module.String(), w.Log)
	if err != nil {
		return nil, err
	}
	defer unlock()
	objects, oleans, err := buildModules(ctx, native, model.Module)
	if err != nil {
		return nil, err
	}
	source := mainSource(model)
	key, err := fingerprint([]string{native.Toolchain.Dir, native.Toolchain.Version, native.Toolchain.Commit, explorerSource, source}, append(oleans, objects...))
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(w.Root, ".lake", "formal", "explore", model.Name)
	// Windows needs the extension, and no other system minds it.
	d := &driver{native: native, path: filepath.Join(dir, key+".exe")}
	if _, err := os.Stat(d.path); err == nil {
		d.reused = true
		return d, nil
	}
	w.Progress("compiling the explorer for "+model.Name, 0, 0)
	if err := os.RemoveAll(dir); err != nil {
		return nil, err
	}
	return d, d.link(ctx, source, objects)
}

// buildModules returns the compiled code and declarations of a module and of all that it imports.
func buildModules(ctx context.Context, native *lake.Native, module leanname.Name) (objects, oleans []string, err error) {
	imports, err := lake.Query[[]string](ctx, native.Workspace, "+"+module.String()+":transImports")
	if err != nil {
		return nil, nil, err
	}
	modules := slices.Concat(imports[0], []string{module.String()})
	var targets []string
	for _, facet := range []string{":o", ":olean"} {
		for _, name := range modules {
			targets = append(targets, "+"+name+facet)
		}
	}
	files, err := lake.Query[string](ctx, native.Workspace, targets...)
	if err != nil {
		return nil, nil, err
	}
	return files[:len(modules)], files[len(modules):], nil
}

func fingerprint(texts, files []string) (string, error) {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q", texts)
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(hash, "%x", sha256.Sum256(data))
	}
	return hex.EncodeToString(hash.Sum(nil)[:16]), nil
}

func (d *driver) link(ctx context.Context, source string, objects []string) error {
	dir := filepath.Dir(d.path)
	for name, text := range map[string]string{"FormalExplorer.lean": explorerSource, "FormalExplorerMain.lean": source} {
		if err := atomicfile.Write(filepath.Join(dir, name), []byte(text)); err != nil {
			return err
		}
	}
	run := func(tool string, args ...string) error {
		cmd := d.native.Program(d.native.Toolchain.Tool(tool), args...)
		cmd.Dir, cmd.Env = dir, append(cmd.Env, "LEAN_PATH="+dir+string(os.PathListSeparator)+d.native.Env["LEAN_PATH"])
		return lake.Run(ctx, cmd)
	}
	if err := run("lean", "FormalExplorer.lean", "-o", "FormalExplorer.olean", "-c", "explorer.c"); err != nil {
		return fmt.Errorf("the explorer does not compile with Lean %s: %w", d.native.Toolchain.Version, err)
	}
	if err := run("lean", "-DautoImplicit=false", "FormalExplorerMain.lean", "-c", "main.c"); err != nil {
		return fmt.Errorf("%w\n  the model needs initial : State, enabled : State → List Step, step : State → Step → State,\n"+
			"  decidable invariants, `deriving DecidableEq, Hashable, Repr` on State (or Repr and a `key` with the other two) and `deriving Repr` on Step", err)
	}
	if err := run("leanc", append([]string{"-O2", "-DNDEBUG", "-o", "linking.exe", "main.c", "explorer.c"}, objects...)...); err != nil {
		return err
	}
	// The rename comes last, so that a half-linked driver is never reused.
	return os.Rename(filepath.Join(dir, "linking.exe"), d.path)
}
