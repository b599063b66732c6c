// Package stamp tells, without reading a file, that it has not changed.
package stamp

import (
	"os"
	"time"
)

// A Stamp is a file's identity and last change. An absent file has only its Path.
type Stamp struct {
	Path  string
	Inode uint64
	Size  int64
	// Modified and Changed are in nanoseconds. No program can set Changed back.
	Modified, Changed int64
}

// Of stamps the file at path, following links.
func Of(path string) Stamp {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{Path: path}
	}
	s := Stamp{Path: path, Size: info.Size(), Modified: info.ModTime().UnixNano()}
	s.Inode, s.Changed = identity(info)
	return s
}

// Exists reports whether there was a file.
func (s Stamp) Exists() bool { return s.Changed != 0 }

// All stamps each of the files.
func All(paths []string) []Stamp {
	stamps := make([]Stamp, len(paths))
	for i, path := range paths {
		stamps[i] = Of(path)
	}
	return stamps
}

// SettledBy reports whether each file's last change came so long before t that
// any change after t must give another stamp.
func SettledBy(stamps []Stamp, t time.Time) bool {
	for _, s := range stamps {
		tick := 10 * time.Millisecond
		if s.Changed%int64(time.Second) == 0 {
			tick = 2 * time.Second
		}
		if s.Changed >= t.Add(-tick).UnixNano() {
			return false
		}
	}
	return true
}

// Hold reports whether every file is still as it was stamped.
func Hold(stamps []Stamp) bool {
	// A workspace with Mathlib has some 40,000.
	if half := len(stamps) / 2; half > 2000 {
		first := make(chan bool, 1)
		go func() { first <- Hold(stamps[:half]) }()
		return Hold(stamps[half:]) && <-first
	}
	for _, s := range stamps {
		if Of(s.Path) != s {
			return false
		}
	}
	return true
}

// Placed returns when the link or the folder at path was put there, or 0 if that cannot be told or it is neither.
// A move sets a folder's change time alone, while a change of its entries sets its modification time too.
func Placed(path string) int64 {
	info, err := os.Lstat(path)
	if err != nil {
		return 0
	}
	if _, changed := identity(info); info.Mode()&os.ModeSymlink != 0 || info.IsDir() && changed != info.ModTime().UnixNano() {
		return changed
	}
	return 0
}
