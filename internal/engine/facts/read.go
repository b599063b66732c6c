package facts

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"formal/internal/engine/snapshot"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/leanrpc"
)

// A Statement is the reader's answer, or why it gave none.
type Statement struct {
	decl.Statement
	Err error
}

type importedReader struct {
	*leanrpc.Reader
	roots []leanname.Name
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

// readerFor returns a reader that has imported roots; with alone, nothing else.
func (s *Session) readerFor(ctx context.Context, roots []leanname.Name, alone, guarded bool) (*importedReader, error) {
	if r := s.reader; r != nil && r.Alive() && (!guarded || !r.ranPackageCode) && (!alone || slices.Equal(r.roots, roots)) &&
		!slices.ContainsFunc(roots, func(root leanname.Name) bool { return !r.imported[root] }) {
		return r, nil
	}
	s.closeReader()
	reader, err := s.project.Helpers.Reader(ctx)
	if err != nil {
		return nil, err
	}
	defer s.timed("import", len(roots))()
	r := &importedReader{Reader: reader, roots: roots, imported: map[leanname.Name]bool{}}
	modules, usesPreloaded := s.Imported(roots), s.InToolchain(leanname.Of("Init"))
	for _, module := range s.Closure(roots...) {
		r.imported[module.Name] = true
		if module.Origin != snapshot.Toolchain {
			usesPreloaded = usesPreloaded && !module.Name.HasPrefix(leanname.Of("Init"))
		}
	}
	if err := r.Import(ctx, s.project.Toolchain.LibDir(), roots, modules, usesPreloaded && r.imported[leanname.Of("Init")]); err != nil {
		r.Close()
		return nil, err
	}
	s.reader = r
	return r, nil
}

// A reading is one query on its way to an answer.
type reading struct {
	decl.Query
	answer *Statement
	// guarded is the answer that none of the package's code had a hand in.
	guarded *decl.Statement
	done    bool
}

func (s *Session) queryKey(q decl.Query) (string, string) {
	module := s.Module(q.Module)
	key := module.OutlineKey()
	if snapshot.LooksLeftOver(q.Name) {
		key = module.Key
	}
	return key, fmt.Sprint(q.Name, q.Open, q.Offer, " ", q.Text)
}

// Statements reads each query's text. A reader that fails on a query costs the others nothing but time.
// A reader that has to be started imports the modules in ahead too, if it can.
func (s *Session) Statements(ctx context.Context, queries []decl.Query, ahead ...leanname.Name) ([]Statement, error) {
	answers := make([]Statement, len(queries))
	var open []*reading
	for i, q := range queries {
		var known bool
		if answers[i].Statement, known = s.statements.get(s.queryKey(q)); !known {
			open = append(open, &reading{Query: q, answer: &answers[i]})
		}
	}
	if len(open) == 0 {
		return answers, nil
	}
	if len(ahead) > 0 && s.reader == nil {
		_, _ = s.readerFor(ctx, ahead, false, false)
	}
	return answers, s.readApart(ctx, open, false)
}

func readingModule(r *reading) leanname.Name { return r.Module }

// readApart answers the readings, with as few imports as clashes and crashes allow.
func (s *Session) readApart(ctx context.Context, readings []*reading, alone bool) error {
	modules := modulesOf(readings, readingModule)
	err := s.readTogether(ctx, readings, modules, alone)
	if err != nil && !isReadersFault(err) {
		return err
	}
	left := slices.DeleteFunc(slices.Clone(readings), func(r *reading) bool { return r.done })
	if len(left) == 0 {
		return nil
	}
	slices.SortStableFunc(left, func(a, b *reading) int { return leanname.Compare(a.Module, b.Module) })
	modules = modulesOf(left, readingModule)
	half := len(left) / 2
	switch {
	case len(modules) > 1:
		half = slices.IndexFunc(left, func(r *reading) bool { return r.Module == modules[len(modules)/2] })
	case !alone:
		return s.readApart(ctx, left, true)
	case len(left) == 1 || s.reader == nil:
		// One text, or the import itself, is what the reader cannot survive.
		for _, r := range left {
			if r.answer.Err = err; r.guarded != nil && r.guarded.Form != nil {
				*r.answer = Statement{Statement: *r.guarded}
			}
		}
		return nil
	}
	if err := s.readApart(ctx, left[:half], alone); err != nil {
		return err
	}
	return s.readApart(ctx, left[half:], alone)
}

// readTogether reads first without the package's code, and with it only what is then still open.
func (s *Session) readTogether(ctx context.Context, readings []*reading, modules []leanname.Name, alone bool) error {
	for _, full := range []bool{false, true} {
		var asked []*reading
		var queries []decl.Query
		for _, r := range readings {
			if query := r.Query; !r.done && (full || r.guarded == nil && r.Text != "") {
				query.Offer = query.Offer && full
				asked, queries = append(asked, r), append(queries, query)
			}
		}
		if len(asked) == 0 {
			continue
		}
		reader, err := s.readerFor(ctx, modules, alone, !full)
		if err != nil {
			return err
		}
		reader.ranPackageCode = reader.ranPackageCode || full
		answered, done := 0, s.timed("read", len(asked))
		err = reader.Read(ctx, queries, full, func(i int, statement decl.Statement) {
			answered++
			s.project.Progress("reading statements", answered, len(asked))
			s.accept(asked[i], statement, full)
		})
		if done(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) accept(r *reading, statement decl.Statement, full bool) {
	switch {
	case !full:
		r.guarded, r.done = &statement, statement.Agrees
	case r.guarded == nil && r.Text != "":
	case r.guarded != nil && r.guarded.Form != nil:
		// The package's code may improve the message, but not change the reading.
		statement.Form, statement.Reads, statement.Agrees = r.guarded.Form, r.guarded.Reads, false
		fallthrough
	default:
		r.done = true
	}
	if r.done {
		r.answer.Statement = statement
		moduleKey, question := s.queryKey(r.Query)
		s.statements.put(moduleKey, question, statement)
	}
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
		reader.ranPackageCode = true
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
