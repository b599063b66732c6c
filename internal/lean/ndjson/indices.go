package ndjson

// indices maps the indices that a file gives its names, its levels or its terms to our numbers for them.
// They may be sparse and in any order, but usually count up from zero.
type indices struct {
	of string
	// Both hold one more than our number.
	dense  pages[uint32]
	sparse map[uint64]uint32
	count  uint64
}

func (t *indices) find(index uint64) uint32 {
	if index < uint64(t.dense.len) {
		if found := *t.dense.at(uint32(index)); found != 0 {
			return found
		}
	}
	return t.sparse[index]
}

func (p *parser) lookUp(t *indices, index uint64) uint32 {
	found := t.find(index)
	if found == 0 {
		p.fail("no earlier line defines %s %d", t.of, index)
	}
	return found - 1
}

func (p *parser) define(t *indices, index uint64, number uint32) {
	if t.find(index) != 0 {
		p.fail("%s %d is defined twice", t.of, index)
	}
	t.count++
	if index > 2*t.count+pageSize {
		if t.sparse == nil {
			t.sparse = map[uint64]uint32{}
		}
		t.sparse[index] = number + 1
		return
	}
	for uint64(t.dense.len) <= index {
		t.dense.add(0)
	}
	*t.dense.at(uint32(index)) = number + 1
}
