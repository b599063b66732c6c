package leanrpc

import (
	"context"
	"os/exec"
	"strconv"
	"sync"

	"formal/internal/lean/lake"
)

// A Toolchain is one installed Lean.
type Toolchain = lake.Toolchain

// A Supervisor hands out helper processes for one toolchain. Its user closes each.
type Supervisor struct {
	Toolchain *Toolchain
	// Jobs is the number of threads in each process.
	Jobs   int
	Limits Limits
	// Confine, if set, returns the command to run in place of the helper.
	Confine func(*exec.Cmd) (*exec.Cmd, error)
	// Announce is called before a helper is compiled, as Compile describes.
	Announce func(fastFailure error)

	compiling  sync.Mutex
	executable Executable
	reader     spare
}

// A spare is a process that is started ahead of need, while Lake works.
type spare struct {
	ready  chan *Reader
	cancel context.CancelFunc
}

func (s *spare) prepare(start func(context.Context) (*Reader, error)) {
	if s.ready != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	ready := make(chan *Reader, 1)
	s.ready, s.cancel = ready, cancel
	go func() {
		defer close(ready)
		// Whoever needs the process starts another, and reports the error.
		if process, err := start(ctx); err == nil {
			ready <- process
		}
	}()
}

func (s *spare) take(ctx context.Context, start func(context.Context) (*Reader, error)) (*Reader, error) {
	if s.ready != nil {
		defer s.cancel()
		defer context.AfterFunc(ctx, s.cancel)()
		process, ok := <-s.ready
		if s.ready = nil; ok && process.Alive() {
			return process, nil
		} else if ok {
			process.Close()
		}
	}
	return start(ctx)
}

func (s *spare) discard() {
	if s.ready != nil {
		s.cancel()
		if process, ok := <-s.ready; ok {
			process.Close()
		}
		s.ready = nil
	}
}

func (s *Supervisor) start(ctx context.Context, role string) (*helper, error) {
	exe, err := s.compiled(ctx)
	if err != nil {
		return nil, err
	}
	cmd := exe.command(s.Toolchain, "/", "", role)
	cmd.Env = append(cmd.Env, "LEAN_NUM_THREADS="+strconv.Itoa(s.Jobs))
	if role == "kernel" {
		// A panic otherwise goes on with a default value.
		cmd.Env = append(cmd.Env, "LEAN_ABORT_ON_PANIC=1")
	}
	if s.Confine != nil {
		if cmd, err = s.Confine(cmd); err != nil {
			return nil, err
		}
	}
	return start(ctx, cmd, s.Toolchain.Commit, s.Limits)
}

func (s *Supervisor) compiled(ctx context.Context) (Executable, error) {
	s.compiling.Lock()
	defer s.compiling.Unlock()
	if s.executable.Path == "" || !s.executable.isIntact() {
		executable, err := Compile(ctx, s.Toolchain, s.Announce)
		if err != nil {
			return Executable{}, err
		}
		s.executable.Release()
		s.executable = executable
	}
	return s.executable, nil
}

// Kind returns Fast or Portable. It compiles the helper if need be.
func (s *Supervisor) Kind(ctx context.Context) (string, error) {
	exe, err := s.compiled(ctx)
	return exe.Kind, err
}

// Kernel starts a process for Lean's kernel. It may be called at the same time as Reader.
func (s *Supervisor) Kernel(ctx context.Context) (*Kernel, error) {
	h, err := s.start(ctx, "kernel")
	if err != nil {
		return nil, err
	}
	return &Kernel{h}, nil
}

func (s *Supervisor) startReader(ctx context.Context) (*Reader, error) {
	h, err := s.start(ctx, "reader")
	if err != nil {
		return nil, err
	}
	return &Reader{h}, nil
}

// Prepare starts a reader in the background, and has it read what every package imports.
// A confined one waits until it is needed.
func (s *Supervisor) Prepare() {
	if s.Confine != nil {
		return
	}
	s.reader.prepare(func(ctx context.Context) (*Reader, error) {
		reader, err := s.startReader(ctx)
		if err == nil {
			_ = reader.Preload(ctx, s.Toolchain.LibDir())
		}
		return reader, err
	})
}

// Reader returns a reader that has imported nothing.
func (s *Supervisor) Reader(ctx context.Context) (*Reader, error) {
	return s.reader.take(ctx, s.startReader)
}

// Close ends the processes that were not handed out.
func (s *Supervisor) Close() {
	s.reader.discard()
	s.executable.Release()
}
