//go:build !linux

package watch

// Other systems report changes late, so every question checks the files.
type events struct{}

func openEvents() *events                       { return nil }
func (*events) add(string) bool                 { return false }
func (*events) drain() (changed, reliable bool) { return true, false }
func (*events) close()                          {}
