package warrant

import (
	"errors"
	"fmt"
	"os"

	"formal/internal/sys/atomicfile"
	"formal/internal/text/textfile"
)

const maxSize = 256 << 20

// Save writes the warrant to path. If that fails, no earlier warrant remains there.
func (w Warrant) Save(path string) error {
	data, err := w.Marshal()
	if err == nil {
		err = atomicfile.Write(path, data)
	}
	if err != nil {
		Discard(path)
	}
	return err
}

// Load reads a warrant, and checks its digest.
func Load(path string) (*Warrant, error) {
	data, err := textfile.Read(path, maxSize)
	if err != nil {
		return nil, err
	}
	w, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return w, nil
}

// Discard removes an earlier run's warrant, which a script could sign as this run's. Any other file stays.
func Discard(path string) {
	if IsAt(path) {
		_ = os.Remove(path)
	}
}

// IsAt reports whether the file at path is a warrant, intact or not.
func IsAt(path string) bool {
	_, err := Load(path)
	return err == nil || errors.Is(err, ErrAltered)
}
