package export

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// A folder is being filled. Links are made last, so that nothing is written through one.
type folder struct {
	root  *os.Root
	links map[string]string
}

// fill creates dir and lets write fill it. It returns the links that it left
// out because they lead to nothing within dir.
func fill(dir string, write func(*folder) error) (omitted []string, err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	f := &folder{root: root, links: map[string]string{}}
	if err := write(f); err != nil {
		return nil, err
	}
	return f.link()
}

func (f *folder) file(name string, executable bool, write func(io.Writer) error) error {
	if err := f.root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if executable {
		mode = 0o755
	}
	file, err := f.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

func (f *folder) link() (omitted []string, err error) {
	names := slices.Sorted(maps.Keys(f.links))
	for _, name := range names {
		if err := f.root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		if err := f.root.Symlink(f.links[name], name); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		if _, err := f.root.Stat(name); err == nil {
			continue
		}
		if err := f.root.Remove(name); err != nil {
			return nil, err
		}
		omitted = append(omitted, name)
	}
	return omitted, nil
}

// copy takes a file or link from another folder, and ignores anything else.
func (f *folder) copy(from *os.Root, name string) error {
	info, err := from.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.Mode().Type() == fs.ModeSymlink:
		f.links[name], err = from.Readlink(name)
		return err
	case !info.Mode().IsRegular():
		return nil
	}
	source, err := from.Open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	return f.file(name, info.Mode()&0o100 != 0, func(w io.Writer) error {
		_, err := io.Copy(w, source)
		return err
	})
}
