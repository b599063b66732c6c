package engine

import (
	"fmt"
	"maps"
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

// commands lists the external kernels.
func (o *Options) commands() []replay.Command {
	commands := lists.Map(lists.Filter(o.Kernels, func(name string) bool { return name != report.BuiltInKernel && name != report.LeanKernel }), replay.ParseCommand)
	for _, name := range slices.Sorted(maps.Keys(o.MoreKernels)) {
		commands = append(commands, replay.Command{Name: name, Words: o.MoreKernels[name]})
	}
	return commands
}

func (o *Options) checkKernels() error {
	for _, command := range o.commands() {
		if _, err := exec.LookPath(append(command.Words, "")[0]); err != nil {
			return fmt.Errorf("no kernel is called %q: %w\n  use formal, lean, or a command that takes a lean4export file", command.Name, err)
		}
	}
	return nil
}

// KernelNames lists the kernels that the options ask for, in order.
func (o *Options) KernelNames() []string {
	if o.Replay == report.ReplayNone {
		return []string{}
	}
	return lists.SortedSet(slices.Concat(o.namedKernels(), slices.Collect(maps.Keys(o.MoreKernels))))
}

func (o *Options) namedKernels() []string {
	switch {
	case len(o.Kernels) > 0:
		return o.Kernels
	case o.Untrusted != nil:
		return []string{report.BuiltInKernel, report.LeanKernel}
	}
	return []string{report.BuiltInKernel}
}

// replay says which kernels check what. The modules in scanned are checked whatever their origin.
func (o *Options) replay(scanned map[leanname.Name]bool) facts.Replay {
	names := o.namedKernels()
	r := facts.Replay{Commands: o.commands(), Limits: kernel.Limits{Memory: o.Memory / int64(o.Jobs)}}
	r.Plan = func(m *snapshot.Module) replay.Plan {
		if m.Origin > replayReach[o.Replay] && !scanned[m.Name] {
			return replay.Plan{}
		}
		wantsLean := len(o.Kernels) > 0 || o.Untrusted != nil && m.Origin != snapshot.Toolchain && o.Untrusted(m.Source)
		return replay.Plan{BuiltIn: slices.Contains(names, report.BuiltInKernel), Lean: wantsLean && slices.Contains(names, report.LeanKernel), External: len(r.Commands) > 0}
	}
	return r
}
