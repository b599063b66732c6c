// Package decider talks to a long-lived program, a process or a WASI module,
// that answers each line of its input with one line of JSON.
package decider

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"formal/internal/sys/proc"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	maxAnswerSize = 16 << 20
	// exitGrace is how long a decider has to exit once its input or output has ended.
	exitGrace = time.Second
)

// A Program starts a decider, which runs until ctx ends.
type Program func(ctx context.Context, stderr io.Writer) (Running, error)

// Running is a started Program.
type Running struct {
	in  io.WriteCloser
	out io.ReadCloser
	// wait returns how the decider ended.
	wait func() error
}

// A Symptom is a way in which a decider fails.
type Symptom string

// The symptoms.
const (
	Crashed Symptom = "crashed"
	Hung    Symptom = "hung"
	Garbage Symptom = "printed garbage"
)

// A Fault is a decider's failure. Its session is of no further use.
type Fault struct {
	Symptom Symptom
	Reason  string
	// Answered counts the lines of the last Ask that it answered first. A decider
	// that buffers its output may have read more.
	Answered int
	// Stderr is part of what it wrote to standard error.
	Stderr string
}

// A Session is one run of a decider.
type Session struct {
	running Running
	answers *bufio.Scanner
	timeout time.Duration
	stderr  proc.Tail
	ctx     context.Context
	cancel  context.CancelCauseFunc
}

var errTimeout = errors.New("timeout")

// Start starts the program, which has timeout for each answer.
func Start(ctx context.Context, program Program, timeout time.Duration) (*Session, error) {
	s := &Session{timeout: timeout}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	var err error
	if s.running, err = program(s.ctx, &s.stderr); err != nil {
		s.cancel(nil)
		return nil, err
	}
	context.AfterFunc(s.ctx, func() {
		_ = s.running.in.Close()
		_ = s.running.out.Close()
	})
	s.answers = bufio.NewScanner(s.running.out)
	s.answers.Buffer(make([]byte, 64<<10), maxAnswerSize)
	return s, nil
}

// Close ends the decider.
func (s *Session) Close() {
	s.cancel(nil)
	_ = s.running.wait()
}

// killAfter ends the decider unless the timer is stopped in time.
func (s *Session) killAfter(limit time.Duration) *time.Timer {
	return time.AfterFunc(limit, func() { s.cancel(errTimeout) })
}

// Ask sends all the lines without waiting, and returns an answer to each.
func (s *Session) Ask(lines []string) ([]string, *Fault) {
	watchdog := s.killAfter(s.timeout)
	defer watchdog.Stop()
	written := make(chan struct{})
	go func() {
		defer close(written)
		// A decider that stops reading shows itself by not answering.
		_, _ = io.WriteString(s.running.in, strings.Join(lines, "\n")+"\n")
	}()
	answers := make([]string, 0, len(lines))
	for len(answers) < len(lines) {
		if !s.answers.Scan() {
			return nil, s.noAnswerFault(len(answers))
		}
		if !jsontext.Value(s.answers.Bytes()).IsValid() {
			return nil, s.garbageFault(len(answers), "a line that is not one JSON value in UTF-8 with distinct keys")
		}
		answers = append(answers, s.answers.Text())
		watchdog.Reset(s.timeout)
	}
	<-written
	return answers, nil
}

// Finish ends the decider's input, and checks that it has nothing more to say
// and does not fail. One that lingers is ended.
func (s *Session) Finish() *Fault {
	_ = s.running.in.Close()
	defer s.killAfter(exitGrace).Stop()
	if s.answers.Scan() {
		return s.garbageFault(0, "more lines than it was sent")
	}
	if err := s.running.wait(); err != nil && s.ctx.Err() == nil {
		return s.fault(Crashed, 0, err.Error())
	}
	return nil
}

// noAnswerFault explains why no answer came.
func (s *Session) noAnswerFault(answered int) *Fault {
	if errors.Is(s.answers.Err(), bufio.ErrTooLong) {
		return s.fault(Garbage, answered, fmt.Sprintf("a line of more than %d MiB", maxAnswerSize>>20))
	}
	if errors.Is(context.Cause(s.ctx), errTimeout) {
		return s.fault(Hung, answered, fmt.Sprintf("no answer within %s", s.timeout))
	}
	defer s.killAfter(exitGrace).Stop()
	if err := s.running.wait(); err != nil && s.ctx.Err() == nil {
		return s.fault(Crashed, answered, err.Error())
	}
	return s.fault(Crashed, answered, "its output ended before its answer")
}

func (s *Session) garbageFault(answered int, what string) *Fault {
	// Output that stops in mid-line is a crash's or a hang's doing.
	line := s.answers.Text()
	if errors.Is(context.Cause(s.ctx), errTimeout) && line != "" {
		return s.fault(Hung, answered, fmt.Sprintf("it never ended the line %.200q", line))
	}
	return s.fault(Garbage, answered, fmt.Sprintf("%s: %.200q", what, line))
}

func (s *Session) fault(symptom Symptom, answered int, reason string) *Fault {
	s.Close()
	return &Fault{Symptom: symptom, Reason: reason, Answered: answered, Stderr: strings.TrimSpace(s.stderr.String())}
}
