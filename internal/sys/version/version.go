// Package version identifies this build of the program.
package version

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"sync"
)

// Release is the program's version.
const Release = "0.1.0"

// The linker puts the build ID, a hash of all the program's content, this near to the start of the file.
const headSize = 32 << 10

// Build differs between any two builds of the program, which holds the helper
// and the rules, so that one never takes the other's results.
var Build = sync.OnceValue(func() string {
	path, _ := os.Executable()
	file, err := os.Open(path)
	if err != nil {
		return rand.Text()
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.CopyN(hash, file, headSize); err != nil {
		return rand.Text()
	}
	return Release + "-" + hex.EncodeToString(hash.Sum(nil))[:32]
})
