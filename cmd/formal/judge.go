package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/report/render"
	"formal/internal/untrusted/judge"

	"github.com/spf13/pflag"
)

// judgeFlags are those of `formal judge` and `formal mcp`.
type judgeFlags struct {
	judge.Options
	config, standsFor string
	memoryMB, diskMB  uint32
}

func bindJudge(flags *pflag.FlagSet) *judgeFlags {
	f := &judgeFlags{}
	flags.StringVar(&f.config, "config", "", "comparator's configuration `FILE` (default: "+judge.ConfigFile+" in the package)")
	flags.StringVar(&f.standsFor, "as", "", "the `MODULE` that a candidate stands in for (default: the solution module)")
	bindTimeout(flags, &f.Limits.Time, judge.DefaultTimeout, "give up on a candidate")
	flags.Uint32Var(&f.memoryMB, "memory", 0, "let a candidate hold `MB` megabytes (default: 3/4 of the machine's, divided among the jobs)")
	flags.Uint32Var(&f.diskMB, "disk", judge.DefaultDisk>>20, "let a candidate write `MB` megabytes")
	flags.IntVar(&f.Limits.Processes, "processes", judge.DefaultProcesses, "let a candidate run `N` processes at once")
	flags.IntVarP(&f.Engine.Jobs, "jobs", "j", 0, "judge `N` candidates at once (default: every core that memory allows)")
	flags.BoolVar(&f.NoSandbox, "no-sandbox", false, "build candidates with all your rights, and no limit but time; only for code that you trust")
	bindReplay(flags, &f.Engine.Replay, &f.Engine.Kernels, "formal and lean")
	return f
}

// open builds and reads the challenge.
func (f *judgeFlags) open(ctx context.Context, s *session) (_ *judge.Judge, err error) {
	o := f.Options
	if o.Engine.Root, err = lake.FindRoot(s.root); err != nil {
		return nil, err
	}
	if o.Engine.Replay == report.ReplayNone {
		return nil, errors.New("a judge always replays a solution through the kernel\n  `--replay none` is for `formal scan`")
	}
	if o.Config, err = judge.LoadConfig(cmp.Or(f.config, filepath.Join(o.Engine.Root, judge.ConfigFile))); err != nil {
		return nil, err
	}
	if f.standsFor != "" {
		if o.StandsFor, err = leanname.Parse(f.standsFor); err != nil {
			return nil, err
		}
	}
	o.Environ, o.Limits.Memory, o.Limits.Disk = os.Environ(), int64(f.memoryMB)<<20, int64(f.diskMB)<<20
	o.Engine.Log, o.Engine.Progress = s.logger(), func(stage string, done, total int) {
		// The steps within one candidate would only hide how many are done.
		if !strings.HasPrefix(stage, "checking") {
			s.progress(stage, done, total)
		}
	}
	return judge.Open(ctx, o)
}

func judgeCommand() command {
	return command{
		name:    "judge",
		args:    "[CANDIDATE.lean... | DIR | -]",
		summary: "Hold solutions from strangers or machines to a challenge",
		examples: `formal judge                                  # the solution that comparator.json names
formal judge candidates/ --format json        # each file stands in for the solution module
formal judge - < attempts.jsonl               # lines of {"id": …, "code": …}`,
		bind: func(s *session, flags *pflag.FlagSet) action {
			f := bindJudge(flags)
			format := bindFormat(flags, "text", "json")
			return func(ctx context.Context, args []string) (err error) {
				candidates := slices.Values([]judge.Candidate{{ID: "solution"}})
				if slices.Equal(args, []string{"-"}) {
					candidates = judge.FromLines(os.Stdin)
				} else if len(args) > 0 {
					if f.CandidateFiles, err = judge.Files(args); err != nil {
						return err
					}
					candidates = judge.FromFiles(f.CandidateFiles)
				}
				j, err := f.open(ctx, s)
				if err != nil {
					return err
				}
				defer j.Close()
				return s.judgeAll(ctx, j, candidates, len(args) > 0, *format)
			}
		},
	}
}

func (s *session) judgeAll(ctx context.Context, j *judge.Judge, candidates iter.Seq[judge.Candidate], isBatch bool, format string) error {
	counts, done := map[string]int{}, 0
	err := j.Each(ctx, candidates, func(result *report.Judgement) error {
		counts[result.Verdict]++
		done++
		err := render.Judgement(s.stdout, result, s.rendering(format, j.Engine.Root, j.Engine.Root))
		if total := len(j.CandidateFiles); done < total {
			s.progress("judging", done, total)
		}
		return err
	})
	s.endProgress()
	switch {
	case err != nil:
		return err
	case done == 0:
		return errors.New("no candidate was given on standard input")
	case isBatch:
		summary, out := report.Count(done, "candidate")+":", s.stdout
		for _, verdict := range []string{report.Accepted, report.Rejected, report.BuildFailed, report.TimedOut, report.Undetermined} {
			if counts[verdict] > 0 {
				summary += fmt.Sprintf(" %d %s,", counts[verdict], verdict)
			}
		}
		if format == "json" {
			out = s.stderr
		}
		fmt.Fprintln(out, strings.TrimSuffix(summary, ","))
	case counts[report.Undetermined] > 0:
		return errors.New("the solution could not be judged")
	case counts[report.Accepted] > 0 && format == "text":
		// Scripts written for comparator look for this line.
		fmt.Fprintln(s.stdout, "Your solution is okay!")
	}
	if counts[report.Accepted] < done {
		return errFindings
	}
	return nil
}
