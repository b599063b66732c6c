package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
)

func (b *bench) recheck(ctx context.Context) error {
	files, theorems := lemmas(3000)
	files[".gitignore"] = ".lake\n"
	// Some rows in each module, so that the recheck builds all that Lake does.
	var promised []theorem
	for i := 0; i < len(theorems); i += 20 {
		promised = append(promised, theorems[i])
	}
	w, err := b.generate(ctx, "recheck", files, promised)
	if err != nil {
		return err
	}
	// The caller's credentials would stop a recheck, so it gets none of the caller's environment.
	bare := `env -i HOME=` + quote(b.scratch) + ` XDG_CACHE_HOME="$XDG_CACHE_HOME" PATH="$PATH" `
	report := quote(filepath.Join(b.scratch, "recheck.json"))
	err = shell(ctx, w.dir, bare+"sh -c 'git init -q && git add . && git -c user.name=bench -c user.email= commit -qm bench' && "+
		quote(b.formal)+" check --report "+report)
	if err != nil {
		return err
	}
	clean := func(ctx context.Context) error { return shell(ctx, w.dir, "rm -rf .lake/build") }
	return b.race(ctx, fmt.Sprintf("%d generated lemmas, %d rows, from source", len(theorems), len(w.theorems)),
		contender{name: "lake build", dir: w.dir, command: "LAKE_CACHE_DIR= lake build --no-cache", prepare: clean},
		contender{name: "formal recheck --against", dir: w.dir, command: bare + quote(b.formal) + " recheck --against " + report})
}

// rate returns the median number of cases a second that the policy example's deciders agree on.
func (b *bench) rate(ctx context.Context, arguments ...string) (float64, error) {
	var rates []float64
	for range b.runs {
		cmd := exec.CommandContext(ctx, b.formal, append([]string{"differential", "--seed", "1", "--format", "json"}, arguments...)...)
		cmd.Dir = filepath.Join(b.examples, "policy")
		output, err := cmd.Output()
		if err != nil {
			return 0, fmt.Errorf("%v: %w\n%.3000s", cmd.Args, err, output)
		}
		var gate struct {
			Steps [1]struct {
				Result struct {
					Rate float64 `json:"cases_per_second"`
				}
			}
		}
		if err := json.Unmarshal(output, &gate); err != nil {
			return 0, err
		}
		rates = append(rates, gate.Steps[0].Result.Rate)
	}
	return median(rates), nil
}

func (b *bench) differential(ctx context.Context) error {
	kept, err := b.rate(ctx, "--cases", "100000")
	if err != nil {
		return err
	}
	fresh, err := b.rate(ctx, "--cases", "100", "--isolate")
	if err != nil {
		return err
	}
	fmt.Printf("differential, the policy example\n  %-24s %9.0f cases/s\n  %-24s %9.0f cases/s   %.0fx\n", "formal", kept, "a process for each case", fresh, kept/fresh)
	return nil
}

func (b *bench) explore(ctx context.Context) error {
	c := b.ours(filepath.Join(b.examples, "lease"), "explore")
	c.mayFind = false
	if _, _, err := c.once(ctx, false); err != nil {
		return err
	}
	return b.race(ctx, "explore, both models of the lease example", c)
}
