package term

import "formal/internal/lean/leanname"

// A Level is a universe level, or a list of them. Within a Store, equal ones are the same number.
type Level uint32

// Zero is the level of Prop, and Nil the empty list.
const (
	Zero Level = 0
	Nil  Level = 0
)

// A LevelKind is the constructor of a level.
type LevelKind uint8

// The kinds of level.
const (
	LevelZero LevelKind = iota
	Succ                // A
	Max                 // A, B
	IMax                // A, B
	Param               // A is a Name
	LevelMeta           // a metavariable, which no declaration may hold
	Cons                // A is the head of a list, and B its tail
)

// A LevelNode is one level.
type LevelNode struct {
	Kind LevelKind
	// HasParams says that a parameter or a metavariable occurs.
	HasParams bool
	A, B      Level
}

// LevelOf returns the parts of a level.
func (s *Store) LevelOf(l Level) LevelNode { return s.levels[l] }

// Level returns the level with these parts, just as they are. Parts that the kind lacks are Zero.
func (s *Store) Level(kind LevelKind, a, b Level) Level {
	id := s.levelIDs.Slot(uint32(a), uint32(b), uint32(kind))
	if *id == 0 {
		hasParams := kind == Param || kind == LevelMeta || s.levels[a].HasParams || s.levels[b].HasParams
		*id, s.levels = uint32(len(s.levels)), append(s.levels, LevelNode{kind, hasParams, a, b})
	}
	return Level(*id)
}

// Param is the universe parameter of this name.
func (s *Store) Param(name leanname.Name) Level { return s.Level(Param, Level(s.Name(name)), Zero) }

// List makes a list of levels.
func (s *Store) List(levels ...Level) Level {
	list := Nil
	for i := len(levels) - 1; i >= 0; i-- {
		list = s.Level(Cons, levels[i], list)
	}
	return list
}

// Params is the list of the parameters of these names.
func (s *Store) Params(names []leanname.Name) Level {
	list := Nil
	for i := len(names) - 1; i >= 0; i-- {
		list = s.Level(Cons, s.Param(names[i]), list)
	}
	return list
}

// Elements reverses List.
func (s *Store) Elements(list Level) (levels []Level) {
	for ; list != Nil; list = s.levels[list].B {
		levels = append(levels, s.levels[list].A)
	}
	return levels
}
