package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"formal/internal/report"
)

// mend accepts the text that the last check offered for each row that failed, so that the inventory passes, as one in use does.
func (b *bench) mend(ctx context.Context, w work) error {
	data, err := os.ReadFile(filepath.Join(w.dir, ".lake", "formal-report.json"))
	var result report.Report
	if err == nil {
		err = json.Unmarshal(data, &result)
	}
	if err != nil {
		return err
	}
	names := ""
	for _, c := range result.Constants {
		if c.Verdict != report.OK {
			names += " " + quote(c.Name)
		}
	}
	if names != "" {
		names = " add --update" + names + " && " + quote(b.formal)
	}
	return shell(ctx, w.dir, quote(b.formal)+names+" check")
}

var tacticProof = regexp.MustCompile(`(?m)^theorem .* := by\n  \b`)

// proofEditor returns a step that changes a proof in the module of the next row, and builds. The rows are in random order.
func (w work) proofEditor() func(context.Context) error {
	next := 0
	return func(ctx context.Context) error {
		for range w.theorems {
			next++
			file := filepath.Join(w.dir, strings.ReplaceAll(w.theorems[next%len(w.theorems)].Module, ".", "/")+".lean")
			text, err := os.ReadFile(file)
			if err != nil {
				return err
			}
			if at := tacticProof.FindIndex(text); at != nil {
				text = slices.Insert(text, at[1], fmt.Appendf(nil, "have _edit : %d = %[1]d := rfl\n  ", next)...)
				if err := os.WriteFile(file, text, 0o644); err != nil {
					return err
				}
				return shell(ctx, w.dir, w.buildCommand())
			}
		}
		return errors.New("no row's module has a tactic proof to edit")
	}
}
