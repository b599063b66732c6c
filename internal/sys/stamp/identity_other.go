//go:build !linux && !darwin

package stamp

import "io/fs"

func identity(info fs.FileInfo) (inode uint64, changed int64) { return 0, info.ModTime().UnixNano() }

// Born returns 0, for a time of creation that cannot be told.
func Born(string) int64 { return 0 }
