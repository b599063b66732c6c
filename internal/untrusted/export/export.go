package export

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// Commit writes a commit's files, its submodules' too, into dir, exactly as
// they were committed. It leaves out compiled files, and symbolic links that
// lead to nothing in the commit; it returns those links.
func (r *Repository) Commit(ctx context.Context, commit, dir string) (omitted []string, err error) {
	return fill(dir, func(f *folder) error {
		bytesLeft := int64(maxBytes)
		w := walker{visit: func(o *objects, file string, e entry) error {
			switch e.mode {
			case submoduleMode:
				return f.root.MkdirAll(file, 0o755)
			case linkMode:
				target, err := o.read("blob", e.id, maxPathLength)
				f.links[file] = string(target)
				return err
			}
			return f.file(file, e.mode == executableMode, func(w io.Writer) error {
				size, err := o.copy(w, "blob", e.id, bytesLeft)
				bytesLeft -= size
				return err
			})
		}}
		return w.commit(ctx, r, commit, "")
	})
}

// Worktree copies the working tree's source into dir: tracked files as they
// are now, and those untracked ones that Lean or an audit reads. Other
// untracked files stay behind, since they may be secrets.
func (r *Repository) Worktree(ctx context.Context, dir string) error {
	files, err := r.workingFiles(ctx, true)
	if err != nil {
		return err
	}
	return copyFiles(ctx, r.Dir, dir, files)
}

// Folder copies all the files of one folder into another.
func Folder(ctx context.Context, from, to string) error {
	var files []string
	err := fs.WalkDir(os.DirFS(from), ".", func(file string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			files = append(files, file)
		}
		return err
	})
	if err != nil {
		return err
	}
	return copyFiles(ctx, from, to, files)
}

func copyFiles(ctx context.Context, from, to string, files []string) error {
	source, err := os.OpenRoot(from)
	if err != nil {
		return err
	}
	defer source.Close()
	_, err = fill(to, func(f *folder) error {
		for _, file := range files {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if err := f.copy(source, file); err != nil {
				return err
			}
		}
		return nil
	})
	return err
}

// workingFiles lists the working tree's source, sorted, with that of its submodules.
func (r *Repository) workingFiles(ctx context.Context, ignoredToo bool) ([]string, error) {
	tracked, err := r.list(ctx, "--cached")
	if err != nil {
		return nil, err
	}
	args := []string{"--others", "--exclude=.lake", "*.lean"}
	for _, name := range []string{"lakefile.toml", "lean-toolchain", "inventory.toml", "inventory.lock"} {
		args = append(args, ":(glob)**/"+name)
	}
	if ignoredToo {
		// Lake writes a manifest by itself, so an untracked one is no edit.
		args = append(args, ":(glob)**/lake-manifest.json")
	} else {
		args = append([]string{"--exclude-standard"}, args...)
	}
	files, err := r.list(ctx, args...)
	if err != nil {
		return nil, err
	}
	for _, file := range tracked {
		if info, err := os.Lstat(filepath.Join(r.Dir, file)); err != nil || !info.IsDir() {
			files = append(files, file)
		} else if submodule, err := Open(filepath.Join(r.Dir, file)); err == nil && filepath.IsLocal(file) && submodule.Dir != r.Dir {
			inner, err := submodule.workingFiles(ctx, ignoredToo)
			if err != nil {
				return nil, err
			}
			for _, name := range inner {
				files = append(files, path.Join(file, name))
			}
		}
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), isOutput), nil
}
