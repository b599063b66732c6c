package store

import (
	"slices"
	"testing"
)

// succeeded returns a store in which node 1 holds the lease and node 0 still
// believes that it does, and has a commit to the path on its way.
func succeeded(path Path) *Store {
	s := New(2)
	s.Grant(0)
	s.Send(0, path)
	for range leaseTicks {
		s.Expire()
	}
	s.Grant(1)
	return s
}

func TestStaleCommitIsRefused(t *testing.T) {
	for _, path := range []Path{Pointer, Log} {
		s := succeeded(path)
		s.Commit(1, path)
		s.Commit(0, path)
		s.Deliver(0)
		if got := s.guarded(path).Writes; !slices.Equal(got, []uint64{2}) {
			t.Errorf("%s: writes = %v, want only generation 2's", path, got)
		}
	}
}

func TestFenceGuardsItsOwnPath(t *testing.T) {
	s := succeeded(Log)
	s.Raise(1, Log)
	s.Raise(0, Log)
	s.Commit(0, Log)
	s.Commit(0, Pointer)
	if s.Log.Fence != 2 || len(s.Log.Writes) != 0 || len(s.Pointer.Writes) != 1 {
		t.Errorf("log = %v, pointer = %v; want only the log fenced", s.Log, s.Pointer)
	}
}

func TestEachGrantHasANewGeneration(t *testing.T) {
	s := succeeded(Log)
	s.Grant(0)
	if !slices.Equal(s.Tokens, []uint64{1, 2}) {
		t.Errorf("tokens = %v, want [1 2]", s.Tokens)
	}
}
