package olean

// FromBytes reads a module from memory, so that a test can try many files quickly.
func FromBytes(path string, content func(path string) ([]byte, error)) (*Module, error) {
	m := &Module{}
	return m, m.read(path, content)
}
