package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/engine"
	"formal/internal/engine/snapshot"
	"formal/internal/lean/lake"
	"formal/internal/sys/lists"
	"formal/internal/sys/proc"
	"formal/internal/untrusted/credentials"
	"formal/internal/untrusted/recheck"
	"formal/internal/untrusted/sandbox"
)

// A site is where one candidate is built. Lean is run directly, since Lake would have nothing to add but time.
// It can read the toolchain, the dependencies' outputs, and the outputs of the challenge's modules. It can write only its own folder.
type site struct {
	// box is nil if there is no sandbox.
	box  *sandbox.Sandbox
	dir  string
	base *engine.Base
	// libraries are the dependencies' folders of compiled files, and trusted is a folder with those of the challenge.
	libraries []string
	trusted   string
}

func (s *site) sources() string { return filepath.Join(s.dir, "src") }
func (s *site) outputs() string { return filepath.Join(s.dir, "out") }

func (j *Judge) newSite(ctx context.Context, base *engine.Base) (s *site, err error) {
	s = &site{base: base, trusted: j.trusted, libraries: lists.Filter(base.Layout.LibDirs, func(dir string) bool {
		return slices.ContainsFunc(base.Layout.Dependencies, func(d lake.Dependency) bool {
			return lake.Within(d.Dir, dir) && (!lake.Within(j.root, dir) || lake.Within(j.root, d.Dir))
		})
	})}
	if j.NoSandbox {
		s.dir, err = os.MkdirTemp("", "formal-judge-")
	} else if s.box, err = sandbox.New(ctx); err == nil {
		s.dir = filepath.Join(s.box.Dir(), "candidate")
	}
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.MkdirAll(s.sources(), 0o755), os.MkdirAll(s.outputs(), 0o755)); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *site) close() error {
	if s.box == nil {
		return os.RemoveAll(s.dir)
	}
	return s.box.Close()
}

func (s *site) readPolicy() sandbox.Policy {
	toolchain := s.base.Toolchain
	return sandbox.Policy{
		Read: slices.Concat([]string{s.dir, s.trusted}, s.libraries, toolchain.Folders()),
		Env: []string{"PATH=" + filepath.Join(toolchain.Dir, "bin") + ":/usr/bin:/bin", "TMPDIR=" + s.outputs(), "LANG=C.UTF-8",
			"LEAN_PATH=" + strings.Join(append([]string{s.outputs()}, s.libraries...), string(os.PathListSeparator))},
	}
}

// checkCredentials shows from inside the sandbox that a build could reach none of them.
func (s *site) checkCredentials(ctx context.Context, found []credentials.Credential) error {
	if s.box == nil || len(found) == 0 {
		return nil
	}
	reached, err := s.box.Reachable(ctx, s.readPolicy(), lists.Map(found, func(c credentials.Credential) sandbox.Target {
		return sandbox.Target{Variable: c.Variable, Path: c.Path}
	}))
	if err != nil || len(reached) == 0 {
		return err
	}
	return &recheck.ExposedError{Credentials: lists.Map(reached, func(i int) credentials.Credential { return found[i] }), Reachable: true}
}

// build compiles the plan's modules, and returns once no process of the build is left.
func (s *site) build(ctx context.Context, p *plan) (built []engine.Built, err error) {
	// Lean looks for all modules of one first component in one folder, so the challenge's must be beside the solution's.
	for _, m := range s.base.Closure(p.libraries...) {
		for _, file := range compiledFiles(m, s.trusted) {
			relative, _ := filepath.Rel(s.trusted, file)
			if err := place(os.Symlink, file, filepath.Join(s.outputs(), relative)); err != nil {
				return nil, err
			}
		}
	}
	// All is laid out before any of the candidate's code can change the folders.
	for _, m := range p.modules {
		file, olean := m.name.File(s.sources(), ".lean"), m.name.File(s.outputs(), ".olean")
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.MkdirAll(filepath.Dir(olean), 0o755), os.WriteFile(file, []byte(m.text), 0o644)); err != nil {
			return nil, err
		}
		built = append(built, engine.Built{Name: m.name, File: m.file, Olean: olean})
	}
	for i, m := range p.modules {
		if err := s.compile(ctx, m, built[i].Olean); err != nil {
			return nil, err
		}
	}
	if s.box != nil {
		err = s.box.WaitForWriters(ctx)
	}
	for _, m := range p.modules {
		err = cmp.Or(err, s.requireOwnOutputs(m))
	}
	return built, err
}

// requireOwnOutputs refuses links and pipes. The judge reads outside the sandbox, where a link could lead to someone else's solution.
func (s *site) requireOwnOutputs(m source) error {
	dir, err := filepath.EvalSymlinks(s.dir)
	if err != nil {
		return err
	}
	for _, extension := range lake.CompiledExtensions {
		file := m.name.File(filepath.Join(dir, filepath.Base(s.outputs())), extension)
		info, err := os.Lstat(file)
		if errors.Is(err, fs.ErrNotExist) && extension != ".olean" {
			continue
		}
		if resolved, _ := filepath.EvalSymlinks(file); err != nil || !info.Mode().IsRegular() || resolved != file {
			return &buildError{message: fmt.Sprintf("the build of %s left no plain file %s", m.file, filepath.Base(file))}
		}
	}
	return nil
}

func (s *site) compile(ctx context.Context, m source, olean string) (err error) {
	file, policy := m.name.File(".", ".lean"), s.readPolicy()
	cmd := exec.Command(s.base.Toolchain.Tool("lean"), slices.Concat(m.options, []string{"-o", olean, "./" + file})...)
	cmd.Dir, cmd.Env, policy.Write = s.sources(), policy.Env, []string{s.outputs()}
	if s.box != nil {
		if cmd, err = s.box.Command(cmd, policy); err != nil {
			return err
		}
	}
	log := &head{}
	cmd.Stdout, cmd.Stderr = log, log
	err = proc.Run(ctx, cmd)
	if _, failed := errors.AsType[*exec.ExitError](err); failed && ctx.Err() == nil {
		return &buildError{fmt.Sprintf("%s does not build", m.file), strings.TrimSpace(strings.ReplaceAll(string(*log), "./"+file+":", m.file+":"))}
	}
	return err
}

// A head keeps the start of a build's output, where the first error is.
type head []byte

func (h *head) Write(data []byte) (int, error) {
	const size = 16 << 10
	*h = append(*h, data[:min(len(data), size-len(*h))]...)
	return len(data), nil
}

// compiledFiles lists those of one of the package's own modules that exist under dir. Other modules have none there.
func compiledFiles(m *snapshot.Module, dir string) (files []string) {
	if m.Origin == snapshot.Package {
		for _, extension := range lake.CompiledExtensions {
			if _, err := os.Stat(m.Name.File(dir, extension)); err == nil {
				files = append(files, m.Name.File(dir, extension))
			}
		}
	}
	return files
}

func place(how func(from, to string) error, from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return how(from, to)
}

// gatherTrusted copies the challenge's compiled files to a folder apart, since the package's build folder may also hold solutions.
// A hard link would change their stamps, and so look like a rebuild.
func gatherTrusted(modules []*snapshot.Module) (dir string, err error) {
	if dir, err = os.MkdirTemp("", "formal-challenge-"); err != nil {
		return "", err
	}
	for _, m := range modules {
		library := strings.TrimSuffix(m.Olean, m.Name.File(string(filepath.Separator), ".olean"))
		for _, file := range compiledFiles(m, library) {
			if err := place(copyFile, file, dir+strings.TrimPrefix(file, library)); err != nil {
				return "", errors.Join(err, os.RemoveAll(dir))
			}
		}
	}
	return dir, nil
}

func copyFile(from, to string) error {
	data, err := os.ReadFile(from)
	return cmp.Or(err, os.WriteFile(to, data, 0o644))
}
