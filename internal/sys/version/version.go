// Package version identifies this build of the program.
package version

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"regexp"
	"sync"

	"formal/internal/sys/stamp"
)

// Release is the program's version.
const Release = "0.2.0"

// The linker puts the build ID this near to the start of the file.
const headSize = 32 << 10

// buildID matches an ID that is a hash of all the program's content: in an ELF note, or as text in other formats.
var buildID = regexp.MustCompile(`Go(?:\x00\x00| build ID: ")(?:[\w-]{20}/){3}[\w-]{20}`)

// Build differs between any two builds of the program, which holds the helper
// and the rules, so that one never takes the other's results.
var Build = sync.OnceValue(func() string {
	path, _ := os.Executable()
	return identify(path)
})

// identify reads only the start of a program, since hashing it all would slow every run.
func identify(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return rand.Text()
	}
	defer file.Close()
	head := make([]byte, headSize)
	if _, err := io.ReadFull(file, head); err != nil {
		return rand.Text()
	}
	if !buildID.Match(head) {
		// With `-buildid=` two builds can start alike, so each file counts as a build of its own.
		head = fmt.Append(head, stamp.Of(path))
	}
	return fmt.Sprintf("%s-%.16x", Release, sha256.Sum256(head))
}
