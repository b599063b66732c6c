//go:build linux && (amd64 || arm64)

package fileaccess

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A thread is one that has made an access. Its memory can be read until it ends or runs another program, so an id that is used again shows.
type thread struct {
	dir    string
	memory *os.File
	job    []string
}

// openThread takes the id of the command's process.
func openThread(id uint32, command int) *thread {
	t := &thread{dir: fmt.Sprintf("/proc/%d/", id)}
	t.memory, _ = os.Open(t.dir + "mem")
	for process, parent := family(int(id)); process != command && process != 0; process, parent = family(parent) {
		// One whose parent has ended belongs to no job.
		if t.job = []string{}; parent == command {
			line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", process))
			t.job = strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
			break
		}
	}
	return t
}

// family returns a thread's process, and the parent of that.
func family(id int) (process, parent int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", id))
	field := func(name string) (value int) {
		_, rest, _ := strings.Cut(string(status), "\n"+name+":")
		_, _ = fmt.Sscan(rest, &value)
		return value
	}
	return field("Tgid"), field("PPid")
}

// path returns the absolute path of an operand. It is empty for a call on an open file.
func (t *thread) path(o operand, arguments [6]uint64) (path string, isKnown bool) {
	if arguments[o.path] == 0 {
		return "", true
	}
	// Most paths are short, and the kernel copies all that is asked for.
	for _, size := range []int{256, unix.PathMax} {
		text := make([]byte, size)
		count, _ := t.memory.ReadAt(text, int64(arguments[o.path]))
		if text, _, isKnown = bytes.Cut(text[:count], []byte{0}); isKnown {
			path = string(text)
			break
		}
	}
	if path == "" || filepath.IsAbs(path) {
		return path, isKnown
	}
	link := "cwd"
	if o.folder != none && int32(arguments[o.folder]) != unix.AT_FDCWD {
		link = "fd/" + strconv.Itoa(int(int32(arguments[o.folder])))
	}
	folder, err := os.Readlink(t.dir + link)
	return strings.TrimSuffix(folder, "/") + "/" + path, err == nil
}

var interpreterLine = regexp.MustCompile(`^#![ \t]*([^ \t\n\x00]+)`)

// withInterpreters takes the access that runs a program. It adds those that the kernel makes by itself for a `#!`, which may lead to another.
func (t *thread) withInterpreters(events []Event) []Event {
	const maxInterpreters, maxLine = 5, 256
	for i := 0; i < min(len(events), maxInterpreters); i++ {
		file, err := os.OpenFile(events[i].Path, os.O_RDONLY|unix.O_NONBLOCK, 0)
		if err != nil {
			break
		}
		start := make([]byte, maxLine)
		_, _ = file.ReadAt(start, 0)
		_ = file.Close()
		if match := interpreterLine.FindSubmatch(start); match != nil {
			path := string(match[1])
			if !filepath.IsAbs(path) {
				folder, _ := os.Readlink(t.dir + "cwd")
				path = folder + "/" + path
			}
			events = append(events, Event{path, Reads, t.job})
		}
	}
	return events
}
