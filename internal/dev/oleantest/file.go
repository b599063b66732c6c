package oleantest

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"formal/internal/lean/leanname"
	"formal/internal/lean/library"
)

// A Word is an address, or if it is odd, a small number or a constructor with no field.
type Word uint64

// Nothing is the empty list, the anonymous name, and the level zero.
const Nothing Word = 1

// Scalar is a small number.
func Scalar(n uint64) Word { return Word(n<<1 | 1) }

// Base is the address of the start of a File.
const Base = 0x10000

// A File is a compiled file being laid out. Each method appends objects, and returns the address of the last.
type File struct {
	Data             []byte
	names, constants []Word
}

// NewFile returns a file with only its header.
func NewFile() *File {
	f := &File{Data: make([]byte, 96)}
	copy(f.Data, "olean\x02\x014.33.0")
	binary.LittleEndian.PutUint64(f.Data[80:], Base)
	return f
}

// Next is the address that the next object will have.
func (f *File) Next() Word { return Word(Base + len(f.Data)) }

// Raw appends an object of any kind: its header, some words, and some bytes.
func (f *File) Raw(tag, numFields uint8, words []Word, rest []byte) Word {
	address, padding := f.Next(), make([]byte, -len(rest)&7)
	size := 8 + 8*len(words) + len(rest) + len(padding)
	f.Data = append(f.Data, 0, 0, 0, 0, byte(size), byte(size>>8), numFields, tag)
	for _, w := range words {
		f.Data = binary.LittleEndian.AppendUint64(f.Data, uint64(w))
	}
	f.Data = append(append(f.Data, rest...), padding...)
	return address
}

// Object is a constructor whose fields are followed by room for hashes and flags, all zero.
func (f *File) Object(tag uint8, fields ...Word) Word {
	return f.Raw(tag, uint8(len(fields)), fields, make([]byte, 16))
}

// Text is a string.
func (f *File) Text(text string) Word {
	size := Word(len(text) + 1)
	return f.Raw(249, 0, []Word{size, size, size - 1}, []byte(text+"\x00"))
}

// Array is an array.
func (f *File) Array(items ...Word) Word {
	return f.Raw(246, 0, append([]Word{Word(len(items)), Word(len(items))}, items...), nil)
}

// List is a list.
func (f *File) List(items ...Word) Word {
	list := Nothing
	for _, item := range slices.Backward(items) {
		list = f.Object(1, item, list)
	}
	return list
}

// Name is a name of text components.
func (f *File) Name(dotted string) Word {
	name := Nothing
	for component := range strings.SplitSeq(dotted, ".") {
		name = f.Object(1, name, f.Text(component))
	}
	return name
}

// Prop is the term `Prop`.
func (f *File) Prop() Word { return f.Object(3, Nothing) }

// Const is a constant with no universe level.
func (f *File) Const(name string) Word { return f.Object(4, f.Name(name), Nothing) }

// App is an application.
func (f *File) App(fn, arg Word) Word { return f.Object(5, fn, arg) }

// Axiom declares an axiom.
func (f *File) Axiom(name string, typ Word) { f.declare(0, name, typ) }

// Theorem declares a theorem.
func (f *File) Theorem(name string, typ, proof Word) { f.declare(2, name, typ, proof, Nothing) }

func (f *File) declare(kind uint8, name string, typ Word, more ...Word) {
	named := f.Name(name)
	value := f.Object(0, append([]Word{f.Object(0, named, Nothing, typ)}, more...)...)
	f.Declare(named, f.Object(kind, value))
}

// Declare lists a ConstantInfo under a name.
func (f *File) Declare(name, info Word) {
	f.names, f.constants = append(f.names, name), append(f.constants, info)
}

// Finish appends the root, with any fields that a later release might add, and returns the content.
func (f *File) Finish(imports []string, more ...Word) []byte {
	var lines []Word
	for _, module := range imports {
		lines = append(lines, f.Object(0, f.Name(module)))
	}
	root := f.Object(0, append([]Word{f.Array(lines...), f.Array(f.names...), f.Array(f.constants...), f.Array(), f.Array()}, more...)...)
	binary.LittleEndian.PutUint64(f.Data[88:], uint64(root))
	return f.Data
}

// Locate writes the files of modules to a new folder, and finds them there. Those whose names start with Init are the toolchain's.
func Locate(t testing.TB, modules map[string][]byte) library.Locator {
	t.Helper()
	dir := t.TempDir()
	for module, content := range modules {
		if err := os.WriteFile(filepath.Join(dir, module+".olean"), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return func(module leanname.Name) (string, bool) {
		return module.File(dir, ".olean"), strings.HasPrefix(module.String(), "Init")
	}
}

// Load loads one of modules with its imports, until the test ends.
func Load(t testing.TB, root string, modules map[string][]byte) *library.Library {
	t.Helper()
	l, err := library.Load([]leanname.Name{Name(root)}, Locate(t, modules))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(l.Close)
	return l
}
