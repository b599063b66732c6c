package inspect

import (
	"encoding/binary"
	"slices"

	"formal/internal/lean/decl"
	"formal/internal/lean/term"
)

// A cause is a declaration and a causeKind, packed.
type cause uint32

type causeKind uint8

const (
	isAxiom causeKind = iota
	// hasHole is a declaration that uses sorryAx itself.
	hasHole
	// evaluates is a declaration that would have a kernel run compiled code.
	evaluates
	// leftToLean is a declaration that only Lean's kernel could decide.
	leftToLean
	// The kinds from here on are found anew in every run.
	isRejected
	isUndecided
)

var kindNames = [...]string{decl.CauseAxiom, decl.CauseHole, decl.CauseEvaluates, decl.CauseLeftToLean, decl.CauseRejected, decl.CauseUndecided}

func causeOf(id term.Const, kind causeKind) cause { return cause(id)<<3 | cause(kind) }
func (c cause) id() term.Const                    { return term.Const(c >> 3) }
func (c cause) kind() causeKind                   { return causeKind(c & 7) }

// A setID is a set of causes. Few distinct sets occur, so each is kept once. Zero stands for not yet known.
type setID uint32

const noCause setID = 1

type causeSets struct {
	// members holds each set in order.
	members [][]cause
	ids     map[string]setID
	unions  map[[2]setID]setID
}

func newCauseSets() *causeSets {
	return &causeSets{members: make([][]cause, noCause+1), ids: map[string]setID{"": noCause}, unions: map[[2]setID]setID{}}
}

// of takes over causes, in any order.
func (s *causeSets) of(causes []cause) setID {
	slices.Sort(causes)
	causes = slices.Compact(causes)
	key := make([]byte, 0, 4*len(causes))
	for _, c := range causes {
		key = binary.LittleEndian.AppendUint32(key, uint32(c))
	}
	id, known := s.ids[string(key)]
	if !known {
		id = setID(len(s.members))
		s.members, s.ids[string(key)] = append(s.members, causes), id
	}
	return id
}

func (s *causeSets) union(a, b setID) setID {
	if a, b = min(a, b), max(a, b); a <= noCause || a == b {
		return b
	}
	id, known := s.unions[[2]setID{a, b}]
	if !known {
		id = s.of(slices.Concat(s.members[a], s.members[b]))
		s.unions[[2]setID{a, b}] = id
	}
	return id
}

func (s *causeSets) holds(set setID, c cause) bool {
	_, found := slices.BinarySearch(s.members[set], c)
	return found
}
