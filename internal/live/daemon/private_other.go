//go:build !unix

package daemon

import "os"

// Windows keeps each user's temporary folder in that user's profile.
func isPrivate(os.FileInfo) bool { return true }
