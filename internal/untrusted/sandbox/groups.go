//go:build linux && (amd64 || arm64)

package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// processesInGroups returns the processes in the groups that are recorded in the folders.
func processesInGroups(folders ...string) []int {
	var groups []int
	for _, folder := range folders {
		for _, group := range numericEntries(folder) {
			if errors.Is(unix.Kill(-group, 0), unix.ESRCH) {
				// Forget the number before the kernel gives it to someone else.
				_ = os.Remove(filepath.Join(folder, strconv.Itoa(group)))
			} else {
				groups = append(groups, group)
			}
		}
	}
	return slices.DeleteFunc(numericEntries("/proc"), func(pid int) bool {
		group, err := unix.Getpgid(pid)
		return err != nil || !slices.Contains(groups, group)
	})
}

func numericEntries(folder string) (numbers []int) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if number, err := strconv.Atoi(entry.Name()); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}
