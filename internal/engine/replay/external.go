package replay

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"formal/internal/lean/ndjson"
	"formal/internal/lean/term"
	"formal/internal/lean/walk"
	"formal/internal/sys/proc"
)

// After this many refusals the search for more would take too long, and the rest is left undecided.
const mostExternalRefusals = 8

// checkExternally gives a command the export of all the jobs at once. Such a command does not say what it refuses
// in any common way, so the first job at fault is found by halving.
func (k *Kernels) checkExternally(ctx context.Context, command string, graph *walk.Graph, jobs []Job, isRejected func(term.Const) bool) (verdicts []Verdict, err error) {
	failed := map[term.Const]bool{}
	for {
		if jobs = independentOf(graph, jobs, func(id term.Const) bool { return failed[id] || isRejected(id) }); len(jobs) == 0 {
			return verdicts, nil
		}
		k.Progress(stage+" with "+command, 0, 0)
		refusal, err := runExternal(ctx, command, graph, jobs)
		if refusal == nil || err != nil {
			return verdicts, err
		}
		if len(verdicts) == mostExternalRefusals {
			for _, job := range jobs {
				verdicts = append(verdicts, Verdict{job.Members[0], Undecided, fmt.Sprintf("`%s` refused too many other declarations", command)})
			}
			return verdicts, nil
		}
		// The first accepted jobs pass, and the first refused do not.
		accepted, refused := 0, len(jobs)
		for accepted+1 < refused {
			middle := (accepted + refused) / 2
			if earlier, err := runExternal(ctx, command, graph, jobs[:middle]); err != nil {
				return nil, err
			} else if earlier == nil {
				accepted = middle
			} else {
				refused, refusal = middle, earlier
			}
		}
		refusal.Const = jobs[accepted].Members[0]
		verdicts, failed[refusal.Const] = append(verdicts, *refusal), true
	}
}

// independentOf drops the jobs that are at fault or use one that is. Those fail in any case.
func independentOf(graph *walk.Graph, jobs []Job, atFault func(term.Const) bool) []Job {
	dropped := map[term.Const]bool{}
	isDropped := func(id term.Const) bool { return dropped[id] || atFault(id) }
	return slices.DeleteFunc(jobs, func(job Job) bool {
		drop := slices.ContainsFunc(job.Members, func(id term.Const) bool {
			return atFault(id) || graph.Node(id).ProvesNothing || slices.ContainsFunc(graph.Node(id).Edges, isDropped)
		})
		for _, id := range job.Members {
			dropped[id] = drop
		}
		return drop
	})
}

// runExternal returns nil if the command accepts the jobs. The export is both its last argument and its standard input.
func runExternal(ctx context.Context, command string, graph *walk.Graph, jobs []Job) (*Verdict, error) {
	file, err := os.CreateTemp("", "formal-export-*.ndjson")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	var roots []term.Const
	for _, job := range jobs {
		roots = append(roots, job.Members...)
	}
	if err := ndjson.Write(ctx, file, graph.Library, roots); err != nil {
		return &Verdict{Outcome: Undecided, Reason: fmt.Sprintf("it could not be given to `%s`: %v", command, err)}, context.Cause(ctx)
	}
	if _, err := file.Seek(0, 0); err != nil {
		return nil, err
	}
	words := Words(command)
	var output proc.Tail
	cmd := exec.Command(words[0], append(words[1:], file.Name())...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = file, &output, &output
	err = proc.Run(ctx, cmd)
	exit, exited := errors.AsType[*exec.ExitError](err)
	if !exited || ctx.Err() != nil {
		return nil, err
	}
	said := strings.TrimSpace(strings.ReplaceAll(output.String(), file.Name(), "the export"))
	if exit.ExitCode() == 1 {
		return &Verdict{Outcome: Rejected, Reason: fmt.Sprintf("`%s` says: %s", command, said)}, nil
	}
	return &Verdict{Outcome: Undecided, Reason: fmt.Sprintf("`%s` ended with %v: %s", command, exit, said)}, nil
}

// Words splits an external kernel's command at its spaces, unless it is the path of one program.
func Words(command string) []string {
	if _, err := exec.LookPath(command); err == nil || strings.TrimSpace(command) == "" {
		return []string{command}
	}
	return strings.Fields(command)
}
