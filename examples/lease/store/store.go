// Package store keeps a pointer and a commit log behind fenced leases, as the
// Lean package Lease specifies, together with the nodes that write to them.
package store

import "slices"

// leaseTicks is how long a lease lasts unless it is renewed.
const leaseTicks = 2

// A Path is one of the two things that a lease guards.
type Path string

// The paths.
const (
	Pointer Path = "pointer"
	Log     Path = "log"
)

// Guarded is what a path holds.
type Guarded struct {
	Fence uint64 `json:"fence"`
	// Writes holds the generation of each write that is kept, the oldest first.
	Writes []uint64 `json:"writes"`
}

// A Message is a commit on its way.
type Message struct {
	Path  Path   `json:"path"`
	Token uint64 `json:"token"`
}

// A Store is the whole system. An operation that cannot happen changes nothing.
type Store struct {
	Generation uint64  `json:"generation"`
	Holder     *uint64 `json:"holder"`
	Ticks      int     `json:"ticks"`
	// Tokens holds the generation that each node believes it holds; 0 for none.
	Tokens   []uint64  `json:"tokens"`
	Paused   []bool    `json:"paused"`
	InFlight []Message `json:"in_flight"`
	Pointer  Guarded   `json:"pointer"`
	Log      Guarded   `json:"log"`
}

// New returns a store that has granted nothing yet.
func New(nodes int) *Store {
	return &Store{
		Tokens: make([]uint64, nodes), Paused: make([]bool, nodes), InFlight: []Message{},
		Pointer: Guarded{Writes: []uint64{}}, Log: Guarded{Writes: []uint64{}},
	}
}

func (s *Store) exists(node uint64) bool   { return node < uint64(len(s.Tokens)) }
func (s *Store) running(node uint64) bool  { return s.exists(node) && !s.Paused[node] }
func (s *Store) believes(node uint64) bool { return s.running(node) && s.Tokens[node] != 0 }
func (s *Store) holds(node uint64) bool    { return s.Holder != nil && *s.Holder == node }

func (s *Store) guarded(path Path) *Guarded {
	if path == Pointer {
		return &s.Pointer
	}
	return &s.Log
}

// Grant gives a free lease to the node, with a new generation.
func (s *Store) Grant(node uint64) {
	if s.Holder == nil && s.running(node) {
		s.Generation++
		s.Holder, s.Ticks, s.Tokens[node] = &node, leaseTicks, s.Generation
	}
}

// Renew winds the holder's lease up again.
func (s *Store) Renew(node uint64) {
	if s.believes(node) && s.holds(node) {
		s.Ticks = leaseTicks
	}
}

// Expire is one tick of the clock. The holder is not told when its lease lapses.
func (s *Store) Expire() {
	if s.Ticks = max(s.Ticks-1, 0); s.Ticks == 0 {
		s.Holder = nil
	}
}

// Release gives up the node's lease.
func (s *Store) Release(node uint64) {
	if !s.believes(node) {
		return
	}
	s.Tokens[node] = 0
	if s.holds(node) {
		s.Holder, s.Ticks = nil, 0
	}
}

// Raise shuts generations before the node's out of the path.
func (s *Store) Raise(node uint64, path Path) {
	if g := s.guarded(path); s.believes(node) {
		g.Fence = max(g.Fence, s.Tokens[node])
	}
}

// Commit writes to the path at once.
func (s *Store) Commit(node uint64, path Path) {
	if s.believes(node) {
		s.write(Message{path, s.Tokens[node]})
	}
}

// Send starts a commit that arrives only with Deliver.
func (s *Store) Send(node uint64, path Path) {
	if s.believes(node) {
		s.InFlight = append(s.InFlight, Message{path, s.Tokens[node]})
	}
}

// Deliver lets one of the delayed commits arrive.
func (s *Store) Deliver(index uint64) {
	if index < uint64(len(s.InFlight)) {
		s.write(s.InFlight[index])
		s.InFlight = slices.Delete(s.InFlight, int(index), int(index)+1)
	}
}

func (s *Store) write(m Message) {
	g := s.guarded(m.Path)
	if m.Token < g.Fence {
		return
	}
	g.Fence = max(g.Fence, m.Token)
	g.Writes = append(g.Writes, m.Token)
	// A pointer keeps its value and the one before it.
	if m.Path == Pointer && len(g.Writes) > 2 {
		g.Writes = g.Writes[1:]
	}
}

// SetPaused stops or resumes a node.
func (s *Store) SetPaused(node uint64, paused bool) {
	if s.exists(node) {
		s.Paused[node] = paused
	}
}

// Crash restarts a node, which forgets its lease.
func (s *Store) Crash(node uint64) {
	if s.exists(node) {
		s.Tokens[node], s.Paused[node] = 0, false
	}
}
