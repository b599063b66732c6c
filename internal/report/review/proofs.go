package review

import (
	"context"
	"path"
	"slices"
	"strings"

	"formal/inventory"
)

// checkProofs flags each new statement that came without an edit to its proof's module:
// then the promise was fitted to the proof, or what changed is a notation or a definition elsewhere.
func (c *comparison) checkProofs(ctx context.Context, repo *repository, base string) error {
	if len(c.restated) == 0 {
		return nil
	}
	steps, err := repo.steps(ctx, base)
	if err != nil {
		return err
	}
	// The whole change comes last, for the histories that have no step to blame.
	pending := c.restated
	for _, s := range append(steps, step{from: base, name: "this change"}) {
		before, after := repo.rowsAt(ctx, s.from), repo.rowsAt(ctx, s.to)
		touched, err := repo.touched(ctx, s)
		if err != nil {
			return err
		}
		pending = slices.DeleteFunc(pending, func(row inventory.Row) bool {
			old, was := before[row.Name]
			now, is := after[row.Name]
			if !was || !is || !slices.ContainsFunc(edits(old.Content(), now.Content()), func(e edit) bool { return e.key == "statement" }) ||
				slices.ContainsFunc(touched, c.isSourceOf(now, repo.prefix)) {
				return false
			}
			c.add(Entry{Kind: StatementWithoutProof, Subject: row.Key, Breaks: true, Line: row.LineOf("statement")},
				"got another statement in %s, which does not touch its module `%s`", s.name, now.Module)
			return true
		})
	}
	return nil
}

// isSourceOf returns a test for the file of a row's module, given from the repository's top.
func (c *comparison) isSourceOf(row inventory.Row, prefix string) func(file string) bool {
	ending := "/" + strings.Join(row.Module.Components(), "/") + ".lean"
	if source := c.after.lock.Rows[row.Name.String()].Source; strings.HasSuffix("/"+source, ending) {
		source = path.Join(prefix, source)
		return func(file string) bool { return file == source }
	}
	// Only Lake knows the source folders, so with no lock any folder of the package will do.
	return func(file string) bool { return strings.HasPrefix(file, prefix) && strings.HasSuffix("/"+file, ending) }
}
