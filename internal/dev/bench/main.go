// Command bench runs formal and its peers in turn on the same work, and prints
// median times, their ratio and peak memory. docs/performance.md gives the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// A bench holds the settings of one run.
type bench struct {
	formal string
	// previous is the binary of an earlier commit, if one was asked for.
	previous   string
	examples   string
	pack       string
	module     string
	rows       int
	candidates int
	runs       int
	long       time.Duration
	peers      map[string]string
	scratch    string
}

type suite struct {
	name string
	// needsPackage says that it runs only with --package.
	needsPackage bool
	run          func(*bench, context.Context) error
}

var suites = []suite{
	{"small", false, (*bench).small},
	{"check", true, onSample((*bench).check)},
	{"warm", true, onSample((*bench).warm)},
	{"scan", true, (*bench).scan},
	{"std", false, (*bench).std},
	{"replay", false, (*bench).replay},
	{"export", false, (*bench).export},
	{"first", false, (*bench).firstScan},
	{"add", true, (*bench).add},
	{"judge", false, (*bench).judge},
	{"scale", false, (*bench).scale},
	{"dependency", false, (*bench).dependency},
	{"live", true, onSample((*bench).live)},
	{"recheck", false, (*bench).recheck},
	{"differential", false, (*bench).differential},
	{"explore", false, (*bench).explore},
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	b := &bench{peers: map[string]string{}}
	var names []string
	for _, s := range suites {
		names = append(names, s.name)
	}
	pflag.StringVar(&b.formal, "formal", "bin/formal", "the `BINARY` to measure")
	previous := pflag.String("previous", "d7bb3c7", "also measure the `COMMIT` of this repository, unless it is empty")
	pflag.StringVar(&b.examples, "examples", "examples", "the `DIR` of the project's examples")
	pflag.StringVar(&b.pack, "package", "", "a built Lean package in `DIR`; a copy beside it is measured")
	pflag.StringVar(&b.module, "module", "", "the package's root `MODULE`")
	pflag.IntVar(&b.rows, "rows", 1000, "promise `N` of the package's theorems")
	pflag.IntVar(&b.candidates, "candidates", 100, "judge a batch of `N`")
	pflag.IntVar(&b.runs, "runs", 5, "take the median of `N` runs")
	pflag.DurationVar(&b.long, "long", 0, "run a command only once, and without measuring its memory, if it takes longer than `TIME`")
	only := pflag.StringSlice("only", names, "the `SUITES` to run")
	peers := pflag.StringArray("peer", nil, "`JOB=COMMAND`: a built peer for the job \"scan\", \"compare\" or \"export\", run by sh in the package;\n{module} is the module to scan, and {config} a comparator configuration for the rows")
	pflag.Parse()
	for _, peer := range *peers {
		job, command, _ := strings.Cut(peer, "=")
		if b.peers[job] = command; !slices.Contains([]string{"scan", "compare", "export"}, job) {
			return fmt.Errorf("no job is called %q", job)
		}
	}
	if b.pack != "" && b.module == "" {
		return errors.New("--package needs --module")
	}
	if b.formal, err = filepath.Abs(b.formal); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "formal-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if err := b.buildPrevious(ctx, *previous); err != nil {
		return err
	}
	// A cold run empties the cache, which must not be the user's.
	for _, name := range []string{"XDG_CACHE_HOME", "XDG_RUNTIME_DIR"} {
		if err := os.Setenv(name, b.scratch); err != nil {
			return err
		}
	}
	for _, s := range suites {
		if slices.Contains(*only, s.name) && (b.pack != "" || !s.needsPackage) {
			if err := s.run(b, ctx); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
	}
	return nil
}
