package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

// archRules is empty: arm64 has only the newer form of each call.
func archRules() []rule { return nil }
