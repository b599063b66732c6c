package audit

import (
	"context"
	"slices"

	"formal/internal/stamp"
)

// Inputs stands for the files behind an engine's answers so far. It is immutable.
type Inputs struct {
	stamps  [][]stamp.Stamp
	current func() bool
}

// Inputs waits for the request in progress, and returns the files that the engine's state came from.
func (e *Engine) Inputs(ctx context.Context) (*Inputs, error) {
	return serve(ctx, e, func() (*Inputs, error) {
		in := &Inputs{current: func() bool { return false }}
		if e.session == nil {
			return in, nil
		}
		snap, promised := e.session.Snapshot, e.promised
		own := []stamp.Stamp{e.pin, {Path: e.options.Inventory}}
		if promised != nil {
			own = append([]stamp.Stamp{e.pin}, promised.stamps...)
		}
		in.stamps = [][]stamp.Stamp{own, snap.Inputs, snap.Outputs}
		in.current = func() bool { return (promised == nil || promised.settled) && stamp.Hold(own) && snap.Current() }
		return in, nil
	})
}

// Current reports whether none of the files has changed, so that the answers still stand.
// It looks at each of them, and may be called from any goroutine.
func (in *Inputs) Current() bool { return in.current() }

// Paths lists the files, those whose absence matters included.
func (in *Inputs) Paths() []string {
	return mapped(slices.Concat(in.stamps...), func(s stamp.Stamp) string { return s.Path })
}
