package engine

import (
	"fmt"
	"os/exec"
	"slices"

	"formal/internal/engine/facts"
	"formal/internal/engine/replay"
	"formal/internal/engine/snapshot"
	"formal/internal/lean/kernel"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/sys/lists"
)

// replayReach gives the farthest origin that each extent of replay covers.
var replayReach = map[report.Replay]snapshot.Origin{
	report.ReplayNone: snapshot.Package - 1, report.ReplayPackage: snapshot.Repository,
	report.ReplayDependencies: snapshot.Dependency, report.ReplayAll: snapshot.Toolchain,
}

func isExternal(name string) bool { return name != report.BuiltInKernel && name != report.LeanKernel }

func checkKernels(kernels []string) error {
	for _, command := range lists.Filter(kernels, isExternal) {
		if _, err := exec.LookPath(replay.Words(command)[0]); err != nil {
			return fmt.Errorf("no kernel is called %q: %w\n  use formal, lean, or a command that takes a lean4export file", command, err)
		}
	}
	return nil
}

// KernelNames lists the kernels that the options ask for, in order.
func (o *Options) KernelNames() []string {
	switch {
	case o.Replay == report.ReplayNone:
		return []string{}
	case len(o.Kernels) > 0:
		return lists.SortedSet(slices.Clone(o.Kernels))
	case o.Untrusted != nil:
		return []string{report.BuiltInKernel, report.LeanKernel}
	}
	return []string{report.BuiltInKernel}
}

// replay says which kernels check what. The modules in scanned are checked whatever their origin.
func (o *Options) replay(scanned map[leanname.Name]bool) facts.Replay {
	names := o.KernelNames()
	r := facts.Replay{Commands: lists.Filter(names, isExternal), Limits: kernel.Limits{Memory: o.Memory / int64(o.Jobs)}}
	r.Plan = func(m *snapshot.Module) replay.Plan {
		if m.Origin > replayReach[o.Replay] && !scanned[m.Name] {
			return replay.Plan{}
		}
		wantsLean := len(o.Kernels) > 0 || o.Untrusted != nil && m.Origin != snapshot.Toolchain && o.Untrusted(m.Source)
		return replay.Plan{BuiltIn: slices.Contains(names, report.BuiltInKernel), Lean: wantsLean && slices.Contains(names, report.LeanKernel), External: len(r.Commands) > 0}
	}
	return r
}
