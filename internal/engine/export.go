package engine

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"formal/internal/engine/snapshot"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/lean/ndjson"
	"formal/internal/lean/term"
	"formal/internal/sys/lists"
	"formal/internal/sys/stamp"
)

// Export writes constants and all that they need in lean4export's format. They are looked for in the modules and
// their imports, or with no module, in the package. With no name, it writes all of the modules and their imports.
func (e *Engine) Export(ctx context.Context, out io.Writer, names, modules []leanname.Name) error {
	// What has been written cannot be taken back, so a failure from then on must not make Do try again.
	var late error
	_, err := Do(ctx, e, func(pkg *Package) (any, error) {
		found, err := pkg.findExported(ctx, names, modules)
		if err != nil {
			return nil, err
		}
		needed := append(lists.Map(found, func(d decl.Decl) leanname.Name { return d.Module }), modules...)
		return nil, pkg.Builder.WithSession(ctx, Need{Modules: needed}, func(s *Session) error {
			compiled, err := s.Compiled(ctx)
			if err = cmp.Or(append(lists.Map(needed, s.requireBuilt), err)...); err != nil {
				return err
			}
			roots := lists.Map(found, func(d decl.Decl) term.Const { return compiled.Lookup(d.Ref) })
			for _, root := range roots {
				if d, err := compiled.NewReader(false).Declaration(root); err != nil || d.Safety == term.Unsafe {
					return cmp.Or(err, fmt.Errorf("`%s` is unsafe, so no kernel would check it", compiled.Name(root)))
				}
			}
			if len(names) == 0 {
				roots = ndjson.Roots(compiled.Library, lists.Map(modules, compiled.Module)...)
			}
			if late = ndjson.Write(ctx, out, compiled.Library, roots); !stamp.Hold(s.Outputs) {
				late = snapshot.ErrMoved
			}
			return nil
		})
	})
	return cmp.Or(err, late)
}

func (pkg *Package) findExported(ctx context.Context, names, modules []leanname.Name) (found []decl.Decl, err error) {
	if len(names) == 0 {
		return nil, nil
	} else if len(modules) == 0 {
		return pkg.Finder.Constants(ctx, names...)
	}
	copies, err := pkg.Finder.In(ctx, modules, names)
	for i := range copies {
		if len(copies[i]) == 0 {
			return nil, pkg.Finder.Unknown(ctx, names[i], modules)
		}
		found = append(found, copies[i]...)
	}
	return found, err
}
