package proc

import (
	"fmt"
	"os"
)

// Allocated returns the bytes that the command holds in memory, leaving out
// mapped files. It is 0 on a system without /proc.
func (p *Process) Allocated() int64 {
	var size, resident, mapped int64
	statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", p.pid))
	_, _ = fmt.Sscan(string(statm), &size, &resident, &mapped)
	return (resident - mapped) * int64(os.Getpagesize())
}

// MachineMemory returns the bytes of memory that this machine or container has, or 0 if that is unknown.
func MachineMemory() int64 {
	var kilobytes, allowed int64
	meminfo, _ := os.ReadFile("/proc/meminfo")
	_, _ = fmt.Sscanf(string(meminfo), "MemTotal: %d", &kilobytes)
	cgroup, _ := os.ReadFile("/sys/fs/cgroup/memory.max")
	if _, err := fmt.Sscan(string(cgroup), &allowed); err == nil {
		return min(allowed, kilobytes<<10)
	}
	return kilobytes << 10
}
