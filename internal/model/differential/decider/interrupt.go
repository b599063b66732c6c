package decider

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// A module runs as machine code that Go cannot preempt, so one that loops would
// stall the garbage collector and never stop. wazero's remedy is to return to
// Go on every turn of every loop, which makes a decider three to five times
// slower. Instead each loop is made to count its turns, and only once in 65,536
// to return to Go and to look whether it has been told to stop.

// stopExport names the global that makes the module trap once it is set.
const stopExport = "formal.stop"

// Section numbers and opcodes, from the binary format of WebAssembly 2.0.
const (
	wasmHeader = "\x00asm\x01\x00\x00\x00"

	memorySection, globalSection, exportSection, startSection, codeSection = 5, 6, 7, 8, 10

	opUnreachable, opLoop, opIf, opEnd, opDrop, opGlobalGet, opGlobalSet = 0x00, 0x03, 0x04, 0x0b, 0x1a, 0x23, 0x24
	opMemoryGrow, opConst, opEqz, opAdd, opShl                           = 0x40, 0x41, 0x45, 0x6a, 0x74

	typeI32, noResult, mutable, exportedGlobal = 0x7f, 0x40, 1, 3
)

// A cursor reads a module. Past a fault it is broken, and reads zeros.
type cursor struct {
	rest   []byte
	broken bool
}

func (c *cursor) more() bool { return len(c.rest) > 0 && !c.broken }

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.rest)) {
		c.broken = true
		return []byte{0}
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) number() uint64 {
	value, size := binary.Uvarint(c.rest)
	c.broken = c.broken || size <= 0
	c.rest = c.rest[max(size, 0):]
	return value
}

// skip passes over numbers, signed or not.
func (c *cursor) skip(numbers uint64) {
	for numbers > 0 && !c.broken {
		if c.take(1)[0] < 0x80 {
			numbers--
		}
	}
}

// instruction passes over one instruction, and returns its opcode.
func (c *cursor) instruction() byte {
	op := c.take(1)[0]
	switch {
	case op <= 0x01, op == 0x05, op == 0x0b, op == 0x0f, op == 0x1a, op == 0x1b, 0x45 <= op && op <= 0xc4, op == 0xd1:
	case op <= 0x04, op == 0x0c, op == 0x0d, op == 0x10, 0x20 <= op && op <= 0x26, 0x3f <= op && op <= 0x42, op == 0xd0, op == 0xd2:
		c.skip(1)
	case op == 0x11, 0x28 <= op && op <= 0x3e: // call_indirect, loads and stores
		c.skip(2)
	case op == 0x0e: // br_table
		c.skip(c.number() + 1)
	case op == 0x1c: // select with types
		c.skip(c.number())
	case op == 0x43: // f32.const
		c.take(4)
	case op == 0x44: // f64.const
		c.take(8)
	case op == 0xfc: // saturating conversions, then bulk memory and tables
		immediates := []uint64{8: 2, 9: 1, 10: 2, 11: 1, 12: 2, 13: 1, 14: 2, 15: 1, 16: 1, 17: 1}
		if sub := c.number(); sub < uint64(len(immediates)) {
			c.skip(immediates[sub])
		} else {
			c.broken = true
		}
	default:
		c.broken = true
	}
	return op
}

func number(n uint64) []byte { return binary.AppendUvarint(nil, n) }

func sized(content []byte) []byte { return append(number(uint64(len(content))), content...) }

// extended adds count entries to a section that is a vector, and returns how many it had.
func extended(section []byte, count uint64, entries []byte) (_ []byte, had uint64) {
	c := cursor{rest: section}
	had = c.number()
	return slices.Concat(number(had+count), c.rest, entries), had
}

// interruptible returns the module with the count in each loop, or false if it
// holds something unfamiliar, such as vector instructions. It relies on a WASI
// command importing nothing but functions.
func interruptible(module []byte) ([]byte, bool) {
	rest, ok := bytes.CutPrefix(module, []byte(wasmHeader))
	c, out := cursor{rest: rest, broken: !ok}, []byte(wasmHeader)
	var globals []byte
	var iterations uint64 // the first of the two new globals
	seen := map[byte]bool{}
	for c.more() {
		id := c.take(1)[0]
		section := c.take(c.number())
		switch seen[id] = true; id {
		case globalSection:
			globals = section
			continue
		case exportSection:
			zero := []byte{typeI32, mutable, opConst, 0, opEnd}
			globals, iterations = extended(globals, 2, slices.Concat(zero, zero))
			out = append(append(out, globalSection), sized(globals)...)
			section, _ = extended(section, 1, slices.Concat(sized([]byte(stopExport)), []byte{exportedGlobal}, number(iterations+1)))
		case codeSection:
			if section, ok = countIterations(section, number(iterations), number(iterations+1)); !ok {
				return nil, false
			}
		}
		out = append(append(out, id), sized(section)...)
	}
	// A start function would run before there is an instance to stop.
	return out, !c.broken && seen[memorySection] && seen[exportSection] && !seen[startSection]
}

func countIterations(code, iterations, stop []byte) ([]byte, bool) {
	check := slices.Concat(
		[]byte{opGlobalGet}, iterations, []byte{opConst, 1, opAdd, opGlobalSet}, iterations,
		[]byte{opGlobalGet}, iterations, []byte{opConst, 16, opShl, opEqz, opIf, noResult},
		// Growing memory by nothing is a call into Go that needs no import.
		[]byte{opConst, 0, opMemoryGrow, 0, opDrop},
		[]byte{opGlobalGet}, stop, []byte{opIf, noResult, opUnreachable, opEnd, opEnd})
	functions := cursor{rest: code}
	out := number(functions.number())
	for functions.more() {
		original := functions.take(functions.number())
		c, copied := cursor{rest: original}, 0
		c.skip(2 * c.number()) // the locals
		var body []byte
		for c.more() {
			if c.instruction() == opLoop {
				at := len(original) - len(c.rest)
				body, copied = append(append(body, original[copied:at]...), check...), at
			}
		}
		functions.broken = functions.broken || c.broken
		out = append(out, sized(append(body, original[copied:]...))...)
	}
	return out, !functions.broken
}
