package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"formal/internal/dev/bench/live"
	"formal/internal/dev/leantest"
)

func (b *bench) small(ctx context.Context) error {
	files, theorems := lemmas(10)
	w, err := b.generate(ctx, "small", files, theorems)
	if err != nil {
		return err
	}
	return b.race(ctx, "check, 10 rows, cold", b.cold(w.dir, "check"), b.before(b.cold(w.dir, "check")), w.probe())
}

// peer returns the user's peer for a job, if there is one.
func (b *bench) peer(job, dir, module string) []contender {
	command, given := b.peers[job]
	if !given {
		return nil
	}
	command = strings.NewReplacer("{module}", quote(module), "{config}", ".lake/compare.json").Replace(command)
	return []contender{{name: "peer: " + job, dir: dir, command: command, mayFind: job == "scan"}}
}

// onSample runs a suite on a copy of the package, with rows that have been checked once.
func onSample(suite func(*bench, context.Context, work) error) func(*bench, context.Context) error {
	return func(b *bench, ctx context.Context) error {
		w, remove, err := b.copyPackage(ctx)
		defer remove()
		if err == nil {
			err = b.sample(ctx, &w)
		}
		if err == nil {
			err = b.warmUp(ctx, w.dir, "check")
		}
		if err != nil {
			return err
		}
		return suite(b, ctx, w)
	}
}

func (b *bench) check(ctx context.Context, w work) error {
	config, _ := json.Marshal(map[string]any{"challenge_module": b.module, "solution_module": b.module, "theorem_names": w.names(),
		"permitted_axioms": []string{"propext", "Quot.sound", "Classical.choice"}, "enable_nanoda": false})
	if err := w.write(map[string]string{".lake/compare.json": string(config)}); err != nil {
		return err
	}
	job := b.checkJob(w)
	peers := b.peer("compare", w.dir, b.module)
	if err := b.race(ctx, job+"cold", append([]contender{b.cold(w.dir, "check"), b.before(b.cold(w.dir, "check"))}, peers...)...); err != nil {
		return err
	}
	return b.race(ctx, job+"cold, --replay all", append([]contender{b.cold(w.dir, "check --replay all")}, peers...)...)
}

func (b *bench) checkJob(w work) string {
	return fmt.Sprintf("check, %d rows of %s, ", len(w.theorems), b.module)
}

func (b *bench) warm(ctx context.Context, w work) error {
	if err := b.mend(ctx, w); err != nil {
		return err
	}
	c := b.ours(w.dir, "check")
	c.mayFind = false
	if err := b.race(ctx, b.checkJob(w)+"nothing changed", c, b.before(c), w.probe()); err != nil {
		return err
	}
	c.prepare = w.proofEditor()
	return b.race(ctx, b.checkJob(w)+"after editing one proof", c, b.before(c), w.probe())
}

func (b *bench) live(ctx context.Context, w work) error {
	if err := b.mend(ctx, w); err != nil {
		return err
	}
	return live.Run(ctx, b.formal, w.dir, os.Stdout)
}

func (b *bench) scan(ctx context.Context) error {
	w, remove, err := b.copyPackage(ctx)
	defer remove()
	scan := "scan --module " + quote(b.module)
	if err == nil {
		err = b.warmUp(ctx, w.dir, scan+" --replay none")
	}
	if err == nil {
		err = b.race(ctx, "scan "+b.module+", --replay none, cold", append([]contender{b.cold(w.dir, scan+" --replay none")}, b.peer("scan", w.dir, b.module)...)...)
	}
	if err != nil {
		return err
	}
	return b.race(ctx, "scan "+b.module+", with replay, cold", b.cold(w.dir, scan), b.before(b.cold(w.dir, scan)),
		contender{name: "leanchecker", dir: w.dir, command: "lake env leanchecker " + quote(b.module)})
}

func (b *bench) std(ctx context.Context) error {
	w, err := b.tinyPackage(ctx, "std")
	if err != nil {
		return err
	}
	return b.race(ctx, "scan Std, --replay none, cold", append([]contender{b.cold(w.dir, "scan --module Std --replay none")}, b.peer("scan", w.dir, "Std")...)...)
}

func (b *bench) scale(ctx context.Context) error {
	measure := func(job string, files map[string]string, theorems []theorem) error {
		w, err := b.generate(ctx, strings.ReplaceAll(job, " ", "-"), files, theorems)
		if err != nil {
			return err
		}
		warm := b.ours(w.dir, "check")
		warm.name = "formal, nothing changed"
		return b.race(ctx, "check, "+job+", cold", b.cold(w.dir, "check"), warm)
	}
	for _, count := range []int{100, 1000, 10000} {
		files, theorems := lemmas(count)
		if err := measure(fmt.Sprintf("%d generated rows", count), files, theorems); err != nil {
			return err
		}
	}
	top := []theorem{{"top", "P", "True"}}
	for _, length := range []int{10_000, 100_000} {
		if err := measure(fmt.Sprintf("a chain of %d lemmas", length), map[string]string{"P.lean": leantest.Chain(length, "True.intro")}, top); err != nil {
			return err
		}
	}
	if err := measure("a proof of 2^200 subterms with sharing", map[string]string{"P.lean": leantest.Shared(200, "True.intro")}, top); err != nil {
		return err
	}
	// Lean's own source stands in for a large dependency.
	return b.race(ctx, "scan Lean, --replay none, cold", b.cold(filepath.Join(b.scratch, "100-generated-rows"), "scan --module Lean --replay none"))
}
