package term

import "math/bits"

// A Table maps three words to a number that is not zero. Decoding and checking spend most of their time in
// such lookups, and empty their tables for each declaration; Go's map is several times slower at both.
// It must be Reset before use.
type Table struct {
	entries []entry
	room    int
	// spare keeps the arrays of the smaller sizes, by logarithm.
	spare [spareSizes][]entry
}

type entry struct{ a, b, c, value uint32 }

const (
	smallestSize = 8
	spareSizes   = 21
)

// Reset empties the table, and makes room for about count keys.
func (t *Table) Reset(count int) { t.resize(max(smallestSize, bits.Len(uint(count))+1)) }

func (t *Table) resize(log int) {
	switch {
	case log >= spareSizes:
		t.entries = make([]entry, 1<<log)
	case t.spare[log] == nil:
		t.spare[log] = make([]entry, 1<<log)
		t.entries = t.spare[log]
	default:
		t.entries = t.spare[log]
		clear(t.entries)
	}
	t.room = len(t.entries) / 2
}

func (t *Table) find(a, b, c uint32) *entry {
	high, low := bits.Mul64((uint64(a)<<32|uint64(b))^0x2d358dccaa6c78a5, uint64(c)<<1^0x9e3779b97f4a7c15)
	mask := uint64(len(t.entries) - 1)
	for i := high ^ low>>32; ; i++ {
		if e := &t.entries[i&mask]; e.value == 0 || e.a == a && e.b == b && e.c == c {
			return e
		}
	}
}

// Get returns the number for a key, or zero.
func (t *Table) Get(a, b, c uint32) uint32 { return t.find(a, b, c).value }

// Slot returns the place of a key's number, which is zero if the key is new. It is valid until the next call.
func (t *Table) Slot(a, b, c uint32) *uint32 {
	e := t.find(a, b, c)
	if e.value == 0 {
		if t.room--; t.room < 0 {
			t.grow()
			e = t.find(a, b, c)
		}
		e.a, e.b, e.c = a, b, c
	}
	return &e.value
}

func (t *Table) grow() {
	old := t.entries
	log := bits.Len(uint(len(old)))
	if log < spareSizes-2 {
		log++
	}
	t.resize(log)
	t.room -= len(old)/2 + 1
	for _, e := range old {
		if e.value != 0 {
			*t.find(e.a, e.b, e.c) = e
		}
	}
}

// Bytes is the memory that the table holds.
func (t *Table) Bytes() int { return len(t.entries) * 16 }
