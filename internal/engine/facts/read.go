package facts

import (
	"context"
	"errors"
	"slices"

	"formal/internal/engine/snapshot"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/sys/lists"
	"formal/leanrpc"
)

type importedReader struct {
	*leanrpc.Reader
	kind  string
	roots []leanname.Name
	// servesAlone says that it can answer every question about its roots.
	servesAlone bool
	// imported holds the roots and their imports.
	imported map[leanname.Name]bool
	// ranPackageCode says that it can no longer be trusted with a guarded reading.
	ranPackageCode bool
}

func (s *Session) closeReader() {
	if s.reader != nil {
		s.reader.Close()
		s.reader = nil
	}
}

// has reports whether the reader lives and has imported roots; with alone, nothing else.
func (r *importedReader) has(roots []leanname.Name, alone bool) bool {
	return r != nil && r.Alive() && (!alone || r.servesAlone && slices.Equal(r.roots, roots)) &&
		!slices.ContainsFunc(roots, func(root leanname.Name) bool { return !r.imported[root] })
}

// readerFor returns a reader that has roots. A guarded one has run none of the package's code, and any other has loaded its notation.
func (s *Session) readerFor(ctx context.Context, roots []leanname.Name, alone, guarded bool) (_ *importedReader, err error) {
	if !s.reader.has(roots, alone) || guarded && s.reader.ranPackageCode {
		s.closeReader()
		if s.reader, err = s.startReader(ctx, roots, alone); err != nil {
			return nil, err
		}
	}
	if !guarded && !s.reader.ranPackageCode {
		defer s.timed("load notation", len(roots))()
		s.reader.ranPackageCode = true
		if err := s.reader.LoadNotation(ctx); err != nil {
			s.closeReader()
			return nil, err
		}
	}
	return s.reader, nil
}

func (s *Session) startReader(ctx context.Context, roots []leanname.Name, alone bool) (*importedReader, error) {
	kind, err := s.project.Helpers.Kind(ctx)
	if err != nil {
		return nil, err
	}
	reader, err := s.project.Helpers.Reader(ctx)
	if err != nil {
		return nil, err
	}
	defer s.timed("import", len(roots))()
	r := &importedReader{Reader: reader, kind: kind, roots: roots, servesAlone: alone || kind == leanrpc.Fast, imported: map[leanname.Name]bool{}}
	modules, usesPreloaded := s.Imported(roots), s.InToolchain(leanname.Of("Init"))
	for _, module := range s.Closure(roots...) {
		r.imported[module.Name] = true
		if module.Origin != snapshot.Toolchain {
			usesPreloaded = usesPreloaded && !module.Name.HasPrefix(leanname.Of("Init"))
		}
	}
	if err := r.Import(ctx, s.project.Toolchain.LibDir(), roots, modules, usesPreloaded && r.imported[leanname.Of("Init")], alone); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func modulesOfReadings(readings []*reading) []leanname.Name {
	return modulesOf(readings, func(r *reading) leanname.Name { return r.Module })
}

func unfinished(readings []*reading) []*reading {
	return lists.Filter(readings, func(r *reading) bool { return !r.done })
}

// A job finishes readings with one reader. With alone, that must import only their module.
type job func(ctx context.Context, readings []*reading, alone bool) error

// withReaders finishes each reading that is not done, with as few imports as the helper, clashes and crashes allow.
func (s *Session) withReaders(ctx context.Context, readings []*reading, prefetch []leanname.Name, work job) error {
	if readings = unfinished(readings); len(readings) == 0 {
		return nil
	}
	if len(prefetch) > 0 && s.reader == nil {
		_, _ = s.readerFor(ctx, prefetch, false, true)
	}
	if err := s.bisect(ctx, readings, false, work); err != nil {
		return err
	}
	// What is left is what the portable helper cannot read beside other modules.
	return s.withReaderForEachModule(ctx, readings, work)
}

func (s *Session) withReaderForEachModule(ctx context.Context, readings []*reading, work job) error {
	readings = unfinished(readings)
	for _, module := range modulesOfReadings(readings) {
		if err := s.bisect(ctx, lists.Filter(readings, func(r *reading) bool { return r.Module == module }), true, work); err != nil {
			return err
		}
	}
	return nil
}

// bisect halves the readings for as long as the reader fails on them.
func (s *Session) bisect(ctx context.Context, readings []*reading, alone bool, work job) error {
	err := work(ctx, readings, alone)
	if !isReadersFault(err) {
		return err
	}
	left := unfinished(readings)
	slices.SortStableFunc(left, func(a, b *reading) int { return leanname.Compare(a.Module, b.Module) })
	modules, half := modulesOfReadings(left), len(left)/2
	switch {
	case len(left) == 0:
		return nil
	case len(modules) > 1:
		half = slices.IndexFunc(left, func(r *reading) bool { return r.Module == modules[len(modules)/2] })
	case !alone:
		return s.bisect(ctx, left, true, work)
	case len(left) == 1 || s.reader == nil:
		// One text, or the import itself, is what the reader cannot survive.
		for _, r := range left {
			r.Err, r.done = err, true
		}
		return nil
	}
	if err := s.bisect(ctx, left[:half], alone, work); err != nil {
		return err
	}
	return s.bisect(ctx, left[half:], alone, work)
}

// Evaluate runs the code of a native assumption again, in its own module's environment.
func (s *Session) Evaluate(ctx context.Context, ref decl.Ref) (decl.Evaluation, error) {
	moduleKey, question := s.refKey(ref)
	result, known := s.evaluations.get(moduleKey, question)
	if known {
		return result, nil
	}
	reader, err := s.readerFor(ctx, []leanname.Name{ref.Module}, true, false)
	if err == nil {
		result, err = reader.Evaluate(ctx, ref)
	}
	if isReadersFault(err) {
		return decl.Evaluation{Reason: err.Error()}, nil
	}
	if err == nil {
		s.evaluations.put(moduleKey, question, result)
	}
	return result, err
}

// isReadersFault reports whether err may be the doing of the package's code, rather than ours or the machine's.
func isReadersFault(err error) bool {
	var failure *leanrpc.Failure
	var refusal *leanrpc.Refusal
	return errors.As(err, &failure) || errors.As(err, &refusal)
}
