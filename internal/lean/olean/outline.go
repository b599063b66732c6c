package olean

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"formal/internal/lean/leanname"
	"formal/internal/lean/term"
)

// These extensions record only places, comments, how proofs were found, and the compiler's working.
var outsideOutline = []string{"declRangeExt", "docStringExt", "moduleDocExt", "exportedAxiomsExt", "sineQueNon", "symbolFrequency",
	"extraModUses", "privateConstKindsExt", "defeqAttr", "backwardDefeqAttr", "congrKindsExt", "lintLogExt", "baseExt", "monoExt"}

// Outline digests all of the module that can bear on how a text reads: no proofs, places or comments.
// note returns what else the caller knows of a declaration, and whether it counts if it is a theorem.
func (m *Module) Outline(note func(leanname.Name) (mark, counts bool)) (digest [sha256.Size]byte, err error) {
	err = m.guarded(func() {
		w := &objectWriter{module: m, numbers: make([]uint32, m.size/8+1)}
		for _, line := range m.Imports {
			w.out = append(w.out, line.Module.String()...)
			w.out = append(w.out, 0, flagByte(line.All), flagByte(line.Exported), flagByte(line.Meta), flagByte(m.IsModule))
		}
		for i := range m.NumConstants() {
			kind, value, _ := m.constant(i)
			root := m.constants.at(i)
			mark, counts := note(m.name(m.names.at(i)))
			if kind == term.Theorem {
				if root = value.field(0); !counts {
					continue
				}
			}
			w.root(m.names.at(i))
			w.root(root)
			w.out = append(w.out, byte(kind), flagByte(mark))
		}
		for name, stored := range m.extensions {
			if _, last, _ := name.Split(); !slices.Contains(outsideOutline, last) {
				w.out = append(append(w.out, name.String()...), 0)
				w.root(stored.address)
			}
		}
		digest = sha256.Sum256(w.out)
	})
	return digest, err
}

func flagByte(set bool) byte {
	if set {
		return 1
	}
	return 0
}

// An objectWriter spells out objects of any type without their addresses, each once and before its users.
type objectWriter struct {
	module  *Module
	numbers []uint32
	count   uint32
	out     []byte
}

func (w *objectWriter) root(root word) {
	number := w.number(root, 0)
	w.out = binary.AppendUvarint(append(w.out, 0xff), number)
}

// number returns an odd number for a scalar, and an even one for an object.
func (w *objectWriter) number(address word, depth int) uint64 {
	if address.isScalar() {
		return uint64(address)
	}
	o, place := w.module.locate(address)
	if w.numbers[place] == 0 {
		if depth > term.MaxDepth {
			tooDeep()
		}
		children, bytes := w.contents(o)
		// The children are written first, and then only looked up.
		for i := range children.len() {
			w.number(children.at(i), depth+1)
		}
		w.out = binary.AppendUvarint(append(w.out, o.tag()), uint64(children.len()))
		for i := range children.len() {
			w.out = binary.AppendUvarint(w.out, w.number(children.at(i), depth+1))
		}
		w.out = append(binary.AppendUvarint(w.out, uint64(len(bytes))), bytes...)
		w.count++
		w.numbers[place] = w.count
		// Objects that overlap could otherwise make the work quadratic.
		if len(w.out) > 4*w.module.size {
			damaged("its objects overlap")
		}
	}
	return uint64(w.numbers[place]) << 1
}

func (w *objectWriter) contents(o object) (children array, bytes []byte) {
	const lastConstructor, tagScalarArray = 243, 248
	switch tag := o.tag(); {
	case tag <= lastConstructor:
		o = o.constructor(tag, 0)
		return array{o.address, o.data[8 : 8+8*o.numFields()]}, o.scalars(0)
	case tag == tagString:
		return array{}, o.body(tag, 32, 1)
	case tag == tagScalarArray:
		return array{}, o.body(tag, 24, max(o.numFields(), 1))
	case tag == tagBigNat:
		magnitude, negative := w.module.bigInt(o.address)
		return array{}, append(magnitude.Bytes(), flagByte(negative))
	}
	return w.module.array(o.address), nil
}
