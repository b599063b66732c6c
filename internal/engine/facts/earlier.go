package facts

import (
	"maps"
	"slices"
	"strconv"

	"formal/internal/engine/cache"
	"formal/internal/lean/leanname"
	"formal/leanrpc"
)

// Copies of compiled files are kept for the smaller packages, where an edit's replay is most of the wait.
const mostCopies = 2000

// An edition is what an audit saw of one of the user's modules. Those of one audit are stored together.
type edition struct {
	// Shape covers which modules it imports, directly or not, which are replayed, and the content of all but the user's.
	Shape             string
	ReplayKey, Digest string
}

// editions returns those of this session, and the key under which audits of the same modules store theirs.
func (s *Session) editions() (key string, editions map[leanname.Name]edition) {
	editions = map[leanname.Name]edition{}
	names, shapes := []string{}, make([]string, len(s.Modules))
	for i, module := range s.Modules {
		if shapes[i] = s.replayKeys[module.Name]; module.Digest == "" {
			continue
		}
		parts := []string{module.Name.String(), strconv.FormatBool(s.replayed[module.Name]), s.project.Toolchain.Version, s.project.Toolchain.Commit}
		for _, imported := range module.Imports {
			parts = append(parts, shapes[imported])
		}
		shapes[i], names = cache.Key(parts...), append(names, module.Name.String())
		editions[module.Name] = edition{shapes[i], s.replayKeys[module.Name], module.Digest}
	}
	slices.Sort(names)
	return cache.Key(append(names, "editions", s.project.Root)...), editions
}

// changes returns an entry for each of the user's modules that differs, or whose imports do, from the last audit.
func (s *Session) changes() map[leanname.Name]*leanrpc.Earlier {
	key, now := s.editions()
	var last map[leanname.Name]edition
	if !s.project.Store.Get(key, &last) {
		return nil
	}
	changes := map[leanname.Name]*leanrpc.Earlier{}
	for name, is := range now {
		was := last[name]
		if was == is {
			continue
		}
		changes[name] = &leanrpc.Earlier{}
		settled, known := s.settled.get(was.ReplayKey, "")
		if module := s.Module(name); known && module != nil && was.Shape == is.Shape && s.replayed[name] {
			if path, ok := s.project.Copy(module, was.Digest); ok {
				changes[name] = &leanrpc.Earlier{Path: path, Settled: settled}
			}
		}
	}
	return changes
}

// keepEditions prepares for the next edit.
func (s *Session) keepEditions() {
	key, editions := s.editions()
	maps.DeleteFunc(editions, func(name leanname.Name, _ edition) bool { return s.Module(name) == nil })
	if len(editions) > mostCopies {
		return
	}
	for name := range editions {
		if s.replayed[name] {
			s.project.KeepCopy(s.Module(name))
		}
	}
	s.project.Store.Put(key, editions)
}
