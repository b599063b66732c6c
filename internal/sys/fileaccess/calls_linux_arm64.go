package fileaccess

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

// withOlderCalls adds none: arm64 has only the newer form of each call.
func withOlderCalls(calls map[uint32][]operand) map[uint32][]operand { return calls }
