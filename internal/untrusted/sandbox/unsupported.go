//go:build !linux || !(amd64 || arm64)

package sandbox

import (
	"fmt"
	"runtime"
	"syscall"
)

func landlockVersion() (int, error) {
	return 0, fmt.Errorf("there is none for %s/%s", runtime.GOOS, runtime.GOARCH)
}

func launch(launchRequest, []string) error {
	_, err := landlockVersion()
	return err
}

// New fails here, so nothing calls these.

func detached() *syscall.SysProcAttr    { return nil }
func processesInGroups(...string) []int { return nil }
