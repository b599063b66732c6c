package daemon

import (
	"encoding/json"
	"slices"
	"sync"
	"time"

	"formal/internal/engine"
	"formal/internal/live/watch"
)

// A generation of answers is closed at this many bytes; two are kept.
const generationSize = 64 << 20

// A question is a request, without what does not change its answer.
type question struct{ method, name, module, file string }

// An answer is a result or an error that follows from the package's files alone.
type answer struct {
	result json.RawMessage
	// revision is set if the result is a Revised.
	revision      string
	err           error
	watchedInputs *watchedInputs
}

// A watchedInputs is the files that some answers came from.
type watchedInputs struct {
	files   *watch.Set
	expires time.Time
}

func watchInputs(watcher *watch.Watcher, in *engine.Inputs) *watchedInputs {
	return &watchedInputs{watcher.Watch(slices.Concat(in.Sources, in.Outputs)), in.Expires}
}

func (b *watchedInputs) holds() bool {
	return (b.expires.IsZero() || time.Now().Before(b.expires)) && b.files.Holds()
}

// answers keeps what was asked lately, so that memory does not grow with the number of edits.
type answers struct {
	mu         sync.Mutex
	young, old map[question]*answer
	size       int
}

// current returns the answer to q if it stands for the files as they are now.
func (c *answers) current(q question) *answer {
	c.mu.Lock()
	a := c.young[q]
	if a == nil {
		if a = c.old[q]; a != nil {
			c.keep(q, a)
		}
	}
	c.mu.Unlock()
	if a == nil || !a.watchedInputs.holds() {
		return nil
	}
	return a
}

func (c *answers) put(q question, a *answer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.keep(q, a)
}

func (c *answers) keep(q question, a *answer) {
	const overhead = 256
	c.size += len(a.result) + len(q.name) + len(q.module) + len(q.file) + overhead
	if c.young == nil || c.size > generationSize {
		c.rotate()
	}
	c.young[q] = a
	delete(c.old, q)
}

// dropUnused forgets the answers that no one has asked for since it was last called.
func (c *answers) dropUnused() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rotate()
}

func (c *answers) rotate() { c.young, c.old, c.size = map[question]*answer{}, c.young, 0 }
