// Package olean reads Lean's compiled files in place, and trusts no byte of them.
//
// A file is a header and then Lean objects, laid out as in lean.h, which refer to each other by absolute address.
// Every address, size and tag is checked where it is used. An object may refer only to lower addresses, as
// in all that Lean writes, so there can be no cycle. The hashes and flags that Lean stores in terms are never read.
package olean

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"syscall"

	"formal/internal/lean/leanname"

	"github.com/edsrzf/mmap-go"
)

// The header: a magic word, the format's version, flags, Lean's version and commit, the base address, the root's address.
const (
	magic     = "olean"
	flagGMP   = 1
	versionAt = 7
	commitAt  = 40
	baseAt    = 80
	rootAt    = 88
	objectsAt = 96
)

// rootPlaces gives rootAt for each version of the format. From 3 on, the size of the data comes before it,
// and tables for closures, which no declaration holds, after the objects. Lean 4.37 writes version 4.
var rootPlaces = map[byte]int{2: rootAt, 3: rootAt + 8, 4: rootAt + 8}

// An Error says that a compiled file cannot be read.
type Error struct {
	Path string
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("read %s: %v", e.Path, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

// A Module is the compiled files of one module. It is safe for concurrent use, until Close.
type Module struct {
	// LeanVersion is as the header spells it.
	LeanVersion string
	// IsModule says that it uses the module system, and so has three files.
	IsModule bool
	Imports  []Import

	// parts are in order of address. Proofs are only in the last, which may refer to the others.
	parts                     []part
	names, constants, entries array
	size                      int
	mappings                  []mmap.MMap
}

// An Import is one line of a module's header.
type Import struct {
	Module leanname.Name
	// All is `import all`. Exported is false for an import that those who import this module do not see.
	All, Exported, Meta bool
}

type part struct {
	path string
	data []byte
	base uint64
	// before is the size of the earlier parts.
	before  int
	usesGMP bool
}

// Parts lists the files that a module may have. One outside the module system has only the first.
func Parts(olean string) []string { return []string{olean, olean + ".server", olean + ".private"} }

// Open maps a module's files, and reads their headers and imports.
func Open(path string) (*Module, error) {
	m := &Module{}
	if err := m.read(path, m.mapFile); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

func (m *Module) mapFile(path string) ([]byte, error) {
	// Opening a named pipe would otherwise wait for a writer.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() < objectsAt {
		return nil, err
	}
	mapping, err := mmap.MapRegion(file, int(info.Size()), mmap.RDONLY, 0, 0)
	if err == nil {
		m.mappings = append(m.mappings, mapping)
	}
	return mapping, err
}

// Close unmaps the files.
func (m *Module) Close() {
	for _, mapping := range m.mappings {
		_ = mapping.Unmap()
	}
	m.mappings, m.parts = nil, nil
}

func (m *Module) read(olean string, content func(path string) ([]byte, error)) error {
	for i, path := range Parts(olean) {
		data, err := content(path)
		if err != nil {
			return &Error{path, err}
		}
		m.parts = append(m.parts, part{path: path, data: data, before: m.size})
		m.size += (len(data) + 7) &^ 7
		if err := m.guarded(func() { m.readHeader(i) }); err != nil {
			return err
		}
		if !m.IsModule && i == 0 {
			break
		}
	}
	return nil
}

// readHeader takes the root of the newest part, in place of any earlier one.
func (m *Module) readHeader(index int) {
	p := &m.parts[index]
	if len(p.data) < objectsAt || !bytes.HasPrefix(p.data, []byte(magic)) {
		damaged("it is not a compiled Lean file")
	}
	version, _, _ := bytes.Cut(p.data[versionAt:commitAt], []byte{0})
	format := p.data[len(magic)]
	rootPlace, known := rootPlaces[format]
	if !known {
		panic(failure{fmt.Errorf("it is in version %d of the format, from Lean %+q; only versions 2 to 4 can be read", format, version)})
	}
	if len(p.data) < rootPlace+8 {
		damaged("it ends in its header")
	}
	m.LeanVersion, p.usesGMP = string(version), p.data[len(magic)+1]&flagGMP != 0
	p.base = binary.LittleEndian.Uint64(p.data[baseAt:])
	if p.base%8 != 0 || p.base>>62 != 0 || index > 0 && p.base < m.parts[index-1].base+uint64(len(m.parts[index-1].data)) {
		damaged("its base address is out of place")
	}
	// The middle part holds only what editors need, though the last may refer to it.
	if index == 1 {
		return
	}
	// Later releases append fields to ModuleData, and earlier ones lack its flag.
	root := m.object(word(binary.LittleEndian.Uint64(p.data[rootPlace:]))).constructor(0, 5)
	isModule := root.flag(0, false)
	if index > 0 && !isModule {
		damaged("it does not belong with the module's other files")
	}
	m.IsModule, m.Imports = isModule, nil
	m.names, m.constants, m.entries = m.array(root.field(1)), m.array(root.field(2)), m.array(root.field(4))
	if m.names.len() != m.constants.len() {
		damaged("it does not have one name for each constant")
	}
	imports := m.array(root.field(0))
	for i := range imports.len() {
		line := m.object(imports.at(i)).constructor(0, 1)
		m.Imports = append(m.Imports, Import{m.name(line.field(0)), isModule && line.flag(0, false), !isModule || line.flag(1, true), isModule && line.flag(2, false)})
	}
}

// A failure is what the functions of this package panic with, and guarded recovers.
type failure struct{ err error }

func damaged(how string) { panic(failure{errors.New("the file is damaged: " + how)}) }

// guarded runs read, which touches the mapped files. A file that is truncated meanwhile makes the memory fault.
func (m *Module) guarded(read func()) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = &Error{m.parts[len(m.parts)-1].path, cause.err}
		case interface{ Addr() uintptr }:
			err = &Error{m.parts[len(m.parts)-1].path, errors.New("it, or another file of its module, was truncated while it was being read")}
		default:
			panic(cause)
		}
	}()
	read()
	return nil
}

// NumConstants counts the module's declarations.
func (m *Module) NumConstants() int { return m.constants.len() }

// Names returns the name under which Lean imports each declaration. Decoder.Declaration gives the one that it has itself.
func (m *Module) Names() (names []leanname.Name, err error) {
	names = make([]leanname.Name, m.names.len())
	var b leanname.Builder
	return names, m.guarded(func() {
		for i := range names {
			m.buildName(&b, m.names.at(i), 0)
			names[i] = b.Take()
		}
	})
}
