//go:build linux && (amd64 || arm64)

package sandbox

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// systemFiles are readable under every policy.
var systemFiles = []string{
	"/bin", "/lib", "/lib64",
	"/usr/bin", "/usr/include", "/usr/lib", "/usr/lib64", "/usr/libexec",
	"/etc/ld.so.cache", "/dev/zero", "/dev/random", "/dev/urandom",
}

const (
	readRights = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSReadDir
	// No links, pipes or devices: what a command leaves is later read from outside.
	writeRights = readRights | ll.AccessFSWriteFile | ll.AccessFSRefer |
		ll.AccessFSMakeReg | ll.AccessFSMakeDir | ll.AccessFSRemoveFile | ll.AccessFSRemoveDir
	// fileRights are those that apply to something other than a folder.
	fileRights = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSWriteFile
)

func landlockVersion() (int, error) {
	version, err := ll.LandlockGetABIVersion()
	switch {
	case err == nil:
		return version, nil
	case errors.Is(err, unix.ENOSYS):
		return 0, errors.New("this kernel has no Landlock, or a container hides it")
	case errors.Is(err, unix.EOPNOTSUPP):
		return 0, errors.New("this kernel's Landlock is switched off (see `lsm=` on its command line)")
	}
	return 0, fmt.Errorf("asking the kernel for Landlock failed: %w", err)
}

// restrictFiles confines the calling thread. The library's RestrictPaths would confine
// every thread, for which it opens /proc/PID/task to the command on older kernels.
func restrictFiles(req launchRequest) error {
	// Version 1 refuses every move between folders; version 2 adds the right that permits them.
	config := landlock.V2
	if req.Landlock < 2 {
		config = landlock.V1
	}
	var rules []landlock.Rule
	for _, path := range slices.Concat(systemFiles, req.Read) {
		rules = append(rules, grant(path, readRights).IgnoreIfMissing())
	}
	for _, path := range append(req.Write, os.DevNull) {
		rules = append(rules, grant(path, writeRights&config.HandledAccessFS))
	}
	ruleset, flags, err := config.NewRulesetFD(rules...)
	if err != nil {
		return err
	}
	return ll.LandlockRestrictSelf(ruleset, flags)
}

func grant(path string, rights landlock.AccessFSSet) landlock.FSRule {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		rights &= fileRights
	}
	return landlock.PathAccess(rights, path)
}
