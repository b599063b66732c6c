// Package cache keeps results on disk under digests of their inputs. It is an
// optimisation only: a damaged entry is a miss, and a failed write is ignored.
package cache

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	// MaxSize is what the results are trimmed to, the least recently used going first.
	MaxSize = 1 << 30
	// A use is recorded, and the size is measured, no more often than this.
	upkeepInterval = 10 * time.Minute
)

// Dir returns the folder of all that the program caches.
func Dir() (string, error) {
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "formal"), err
}

// Key digests the parts of an input, as hexadecimal SHA-256.
func Key(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// A Store is safe for concurrent use, by several processes too. A nil Store keeps nothing.
type Store struct {
	dir string
	// salt sets apart the entries of different builds of the program.
	salt string
}

// Open returns the user's store, or nil if the user has no cache folder.
func Open(salt string) *Store { return open("results", salt) }

// OpenToolchains returns the store that describes toolchains. Like the compiled helpers, it holds no result.
func OpenToolchains(salt string) *Store { return open("toolchains", salt) }

func open(folder, salt string) *Store {
	dir, err := Dir()
	if err != nil {
		return nil
	}
	return &Store{dir: filepath.Join(dir, folder), salt: salt}
}

func (s *Store) path(key string) string { return filepath.Join(s.dir, Key(s.salt, key)) }

// The checksum covers the name, so that one entry cannot pass for another.
func checksum(path string, body []byte) []byte {
	hash := sha256.New()
	hash.Write([]byte(filepath.Base(path)))
	hash.Write(body)
	return hash.Sum(nil)
}

// Get reads the entry for key into value, and reports whether there was one.
func (s *Store) Get(key string, value any) bool {
	if s == nil {
		return false
	}
	path := s.path(key)
	data, err := os.ReadFile(path)
	if err != nil || len(data) < sha256.Size || !bytes.Equal(data[:sha256.Size], checksum(path, data[sha256.Size:])) {
		return false
	}
	touchIfOld(path)
	return gob.NewDecoder(bytes.NewReader(data[sha256.Size:])).Decode(value) == nil
}

// Put stores value under key.
func (s *Store) Put(key string, value any) {
	var body bytes.Buffer
	if s == nil || gob.NewEncoder(&body).Encode(value) != nil || os.MkdirAll(s.dir, 0o700) != nil {
		return
	}
	// The checksum makes a sync needless, which is why this is not atomicfile.Write.
	file, err := os.CreateTemp(s.dir, "new-")
	if err != nil {
		return
	}
	path := s.path(key)
	_, err = file.Write(append(checksum(path, body.Bytes()), body.Bytes()...))
	if cmp.Or(err, file.Close()) != nil || os.Rename(file.Name(), path) != nil {
		_ = os.Remove(file.Name())
	}
}

func touchIfOld(path string) (touched bool) {
	info, err := os.Stat(path)
	now := time.Now()
	return err == nil && now.Sub(info.ModTime()) > upkeepInterval && os.Chtimes(path, now, now) == nil
}

// Upkeep trims the store to MaxSize, unless that was done lately.
func (s *Store) Upkeep() {
	if s == nil {
		return
	}
	marker := s.dir + ".trimmed"
	if _, err := os.Stat(marker); err == nil && !touchIfOld(marker) {
		return
	}
	_ = os.WriteFile(marker, nil, 0o600)
	s.trim(MaxSize)
}

func (s *Store) trim(limit int64) {
	entries, _ := os.ReadDir(s.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		if limit -= file.Size(); limit < 0 {
			_ = os.Remove(filepath.Join(s.dir, file.Name()))
		}
	}
}

// Clean removes the results, or with all, the compiled helpers too. It returns the folder removed.
func Clean(all bool) (string, error) {
	dir, err := Dir()
	if err != nil {
		return "", err
	}
	if !all {
		dir = filepath.Join(dir, "results")
	}
	return dir, os.RemoveAll(dir)
}
