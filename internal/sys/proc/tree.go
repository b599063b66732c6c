package proc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// Children returns the processes that a process has started. It finds none on a system without /proc.
func Children(pid int) (children []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		data, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(data)) {
			child, _ := strconv.Atoi(field)
			children = append(children, child)
		}
	}
	return children
}

// CommandLine returns a process's arguments, each followed by a space, or "" once it has ended.
func CommandLine(pid int) string {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return strings.ReplaceAll(string(line), "\x00", " ")
}

// CommandLines returns those of all the processes that can be seen.
func CommandLines() string {
	if CommandLine(os.Getpid()) == "" {
		lines, _ := exec.Command("ps", "-axww", "-o", "args=").Output()
		return string(lines)
	}
	var lines strings.Builder
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			lines.WriteString(CommandLine(pid))
		}
	}
	return lines.String()
}

// TreeMemory sums the proportional set size of a process and its descendants, in bytes.
func TreeMemory(pid int) (total int64) {
	rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	_, after, _ := strings.Cut(string(rollup), "\nPss:")
	_, _ = fmt.Sscan(after, &total)
	total <<= 10
	for _, child := range Children(pid) {
		total += TreeMemory(child)
	}
	return total
}
