//go:build !linux || !(amd64 || arm64)

package fileaccess

import "os/exec"

// Observe sees nothing on this system.
func Observe(*exec.Cmd, func(Event)) (stop func(), err error) { return func() {}, nil }
