package watch

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	changes = unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CLOSE_WRITE | unix.IN_CREATE | unix.IN_DELETE |
		unix.IN_MOVE | unix.IN_DELETE_SELF | unix.IN_MOVE_SELF
	maxLinks = 40
	zfsMagic = 0x2fc12fc1
)

// On these file systems every change goes through this kernel. A network's may not.
var localSystems = []uint32{
	unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.TMPFS_MAGIC,
	unix.OVERLAYFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.BCACHEFS_SUPER_MAGIC, zfsMagic,
}

// events watches every folder on the way to each file, and on the way to the targets of links.
type events struct {
	fd     int
	places map[string]*place
	// watched gives the places that each watch descriptor has stood for.
	watched map[int32][]*place
	buffer  []byte
}

// A place is a path, whether or not anything is there.
type place struct {
	path     string
	children map[string]*place
	// wanted says that it was asked for, so that if it is a folder, any entry matters.
	wanted bool
	// isLeftUpward says that a path goes on from it with `..`. If it is a link, that leads elsewhere than cleaning makes it.
	isLeftUpward bool
	// aliases are the links that lead here.
	aliases []*place
}

func openEvents() *events {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	return &events{fd: fd, places: map[string]*place{}, watched: map[int32][]*place{}, buffer: make([]byte, 64<<10)}
}

func (e *events) close() { _ = unix.Close(e.fd) }

func (e *events) add(path string) (reliable bool) {
	if p := e.places[path]; p != nil && p.wanted {
		return true
	}
	reliable = filepath.IsAbs(path)
	parts := strings.Split(path, "/")
	for i, part := range parts {
		if reliable && part == ".." {
			left, isWatched := e.watchPath(filepath.Clean(strings.Join(parts[:i], "/")+"/"), 0)
			_, err := os.Readlink(left.path)
			left.isLeftUpward, reliable = true, isWatched && err != nil
		}
	}
	p, isWatched := e.watchPath(filepath.Clean(path), 0)
	p.wanted = true
	return reliable && isWatched
}

// watchPath returns the place of a path, and watches the way to it.
func (e *events) watchPath(path string, links int) (p *place, reliable bool) {
	if p = e.places[path]; p != nil {
		return p, true
	}
	p, reliable = &place{path: path, children: map[string]*place{}}, true
	e.places[path] = p
	if dir := filepath.Dir(path); dir != path {
		var parent *place
		parent, reliable = e.watchPath(dir, links)
		parent.children[filepath.Base(path)] = p
	}
	return p, reliable && e.watchTree(p, links)
}

// watchTree watches what is at a place now, and all beneath it.
func (e *events) watchTree(p *place, links int) (reliable bool) {
	if links > maxLinks {
		return false
	}
	if link, err := os.Readlink(p.path); err == nil {
		if p.isLeftUpward || link != filepath.Clean(link) && strings.Contains(link, "..") {
			return false
		}
		if !filepath.IsAbs(link) {
			dir, _ := filepath.EvalSymlinks(filepath.Dir(p.path))
			link = filepath.Join(dir, link)
		}
		target, reliable := e.watchPath(filepath.Clean(link), links+1)
		if !reliable {
			return false
		}
		if !slices.Contains(target.aliases, p) {
			target.aliases = append(target.aliases, p)
		}
	}
	// A file's folder reports it, unless it is written through another of its names. Lake's files are too many to expect a new one.
	var info unix.Stat_t
	if unix.Stat(p.path, &info) == nil && (info.Mode&unix.S_IFMT == unix.S_IFDIR || info.Nlink > 1 || !strings.Contains(p.path, "/.lake/")) && !e.watch(p) {
		return false
	}
	for _, child := range p.children {
		if !e.watchTree(child, links) {
			return false
		}
	}
	return !slices.ContainsFunc(p.aliases, func(alias *place) bool { return links == 0 && !e.watchTree(alias, 1) })
}

func (e *events) watch(p *place) (reliable bool) {
	var system unix.Statfs_t
	if unix.Statfs(p.path, &system) == nil && !slices.Contains(localSystems, uint32(system.Type)) {
		return false
	}
	descriptor, err := unix.InotifyAddWatch(e.fd, p.path, changes)
	if err != nil {
		// What has just gone is reported by its folder.
		return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR)
	}
	if id := int32(descriptor); !slices.Contains(e.watched[id], p) {
		e.watched[id] = append(e.watched[id], p)
	}
	return true
}

// drain reads every event that is queued, and watches what has come into being.
func (e *events) drain() (changed, reliable bool) {
	touched := map[*place]bool{}
	for {
		n, err := unix.Read(e.fd, e.buffer)
		if errors.Is(err, unix.EAGAIN) {
			break
		}
		if err != nil {
			return true, false
		}
		for rest := e.buffer[:n]; len(rest) > 0; {
			id, mask := int32(binary.NativeEndian.Uint32(rest)), binary.NativeEndian.Uint32(rest[4:])
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(rest[12:])
			changed = e.handleEvent(id, mask, unix.ByteSliceToString(rest[unix.SizeofInotifyEvent:end]), touched) || changed
			rest = rest[end:]
		}
	}
	for p := range touched {
		if !e.watchTree(p, 0) {
			return true, false
		}
	}
	return changed, true
}

// handleEvent reports whether an event matters, and adds to touched the places where something else may be now.
func (e *events) handleEvent(id int32, mask uint32, name string, touched map[*place]bool) (matters bool) {
	if mask&(unix.IN_Q_OVERFLOW|unix.IN_UNMOUNT) != 0 {
		touched[e.places["/"]], matters = true, true
	}
	for _, p := range e.watched[id] {
		child := p.children[name]
		if child != nil && mask&(unix.IN_CREATE|unix.IN_MOVED_TO) != 0 {
			touched[child] = true
		}
		matters = matters || child != nil || name == "" || p.wanted
	}
	if mask&unix.IN_IGNORED != 0 {
		delete(e.watched, id)
	}
	return matters
}
