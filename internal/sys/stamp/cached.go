package stamp

import "time"

// A Cached value is loaded again once a file that it came from has changed. The zero value is empty.
// The fields are exported so that it can be stored. It is not safe for concurrent use.
type Cached[T any] struct {
	Value  T
	Stamps []Stamp
	// Settled is false if a file was written so lately that its stamp may miss the next change.
	Settled bool
}

// Fresh reports whether Get would return Value without loading it.
func (c *Cached[T]) Fresh() bool { return c.Settled && Hold(c.Stamps) }

// Get returns the value, from load unless it is fresh. load also names the files that
// it read or looked for. If it fails, c is left empty.
func (c *Cached[T]) Get(load func() (value T, files []string, err error)) (T, error) {
	if c.Fresh() {
		return c.Value, nil
	}
	*c = Cached[T]{}
	began := time.Now()
	value, files, err := load()
	if err == nil {
		stamps := All(files)
		*c = Cached[T]{value, stamps, SettledBy(stamps, began)}
	}
	return c.Value, err
}
