// Package fileaccess tells which files a command and the programs that it starts use. It is no sandbox: it refuses nothing,
// and a program that wants to can deceive it.
package fileaccess

// A Kind is what a program does with a path.
type Kind int

// The kinds of access.
const (
	// Looks asks whether something is there, and what.
	Looks Kind = iota
	// Reads opens a file to read or to run it, or a folder to list it.
	Reads
	// Changes writes to a file or removes it. Creates is the same, but makes one if there is none, and Replaces always does.
	Changes
	Creates
	Replaces
	// Adds makes an entry, but fails if there is one. Then it has only looked.
	Adds
	// Unknown stands for an access whose path could not be told.
	Unknown
)

// An Event is one access. The program waits until it has been handled.
type Event struct {
	// Path is absolute, and not cleaned, since `..` after a link leads elsewhere.
	Path string
	Kind Kind
	// Job holds the arguments of the command's child that makes the access, or whose descendant does. It is nil for the command itself.
	Job []string
}
