// Package explore evaluates a Lean model's invariants on every state within a
// bound. The search is Lean code, in driver/, compiled together with the model.
package explore

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"formal/internal/model/config"
	"formal/internal/report"
	"formal/internal/report/outcome"
	"formal/internal/sys/proc"
	"formal/internal/text/textfile"

	"go.uber.org/zap"
)

// An Ending is why a search stopped.
type Ending string

// The endings. The limits are named as in the configuration.
const (
	Exhausted Ending = "exhausted"
	Violated  Ending = "violated"
	MaxDepth  Ending = "max_depth"
	MaxStates Ending = "max_states"
	Budget    Ending = "budget"
)

// A Result is the outcome of one model.
type Result struct {
	outcome.Outcome
	Invariants []string `json:"invariants"`
	// States counts those on which the invariants were evaluated; Depth is the last one's.
	States      int    `json:"states"`
	Transitions int    `json:"transitions"`
	Depth       int    `json:"depth"`
	Exhausted   bool   `json:"exhausted"`
	Ending      Ending `json:"ending"`
	// PeakMemoryBytes is the search's largest resident size, or 0 where the system does not say.
	PeakMemoryBytes int64 `json:"peak_memory_bytes"`
	DriverReused    bool  `json:"driver_reused"`
	// Trace is a shortest sequence of steps to State, which breaks the invariants in Broken.
	Trace  []string `json:"trace,omitempty"`
	State  string   `json:"state,omitempty"`
	Broken []string `json:"broken,omitempty"`
}

// Summary gives the figures in one line.
func (r *Result) Summary() string {
	ending := "not exhausted, stopped by " + string(r.Ending)
	switch r.Ending {
	case Exhausted:
		ending = "exhausted"
	case Violated:
		ending = "stopped at the first violation"
	}
	return fmt.Sprintf("%s on %s to depth %d; %s", report.Count(len(r.Invariants), "invariant"), report.Count(r.States, "state"), r.Depth, ending)
}

// Run compiles the model and explores it. An error means that it could not;
// what it found is in the result.
func Run(ctx context.Context, w outcome.Workspace, model config.Explore) (*Result, error) {
	r := &Result{Outcome: outcome.New(model.Name)}
	for _, name := range slices.Concat(model.Invariants, model.StepInvariants) {
		r.Invariants = append(r.Invariants, name.String())
	}
	d, err := compile(ctx, w, model)
	if err == nil {
		w.Log.Debug("compiled", zap.String("driver", d.path), zap.Bool("reused", d.reused))
		err = r.search(ctx, w, d, model)
	}
	if err != nil {
		return nil, fmt.Errorf("%s:%d: model `%s`: %w", config.FileName, model.Line, model.Name, err)
	}
	r.DriverReused, r.Exhausted = d.reused, r.Ending == Exhausted
	switch {
	case r.Ending == Violated:
		r.raise(model)
	case r.Ending == Budget:
		r.GiveUp("the budget of %s ran out after %s\n  raise `budget`, or bound the model more tightly", model.Budget, report.Count(r.States, "state"))
	case model.Exhaustive && !r.Exhausted:
		r.GiveUp("it must be exhausted, but has states beyond `%s`\n  raise that limit, or bound the model more tightly", r.Ending)
	}
	return r, nil
}

func (r *Result) search(ctx context.Context, w outcome.Workspace, d *driver, model config.Explore) error {
	maxDepth := model.MaxDepth
	if maxDepth == 0 {
		maxDepth = math.MaxInt32
	}
	bounded, cancel := context.WithTimeout(ctx, model.Budget)
	defer cancel()
	records, stdout := io.Pipe()
	var stderr proc.Tail
	cmd := d.native.Program(d.path, strconv.Itoa(maxDepth), strconv.Itoa(model.MaxStates))
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	start := time.Now()
	go func() { _ = stdout.CloseWithError(proc.Run(bounded, cmd)) }()
	err := r.read(records, func(expanded int) { w.Progress("exploring "+model.Name, expanded, r.States) })
	r.Seconds = time.Since(start).Seconds()
	_ = records.Close()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		r.Ending = Budget
	case !errors.Is(err, io.EOF) || r.Ending == "":
		return fmt.Errorf("the search failed after at least %s: %w\n%s\n  look for a `panic!` or `sorry` in the model; if memory ran out, lower `max_states`",
			report.Count(r.States, "state"), err, stderr.String())
	}
	r.PeakMemoryBytes = peakMemory(cmd.ProcessState)
	return nil
}

// read parses the driver's records until an error, which is io.EOF if the driver exited cleanly.
// A record is a line `formal-explorer KIND SIZE [NUMBERS]`, then SIZE bytes of text.
func (r *Result) read(records io.Reader, progress func(expanded int)) error {
	in := bufio.NewReader(records)
	for {
		line, err := in.ReadBytes('\n')
		if err != nil {
			return err
		}
		var kind string
		var size int64
		var numbers []int
		if _, err := fmt.Sscanf(string(line), "formal-explorer %s %d", &kind, &size); err != nil {
			continue
		}
		text, err := io.ReadAll(io.LimitReader(in, size))
		if err == nil {
			err = json.Unmarshal(line[max(0, bytes.IndexByte(line, '[')):], &numbers)
		}
		switch {
		case err != nil:
			return err
		case kind == "step":
			r.Trace = append(r.Trace, textfile.OneLine(string(text)))
		case kind == "state":
			r.State = textfile.OneLine(string(text))
		case kind == "broken" && len(numbers) == 1 && uint(numbers[0]) < uint(len(r.Invariants)):
			r.Broken = append(r.Broken, r.Invariants[numbers[0]])
		case len(numbers) == 4:
			r.States, r.Transitions, r.Depth, r.Ending = numbers[0], numbers[1], numbers[2], Ending(text)
			progress(numbers[3])
		}
	}
}

func (r *Result) raise(model config.Explore) {
	var detail strings.Builder
	for i, step := range r.Trace {
		fmt.Fprintf(&detail, "step %d: %s\n", i+1, step)
	}
	r.Raise(model.Table, report.Finding{
		Code: report.CodeProtocolInvariantViolated, Cause: strings.Join(r.Broken, ", "),
		Message: fmt.Sprintf("model `%s` breaks `%s` after %s", model.Name, strings.Join(r.Broken, "` and `"), report.Count(len(r.Trace), "step")),
		Detail:  detail.String() + "state: " + r.State,
		Hint:    "no shorter sequence breaks an invariant; fix the step function, or the invariant",
	})
}
