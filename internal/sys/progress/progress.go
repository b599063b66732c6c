// Package progress shows the progress of slow work: a bar on a terminal, and
// a plain line every few seconds in a log.
package progress

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

const (
	barWidth     = 24
	barInterval  = 100 * time.Millisecond
	lineInterval = 3 * time.Second
	eraseLine    = "\r\x1b[K"
)

// A Meter is safe for concurrent use.
type Meter struct {
	mu       sync.Mutex
	out      io.Writer
	terminal bool
	last     time.Time
	drawn    bool
}

// New returns a meter that stays silent until the work has taken a while.
func New(out io.Writer, terminal bool) *Meter {
	return &Meter{out: out, terminal: terminal, last: time.Now()}
}

// Update says that done of total steps are complete. A total of 0 announces
// one long step, which is always shown.
func (m *Meter) Update(stage string, done, total int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	interval := lineInterval
	if m.terminal {
		interval = barInterval
	}
	if total > 0 && time.Since(m.last) < interval {
		return
	}
	m.last, m.drawn = time.Now(), m.terminal
	switch {
	case m.terminal && total > 0:
		filled := barWidth * min(done, total) / total
		fmt.Fprintf(m.out, "%s[%s%s] %d/%d %s", eraseLine, strings.Repeat("=", filled), strings.Repeat(" ", barWidth-filled), done, total, stage)
	case m.terminal:
		fmt.Fprint(m.out, eraseLine, stage)
	case total > 0:
		fmt.Fprintf(m.out, "formal: %s: %d/%d\n", stage, done, total)
	default:
		fmt.Fprintf(m.out, "formal: %s\n", stage)
	}
}

// Clear erases the bar.
func (m *Meter) Clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.drawn {
		fmt.Fprint(m.out, eraseLine)
		m.drawn = false
	}
}
