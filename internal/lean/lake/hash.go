package lake

import (
	"encoding/binary"
	"fmt"
)

// outputHashes returns the hashes by which a trace may know an output: that of today's Lake, and that of older ones.
func outputHashes(content []byte) []string {
	plain := murmur(content)
	// Lean's mixHash, of Lake's seed and that.
	mixed := plain * murmurFactor
	mixed = (1723 ^ mixed ^ mixed>>47 ^ murmurFactor) * murmurFactor
	return []string{fmt.Sprintf("%016x", mixed), fmt.Sprintf("%016x", plain)}
}

const murmurFactor = 0xc6a4a7935bd1e995

// murmur is MurmurHash64A with the seed that Lean hashes a ByteArray with.
func murmur(data []byte) uint64 {
	h := 11 ^ uint64(len(data))*murmurFactor
	for ; len(data) >= 8; data = data[8:] {
		k := binary.LittleEndian.Uint64(data) * murmurFactor
		h = (h ^ (k^k>>47)*murmurFactor) * murmurFactor
	}
	if len(data) > 0 {
		var last [8]byte
		copy(last[:], data)
		h = (h ^ binary.LittleEndian.Uint64(last[:])) * murmurFactor
	}
	h = (h ^ h>>47) * murmurFactor
	return h ^ h>>47
}
