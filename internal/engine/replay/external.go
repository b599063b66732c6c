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
func (k *Kernels) checkExternally(ctx context.Context, command Command, graph *walk.Graph, jobs []Job, isRejected func(term.Const) bool) (verdicts []Verdict, err error) {
	failed := map[term.Const]bool{}
	for {
		if jobs = independentOf(graph, jobs, func(id term.Const) bool { return failed[id] || isRejected(id) }); len(jobs) == 0 {
			return verdicts, nil
		}
		k.Progress(stage+" with "+command.Name, 0, 0)
		refusal, err := runExternal(ctx, command, graph, jobs)
		if refusal == nil || err != nil {
			return verdicts, err
		}
		if len(verdicts) == mostExternalRefusals {
			for _, job := range jobs {
				verdicts = append(verdicts, Verdict{job.Members[0], Undecided, fmt.Sprintf("`%s` refused too many other declarations", command.Name)})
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
func runExternal(ctx context.Context, command Command, graph *walk.Graph, jobs []Job) (*Verdict, error) {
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
		return &Verdict{Outcome: Undecided, Reason: fmt.Sprintf("it could not be given to `%s`: %v", command.Name, err)}, context.Cause(ctx)
	}
	if _, err := file.Seek(0, 0); err != nil {
		return nil, err
	}
	argument, isNanoda := file.Name(), strings.Contains(command.Name, "noda")
	if isNanoda {
		argument += ".json"
		defer os.Remove(argument)
		if err := os.WriteFile(argument, []byte(nanodaConfig), 0o600); err != nil {
			return nil, err
		}
	}
	var output proc.Tail
	cmd := exec.Command(command.Words[0], append(slices.Clone(command.Words[1:]), argument)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = file, &output, &output
	err = proc.Run(ctx, cmd)
	exit, exited := errors.AsType[*exec.ExitError](err)
	if !exited || ctx.Err() != nil {
		return nil, err
	}
	said := strings.TrimSpace(strings.ReplaceAll(output.String(), file.Name(), "the export"))
	// nanoda refuses by panicking.
	if exit.ExitCode() == 1 || isNanoda && exit.ExitCode() == 101 {
		return &Verdict{Outcome: Rejected, Reason: fmt.Sprintf("`%s` says: %s", command.Name, said)}, nil
	}
	return &Verdict{Outcome: Undecided, Reason: fmt.Sprintf("`%s` ended with %v: %s", command.Name, exit, said)}, nil
}

// A Command is an external kernel.
type Command struct {
	Name  string
	Words []string
}

// ParseCommand splits a command at its spaces, unless it is the path of one program.
func ParseCommand(text string) Command {
	if _, err := exec.LookPath(text); err == nil || strings.TrimSpace(text) == "" {
		return Command{text, []string{text}}
	}
	return Command{text, strings.Fields(text)}
}

// nanodaConfig is what nanoda and its forks take in place of an export's path. Axioms are judged here, and not by it.
const nanodaConfig = `{"use_stdin": true, "unsafe_permit_all_axioms": true, "unpermitted_axiom_hard_error": false, "nat_extension": true, "string_extension": true}`
