package stamp

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestCachedLoadsAgainOnlyAfterAChange(t *testing.T) {
	path, loads := filepath.Join(t.TempDir(), "file"), 0
	var c Cached[string]
	expect := func(want string, wantLoads int) {
		t.Helper()
		got, err := c.Get(func() (string, []string, error) {
			loads++
			data, _ := os.ReadFile(path)
			// A file that is written during the load must not pass for the one that was read.
			if string(data) == "racing" {
				return "racing", []string{path}, os.WriteFile(path, []byte("second"), 0o600)
			}
			return string(data), []string{path}, nil
		})
		if err != nil || got != want || loads != wantLoads {
			t.Fatalf("got %q, %v after %d loads; want %q after %d", got, err, loads, want, wantLoads)
		}
	}
	expect("", 1)
	expect("", 1)
	if err := os.WriteFile(path, []byte("racing"), 0o600); err != nil {
		t.Fatal(err)
	}
	expect("racing", 2)
	expect("second", 3)
}

func TestCachedKeepsNoFailure(t *testing.T) {
	var c Cached[int]
	if _, err := c.Get(func() (int, []string, error) { return 1, nil, fs.ErrInvalid }); !errors.Is(err, fs.ErrInvalid) || c.Fresh() {
		t.Errorf("got %v, and kept %+v", err, c)
	}
}
