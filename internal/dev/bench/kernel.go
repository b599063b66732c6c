package main

import (
	"context"
	"os"
	"path/filepath"

	"formal/inventory"
)

func (b *bench) tinyPackage(ctx context.Context, name string) (work, error) {
	files, theorems := lemmas(1)
	return b.generate(ctx, name, files, theorems)
}

// replay measures the kernel on Lean's own library: against the earlier commit, by size, and by threads.
func (b *bench) replay(ctx context.Context) error {
	w, err := b.tinyPackage(ctx, "replay")
	if err != nil {
		return err
	}
	scan := func(name, arguments string) contender {
		c := b.ours(w.dir, "scan --no-cache --module Init "+arguments)
		c.name += name
		return c
	}
	both := scan("", "--module Std")
	return b.race(ctx, "replay Init and Std", both, b.before(both), scan(", one thread", "--module Std --jobs 1"),
		scan(", Init alone", ""), scan(", with Lean too", "--module Std --module Lean"))
}

func (b *bench) export(ctx context.Context) error {
	w, err := b.tinyPackage(ctx, "export")
	if err != nil {
		return err
	}
	contenders := append([]contender{b.ours(w.dir, "export --module Init")}, b.peer("export", w.dir, "Init")...)
	for i := range contenders {
		contenders[i].command += " > /dev/null"
	}
	return b.race(ctx, "export Init", contenders...)
}

// firstScan is what a new user waits for. It has a cache of its own, so that the other suites keep their helpers.
func (b *bench) firstScan(ctx context.Context) error {
	w, err := b.tinyPackage(ctx, "first")
	if err != nil {
		return err
	}
	cache := filepath.Join(b.scratch, "first-cache")
	c := b.ours(w.dir, "scan")
	c.command, c.prepare = "XDG_CACHE_HOME="+quote(cache)+" "+c.command, func(context.Context) error { return os.RemoveAll(cache) }
	return b.race(ctx, "the first scan on a machine", c, b.before(c))
}

func (b *bench) add(ctx context.Context) error {
	w, remove, err := b.copyPackage(ctx)
	defer remove()
	if err != nil {
		return err
	}
	c := b.cold(w.dir, "add --module "+quote(b.module)+" --negative 'Leaves open: all else.'")
	emptyCache := c.prepare
	c.prepare = func(ctx context.Context) error {
		if err := w.promise(); err != nil {
			return err
		}
		if err := os.RemoveAll(filepath.Join(w.dir, inventory.LockFileName)); err != nil {
			return err
		}
		return emptyCache(ctx)
	}
	c.mayFind = false
	return b.race(ctx, "add --module "+b.module+", cold", c, b.before(c))
}
