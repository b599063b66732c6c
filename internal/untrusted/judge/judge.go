// Package judge holds solutions that strangers or machines wrote to a trusted challenge.
//
// The challenge, the lakefile and the dependencies are trusted, and Lake builds them as for any check. A solution is
// every other module of the package that it imports. Those are compiled in a sandbox, one for each candidate, and
// the engine then reads the result as data.
package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"formal/internal/engine"
	"formal/internal/engine/cache"
	"formal/internal/lean/leanname"
	"formal/internal/lean/olean"
	"formal/internal/report"
	"formal/internal/sys/stamp"
	"formal/internal/untrusted/credentials"
	"formal/internal/untrusted/sandbox"

	"golang.org/x/sync/errgroup"
)

// The default limits on one candidate. That on memory is the engine's, divided among the jobs.
const (
	DefaultTimeout   = 10 * time.Minute
	DefaultDisk      = 2 << 30
	DefaultProcesses = 64
)

// Options say what to judge by, and how.
type Options struct {
	Config *Config
	// Engine names the package. Its Jobs is the number of candidates that are judged at once.
	Engine engine.Options
	// StandsFor is the module whose place a candidate's source takes. The default is the first solution module.
	StandsFor leanname.Name
	// CandidateFiles may not be imported by a solution.
	CandidateFiles []string
	// Limits hold for each candidate. Its time counts from when its libraries are built.
	Limits    sandbox.Limits
	NoSandbox bool
	// Environ is the caller's environment, in which credentials are looked for.
	Environ []string
}

// A Judge has built and read its challenge. It is safe for concurrent use.
type Judge struct {
	Options
	root        string
	base        *engine.Base
	inChallenge map[leanname.Name]bool
	hidden      map[string]bool
	trusted     string
	// idle holds a worker for each job that is not in use.
	idle chan *worker
}

// A worker has an engine of its own, which keeps the libraries indexed from one candidate to the next.
type worker struct {
	engine *engine.Engine
	// site is that of the candidate in hand.
	site *site
}

// Open builds and reads the challenge. It runs no code of a solution.
func Open(ctx context.Context, options Options) (_ *Judge, err error) {
	first, err := engine.Open(options.Engine)
	if err != nil {
		return nil, err
	}
	first.Close()
	filled := first.Options()
	j := &Judge{Options: options, root: filled.Root, inChallenge: map[leanname.Name]bool{}, hidden: map[string]bool{}, idle: make(chan *worker, filled.Jobs)}
	j.StandsFor = cmp.Or(j.StandsFor, j.Config.Solution[0])
	l := &j.Limits
	l.Time, l.Memory = cmp.Or(l.Time, DefaultTimeout), cmp.Or(l.Memory, filled.Memory/int64(filled.Jobs))
	l.Disk, l.Processes, l.CommandsOnly = cmp.Or(l.Disk, DefaultDisk), cmp.Or(l.Processes, DefaultProcesses), true
	defer func() {
		if err != nil {
			j.Close()
		}
	}()
	for range filled.Jobs {
		w, own := &worker{}, options.Engine
		own.Confine, own.MoreKernels = w.confine, j.Config.Kernels
		if w.engine, err = engine.Open(own); err != nil {
			return nil, err
		}
		j.idle <- w
	}
	return j, j.prepare(ctx)
}

func (j *Judge) prepare(ctx context.Context) (err error) {
	// Workers take turns, so after each has had one, this one is first again.
	w := <-j.idle
	defer func() {
		j.idle <- w
		for range cap(j.idle) - 1 {
			j.idle <- <-j.idle
		}
	}()
	if j.base, err = w.engine.Base(ctx, j.Config.Problem, nil); err != nil {
		return err
	}
	challenge := j.base.Closure(j.Config.Challenge...)
	for _, m := range challenge {
		j.inChallenge[m.Name] = true
	}
	for _, file := range j.CandidateFiles {
		if path, err := filepath.Abs(file); err == nil {
			path, _ = filepath.EvalSymlinks(path)
			j.hidden[path] = path != ""
		}
	}
	if j.trusted, err = gatherTrusted(challenge); err != nil {
		return err
	}
	s, err := j.newSite(ctx, j.base)
	if unavailable, ok := errors.AsType[*sandbox.UnavailableError](err); ok {
		return fmt.Errorf("no sandbox can be had: %s\n  use Linux 5.13 or later with Landlock; or pass --no-sandbox, if the solutions may do all that you can", unavailable.Reason)
	} else if err != nil {
		return err
	}
	return cmp.Or(s.checkCredentials(ctx, credentials.Find(j.Environ)), s.close(), w.engine.ReadChallenge(ctx, j.Config.Problem))
}

// confine leaves Lake alone, which builds only what is trusted. The helper reads a candidate's files, so it runs in that one's sandbox.
func (w *worker) confine(cmd *exec.Cmd, job engine.Job) (*exec.Cmd, error) {
	if job == engine.JobBuild || w.site == nil || w.site.box == nil {
		return cmd, nil
	}
	caches, _ := cache.Dir()
	policy := w.site.readPolicy()
	policy.Read = slices.Concat(policy.Read, w.site.base.Layout.LibDirs, []string{cmd.Path, filepath.Join(caches, "helpers")})
	policy.Env = slices.DeleteFunc(policy.Env, func(variable string) bool { return strings.HasPrefix(variable, "LEAN_") })
	for _, variable := range cmd.Env {
		if strings.HasPrefix(variable, "LEAN_") && !slices.Contains(os.Environ(), variable) {
			policy.Env = append(policy.Env, variable)
		}
	}
	return w.site.box.Command(cmd, policy)
}

// IsCurrent reports whether the challenge and the configuration are still those that were read.
func (j *Judge) IsCurrent() bool {
	return j.base.Current() && stamp.Of(j.Config.file.Path) == j.Config.file
}

// Close must not be called while a candidate is being judged.
func (j *Judge) Close() {
	for range cap(j.idle) {
		select {
		case w := <-j.idle:
			w.engine.Close()
		default:
		}
	}
	if j.trusted != "" {
		_ = os.RemoveAll(j.trusted)
	}
}

// Each judges the candidates in parallel, and calls emit, from one goroutine at a time, as each is done.
// It stops only if emit fails or ctx ends.
func (j *Judge) Each(ctx context.Context, candidates iter.Seq[Candidate], emit func(*report.Judgement) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cap(j.idle))
	var emitting sync.Mutex
	for c := range candidates {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			result, err := j.One(ctx, c)
			if err != nil {
				return err
			}
			emitting.Lock()
			defer emitting.Unlock()
			return emit(result)
		})
	}
	return group.Wait()
}

// One judges a candidate. Whatever goes wrong with it is in the result; the error is only that of ctx.
func (j *Judge) One(ctx context.Context, c Candidate) (*report.Judgement, error) {
	var w *worker
	select {
	case w = <-j.idle:
		defer func() { j.idle <- w }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	confinedBy := ""
	if j.NoSandbox {
		confinedBy = report.NoSandbox
	}
	result, err := j.buildAndJudge(ctx, w, c, &confinedBy)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		result = failed(err)
	}
	result.Candidate, result.Sandbox = c.ID, confinedBy
	return result, nil
}

func (j *Judge) buildAndJudge(ctx context.Context, w *worker, c Candidate, confinedBy *string) (result *report.Judgement, err error) {
	if c.Err != nil {
		return nil, &buildError{message: c.Err.Error()}
	}
	if c.Source != nil && j.inChallenge[j.StandsFor] {
		return nil, fmt.Errorf("the challenge imports %s, so a candidate cannot stand for it", j.StandsFor)
	}
	p, err := j.plan(c)
	if err != nil {
		return nil, err
	}
	if c.Source != nil && !slices.ContainsFunc(p.modules, func(m source) bool { return m.name == j.StandsFor }) {
		return nil, fmt.Errorf("the solution does not import %s, so the candidate would go unused", j.StandsFor)
	}
	base, err := w.engine.Base(ctx, j.Config.Problem, p.libraries)
	if err != nil {
		return nil, err
	}
	for _, library := range p.libraries {
		if failure, failed := base.Failures[library]; failed {
			return nil, &buildError{fmt.Sprintf("module %s %s", library, failure.Reason), failure.Log}
		}
	}
	if w.site, err = j.newSite(ctx, base); err != nil {
		return nil, err
	}
	defer func() { err, w.site = errors.Join(err, w.site.close()), nil }()
	var stop context.CancelFunc
	if box := w.site.box; box != nil {
		*confinedBy = box.String()
		ctx, stop = box.Limit(ctx, j.Limits)
	} else {
		ctx, stop = context.WithTimeoutCause(ctx, j.Limits.Time, &sandbox.TimeLimitError{Limit: j.Limits.Time})
	}
	defer stop()
	built, err := w.site.build(ctx, p)
	if err == nil {
		result, err = w.engine.Judge(ctx, j.Config.Problem, p.libraries, built)
	}
	// Whatever the engine made of its processes being ended, the limit is the cause.
	return result, cmp.Or(context.Cause(ctx), err)
}

// failed is the result for a candidate that did not get as far as a comparison.
func failed(err error) *report.Judgement {
	verdict, f := report.Undetermined, report.Finding{Code: report.CodeCandidateNotJudged}
	f.Message, f.Detail, _ = strings.Cut(err.Error(), "\n")
	var build *buildError
	var damaged *olean.Error
	switch {
	case errors.As(err, new(*sandbox.TimeLimitError)):
		verdict = report.TimedOut
	case errors.As(err, &build):
		verdict, f.Code, f.Detail = report.BuildFailed, report.CodeModuleBuildFailed, build.log
	case errors.As(err, new(*sandbox.MemoryLimitError)) || errors.As(err, new(*sandbox.ResourceLimitError)):
		verdict, f.Code = report.BuildFailed, report.CodeModuleBuildFailed
	case errors.As(err, &damaged):
		verdict, f.Code = report.BuildFailed, report.CodeModuleBuildFailed
		f.Message, f.Detail = fmt.Sprintf("its compiled file %s cannot be read: %v", filepath.Base(damaged.Path), damaged.Err), ""
	}
	return &report.Judgement{Verdict: verdict, Targets: []report.Target{}, Findings: []report.Finding{f}, Notes: []report.Note{}, Kernels: []string{}}
}
