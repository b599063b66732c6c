package facts

import (
	"context"
	"fmt"

	"formal/internal/engine/cache"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/sys/lists"
)

// Landmarks describes the declarations of each name in modules and their imports, up to where they reach one another.
func (s *Session) Landmarks(ctx context.Context, modules, names, quiet []leanname.Name) ([]decl.Named, error) {
	key := cache.Key(append(lists.Map(modules, func(module leanname.Name) string { return s.replayKeys[module] }), fmt.Sprint(names, quiet))...)
	if named, known := s.landmarks.get(key, ""); known {
		return named, nil
	}
	footprints, err := s.walk(ctx)
	if err != nil {
		return nil, err
	}
	defer s.timed("landmarks", len(names))()
	imported := map[leanname.Name]bool{}
	for _, module := range s.Closure(modules...) {
		imported[module.Name] = true
	}
	named, err := footprints.Landmarks(ctx, names, quiet, func(module leanname.Name) bool { return imported[module] }, s.InRepository)
	if err == nil {
		s.landmarks.put(key, "", named)
	}
	return named, err
}
