//go:build linux || darwin

package stamp

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestEveryChangeIsSeen(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	// The size and the time of modification are the same each time.
	write := func() error {
		return errors.Join(os.WriteFile(path, []byte("text"), 0o644), os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0)))
	}
	for i, change := range []func() error{write, write, func() error { return os.Remove(path) }} {
		stamps := All([]string{path})
		for !SettledBy(stamps, time.Now()) {
			time.Sleep(time.Millisecond)
		}
		if !Hold(stamps) || stamps[0].Exists() != (i > 0) {
			t.Fatalf("before change %d the stamp is %+v, then %+v", i, stamps[0], Of(path))
		}
		if err := change(); err != nil || Hold(stamps) {
			t.Errorf("change %d was not seen: %v", i, err)
		}
	}
}

func TestARecentChangeCouldRepeatWithinOneTick(t *testing.T) {
	now := time.Unix(100, 5e8)
	for age, want := range map[time.Duration]bool{
		time.Millisecond: false, 20 * time.Millisecond: true,
		// Whole seconds are the mark of a file system with a coarse clock.
		1500 * time.Millisecond: false, 2500 * time.Millisecond: true,
	} {
		if got := SettledBy([]Stamp{{Changed: now.Add(-age).UnixNano()}}, now); got != want {
			t.Errorf("a change %v ago: got %t", age, got)
		}
	}
}

func TestHoldLooksAtEveryOneOfMany(t *testing.T) {
	stamps := make([]Stamp, 9001)
	for _, at := range []int{0, 4500, 9000} {
		held := Hold(stamps)
		if stamps[at].Size = 1; !held || Hold(stamps) {
			t.Errorf("held %t before stamp %d changed, and %t after", held, at, Hold(stamps))
		}
		stamps[at].Size = 0
	}
}
