package olean

import (
	"encoding/binary"
	"iter"
	"math/big"
	"slices"
	"strconv"
	"unicode/utf8"

	"formal/internal/lean/leanname"
)

// The tags of objects that are no constructor.
const (
	tagArray  = 246
	tagString = 249
	tagBigNat = 250
)

// Limits, far above what Lean makes. Objects can be shared, so without them a small file could stand for a vast one.
const (
	maxNameSize   = 1 << 14
	maxListLength = 1 << 16
	maxCount      = 1 << 20
)

// A word is an address, or if it is odd, a small number or a constructor with no field.
type word uint64

func (w word) isScalar() bool { return w&1 == 1 }
func (w word) scalar() uint64 { return uint64(w >> 1) }

// An object is the bytes of a file from the object's header on. There are at least 8.
type object struct {
	address word
	data    []byte
}

func (m *Module) object(address word) object {
	o, _ := m.locate(address)
	return o
}

// locate also returns the object's place, in words, among all the module's parts.
func (m *Module) locate(address word) (o object, place int) {
	for i := len(m.parts) - 1; i >= 0; i-- {
		if p := &m.parts[i]; uint64(address) >= p.base {
			if offset := uint64(address) - p.base; offset%8 == 0 && offset >= objectsAt && offset <= uint64(len(p.data)-8) {
				return object{address, p.data[offset:]}, (p.before + int(offset)) / 8
			}
			break
		}
	}
	damaged("an address is outside it")
	return object{}, 0
}

func (o object) tag() uint8     { return o.data[7] }
func (o object) numFields() int { return int(o.data[6]) }

// constructor requires a tag and at least count fields, and returns the object cut to its size.
func (o object) constructor(tag uint8, count int) object {
	size := int(binary.LittleEndian.Uint16(o.data[4:]))
	if o.tag() != tag || o.numFields() < count || size < 8+8*o.numFields() || size > len(o.data) {
		damaged("an object is not of the kind or size that its place requires")
	}
	return object{o.address, o.data[:size]}
}

// field is for an object that constructor has returned.
func (o object) field(index int) word { return o.child(8 + 8*index) }

func (o object) child(offset int) word {
	w := word(binary.LittleEndian.Uint64(o.data[offset:]))
	if w >= o.address && !w.isScalar() {
		damaged("an object refers to itself or to a later one")
	}
	return w
}

// scalars returns at least size of the bytes that follow a constructor's fields.
func (o object) scalars(size int) []byte {
	start := 8 + 8*o.numFields()
	if start+size > len(o.data) {
		damaged("an object is too short")
	}
	return o.data[start:]
}

// flag returns one of those bytes, which older releases may lack.
func (o object) flag(index int, absent bool) bool {
	if at := 8 + 8*o.numFields() + index; at < len(o.data) {
		return o.data[at] != 0
	}
	return absent
}

// body requires a tag, and returns the items of an array or a string, which begin at start.
func (o object) body(tag uint8, start, itemSize int) []byte {
	if o.tag() != tag || len(o.data) < start {
		damaged("an object is not of the kind that its place requires")
	}
	count := binary.LittleEndian.Uint64(o.data[8:])
	if count > uint64((len(o.data)-start)/itemSize) {
		damaged("an object runs past its end")
	}
	return o.data[start : start+int(count)*itemSize]
}

type array object

func (m *Module) array(w word) array {
	o := m.object(w)
	return array{w, o.body(tagArray, 24, 8)}
}

func (a array) len() int          { return len(a.data) / 8 }
func (a array) at(index int) word { return object(a).child(8 * index) }

func (m *Module) text(w word) []byte {
	text := m.object(w).body(tagString, 32, 1)
	if len(text) == 0 || text[len(text)-1] != 0 || !utf8.Valid(text) {
		damaged("a string is not UTF-8, or has no end")
	}
	return text[:len(text)-1]
}

// list yields the elements of a Lean list.
func (m *Module) list(w word) iter.Seq[word] {
	return func(yield func(word) bool) {
		for length := 0; w != 1; length++ {
			cons := m.object(w).constructor(1, 2)
			if length == maxListLength {
				damaged("a list has more than " + strconv.Itoa(maxListLength) + " elements")
			}
			if !yield(cons.field(0)) {
				return
			}
			w = cons.field(1)
		}
	}
}

// count reads a number of parameters, fields or the like.
func count(w word) int {
	if !w.isScalar() || w.scalar() > maxCount {
		damaged("a count is out of range")
	}
	return int(w.scalar())
}

// bigNat reads a Nat that is no scalar.
func (m *Module) bigNat(w word) *big.Int {
	n, negative := m.bigInt(w)
	// Lean would take a small one for different from the scalar of its value.
	if negative || n.BitLen() < 64 {
		damaged("a large number is negative or small")
	}
	return n
}

// bigInt reads a number that is no scalar. It holds the address of its digits, which are GMP's or Lean's own.
func (m *Module) bigInt(w word) (magnitude *big.Int, negative bool) {
	o := m.object(w)
	if o.tag() != tagBigNat || len(o.data) < 32 {
		damaged("a number is of the wrong kind")
	}
	signed := int64(int32(binary.LittleEndian.Uint32(o.data[12:])))
	length, negative, digitSize, pointerAt := max(signed, -signed), signed < 0, int64(8), 16
	if !m.parts[0].usesGMP {
		length, negative, digitSize, pointerAt = int64(binary.LittleEndian.Uint64(o.data[16:])), o.data[8] != 0, 4, 24
	}
	start := binary.LittleEndian.Uint64(o.data[pointerAt:]) - uint64(w)
	if start > uint64(len(o.data)) || length <= 0 || length > (int64(len(o.data))-int64(start))/digitSize {
		damaged("a number runs past its end")
	}
	digits := slices.Clone(o.data[start:][:length*digitSize])
	slices.Reverse(digits)
	return new(big.Int).SetBytes(digits), negative
}

func (m *Module) name(w word) leanname.Name {
	var b leanname.Builder
	m.buildName(&b, w, 0)
	return b.Take()
}

func (m *Module) buildName(b *leanname.Builder, w word, depth int) {
	if w == 1 {
		return
	}
	const tagText, tagNumber = 1, 2
	o := m.object(w)
	o = o.constructor(min(max(o.tag(), tagText), tagNumber), 2)
	if depth < maxNameSize {
		m.buildName(b, o.field(0), depth+1)
		switch last := o.field(1); {
		case o.tag() == tagText:
			b.Text(m.text(last))
		case last.isScalar():
			b.Number(strconv.FormatUint(last.scalar(), 10))
		case m.bigNat(last).BitLen() < maxNameSize:
			b.Number(m.bigNat(last).String())
		default:
			depth = maxNameSize
		}
	}
	if depth == maxNameSize || b.Len() > maxNameSize {
		damaged("a name is longer than " + strconv.Itoa(maxNameSize) + " bytes")
	}
}
