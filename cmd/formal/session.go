package main

import (
	"io"
	"os"
	"sync"

	"formal/internal/sys/progress"

	"github.com/spf13/pflag"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"golang.org/x/term"
)

// A session holds the streams and the flags that every command takes.
type session struct {
	stdout, stderr io.Writer
	root           string
	quiet, verbose bool

	startMeter sync.Once
	meter      *progress.Meter
}

func (s *session) bind(flags *pflag.FlagSet) {
	flags.StringVar(&s.root, "root", "", "the package's `DIR` (default: the nearest lakefile upward, else formal/ at the repository's top)")
	flags.BoolVarP(&s.quiet, "quiet", "q", false, "print no progress")
	flags.BoolVarP(&s.verbose, "verbose", "v", false, "log each step and its time")
}

// color reports whether results may be coloured.
func (s *session) color() bool { return isTerminal(s.stdout) && os.Getenv("NO_COLOR") == "" }

func (s *session) logger() *zap.Logger {
	if !s.verbose {
		return zap.NewNop()
	}
	encoder := zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig())
	return zap.New(zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(s.stderr)), zap.DebugLevel))
}

// progress says on standard error that done of total steps of stage are complete; total may be 0.
func (s *session) progress(stage string, done, total int) {
	if s.quiet {
		return
	}
	s.startMeter.Do(func() { s.meter = progress.New(s.stderr, isTerminal(s.stderr) && !s.verbose) })
	s.meter.Update(stage, done, total)
}

// endProgress clears the bar; call it before printing results.
func (s *session) endProgress() {
	if s.meter != nil {
		s.meter.Clear()
	}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}
