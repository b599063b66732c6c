// Package watch says whether files are still as they were stamped, as of the
// moment of asking, and seldom has to look at them to do so.
//
// A Watcher keeps a clock that has moved on whenever a watched file may have
// changed. A Set remembers the time at which it last looked at its files, and
// looks again only if that is past. On Linux the clock follows inotify, whose
// events are queued before the call that caused them returns; so reading the
// queue, on every question, misses nothing. Where the system cannot give that
// promise the clock moves on every question, and questions that wait together share one check of the files.
package watch

import (
	"sync"
	"sync/atomic"

	"formal/internal/sys/stamp"
)

// A Watcher is safe for concurrent use.
type Watcher struct {
	mu sync.Mutex
	// events is nil once it cannot be relied on.
	events *events
	clock  uint64
}

// New returns a watcher of no file.
func New() *Watcher { return &Watcher{events: openEvents(), clock: 1} }

// Close releases the system's watches. The watcher's sets still work.
func (w *Watcher) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pollUnless(false)
}

func (w *Watcher) pollUnless(reliable bool) {
	if !reliable && w.events != nil {
		w.events.close()
		w.events = nil
	}
}

func (w *Watcher) now() uint64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	changed := true
	if w.events != nil {
		var reliable bool
		changed, reliable = w.events.drain()
		w.pollUnless(reliable)
	}
	if changed || w.events == nil {
		w.clock++
	}
	return w.clock
}

// A Set is some stamps under watch. It is safe for concurrent use.
type Set struct {
	watcher *Watcher
	stamps  []stamp.Stamp

	looking   sync.Mutex
	confirmed atomic.Uint64
	broken    atomic.Bool
}

// Watch begins to watch the files, and keeps stamps.
func (w *Watcher) Watch(stamps []stamp.Stamp) *Set {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, s := range stamps {
		if w.events != nil {
			w.pollUnless(w.events.add(s.Path))
		}
	}
	return &Set{watcher: w, stamps: stamps}
}

// Holds reports whether every file is as it was stamped, counting each change made before the call.
// Once false, it stays so.
func (s *Set) Holds() bool {
	if s.broken.Load() {
		return false
	}
	asked := s.watcher.now()
	if s.confirmed.Load() >= asked {
		return true
	}
	s.looking.Lock()
	defer s.looking.Unlock()
	if !s.broken.Load() && s.confirmed.Load() < asked {
		if began := s.watcher.now(); stamp.Hold(s.stamps) {
			s.confirmed.Store(began)
		} else {
			s.broken.Store(true)
		}
	}
	return !s.broken.Load()
}

// Stamps returns what is watched.
func (s *Set) Stamps() []stamp.Stamp { return s.stamps }

// Renewed returns the set itself if it holds, and otherwise one of the same files as they are now.
func (s *Set) Renewed() *Set {
	if s.Holds() {
		return s
	}
	stamps := make([]stamp.Stamp, len(s.stamps))
	for i, old := range s.stamps {
		stamps[i] = stamp.Of(old.Path)
	}
	return &Set{watcher: s.watcher, stamps: stamps}
}
