package engine

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/decl"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/report"
	"formal/internal/rules"
	"formal/internal/sys/lists"
)

// A Buffer is what Lean made of a module's unsaved text. The text's own code could influence these facts.
type Buffer struct {
	Module leanname.Name
	Text   string
	// Sources holds the file of the module, and of each import that is not the toolchain's.
	Sources map[leanname.Name]string
	// Constants are those that the text declares.
	Constants []decl.Constant
}

// Provisional judges what the declarations written in a buffer rest on, and nothing else:
// no statement is matched and no proof replayed. It builds nothing and stores nothing.
func (e *Engine) Provisional(ctx context.Context, b *Buffer) ([]report.Footprint, error) {
	return Do(ctx, e, func(pkg *Package) ([]report.Footprint, error) {
		inv, err := pkg.Files.optionalInventory()
		if err != nil {
			return nil, err
		}
		src := &rules.SourceMap{Modules: map[leanname.Name]rules.Module{}, Lines: map[leanname.Name][]string{b.Module: strings.Split(b.Text, "\n")}}
		for name, source := range b.Sources {
			own := lake.Within(e.Top(), source) && !strings.Contains(filepath.ToSlash(source), "/.lake/")
			src.Modules[name] = rules.Module{File: pkg.Files.Display(source), InRepository: own}
		}
		constants := lists.Filter(b.Constants, func(c decl.Constant) bool { return src.IsListed(*c.Decl) })
		slices.SortFunc(constants, func(a, b decl.Constant) int { return slices.Compare(a.Decl.Selection[:], b.Decl.Selection[:]) })
		return lists.Map(constants, func(c decl.Constant) report.Footprint { return rules.Provisional(src, inv, c) }), nil
	})
}
