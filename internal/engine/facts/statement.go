package facts

import (
	"context"
	"fmt"
	"slices"

	"formal/internal/engine/inspect"
	"formal/internal/engine/snapshot"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/lean/term"
	"formal/internal/sys/lists"
	"formal/leanrpc"
)

// A Statement is how a query's text reads, or why that is unknown.
type Statement struct {
	decl.Statement
	Err error
}

// A reading is one query on its way to an answer.
type reading struct {
	decl.Query
	Statement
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
	return key, fmt.Sprint(leanrpc.ForcedKind(), q.Name, q.Open, q.Offer, " ", q.Text)
}

func (s *Session) remember(q decl.Query, statement decl.Statement) {
	moduleKey, question := s.queryKey(q)
	s.statements.put(moduleKey, question, statement)
}

// Statements reads each query's text. A reader that fails on a query costs the others nothing but time.
// A reader that has to be started imports the modules in prefetch too, if it can.
func (s *Session) Statements(ctx context.Context, queries []decl.Query, prefetch ...leanname.Name) ([]Statement, error) {
	readings := lists.Map(queries, func(q decl.Query) *reading {
		r := &reading{Query: q}
		r.Statement.Statement, r.done = s.statements.get(s.queryKey(q))
		return r
	})
	err := s.withReaders(ctx, readings, prefetch, s.readTogether)
	return lists.Map(readings, func(r *reading) Statement {
		// The package's code could only have improved the message.
		if r.Err != nil && r.guarded != nil && (r.guarded.Form != nil || r.Text == "") {
			return Statement{Statement: *r.guarded}
		}
		return r.Statement
	}), err
}

// readTogether reads first without the package's notation, and with it only what is then still open.
func (s *Session) readTogether(ctx context.Context, readings []*reading, alone bool) error {
	modules := modulesOfReadings(readings)
	for _, guarded := range []bool{true, false} {
		var round []*inquiry
		for _, r := range lists.Filter(readings, func(r *reading) bool { return !r.done && guarded == (r.guarded == nil) }) {
			first := leanrpc.Question{Ref: r.Ref, Open: r.Open, Text: r.Text, Print: true, Axioms: guarded, Offer: guarded && r.Offer && r.Text == ""}
			round = append(round, &inquiry{reading: r, next: &first})
		}
		if len(round) == 0 {
			continue
		}
		reader, err := s.readerFor(ctx, modules, alone, guarded)
		for err == nil && len(round) > 0 {
			err = s.askRound(ctx, reader, round, alone)
			round = lists.Filter(round, func(q *inquiry) bool { return q.next != nil })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// An inquiry is the questions about one reading, to one reader. The reader only sends terms: whether one is the statement is decided here.
type inquiry struct {
	*reading
	// next is nil once the statement is complete.
	next      *leanrpc.Question
	statement decl.Statement
	rounds    int
	// typeForm is that of the constant's type. It is empty, which no form equals, if no text can state that.
	typeForm decl.Form
}

// mostRounds is well above the number of ways in which the helper prints.
const mostRounds = 100

func (s *Session) askRound(ctx context.Context, reader *importedReader, round []*inquiry, alone bool) error {
	defer s.timed("read", len(round))()
	answers, answered := make([]leanrpc.Answer, len(round)), 0
	err := reader.Read(ctx, lists.Map(round, func(q *inquiry) leanrpc.Question { return *q.next }), func(i int, answer leanrpc.Answer) {
		answers[i], answered = answer, answered+1
		s.project.Progress("reading statements", answered, len(round))
	})
	if err != nil {
		return err
	}
	compiled, err := s.Compiled(ctx)
	if err != nil {
		return err
	}
	ids := lists.Map(round, func(q *inquiry) term.Const { return compiled.Lookup(q.Ref) })
	for i, q := range round {
		if q.next.Axioms && !answers[i].Failed {
			s.collected[q.Ref] = answers[i].Axioms
		}
		if q.statement.Helper = reader.kind; ids[i] == 0 || answers[i].Alone {
			ids[i], q.next = 0, nil
		}
	}
	err = compiled.Each(ctx, ids, func(f *inspect.Former, i int) {
		if q := round[i]; ids[i] != 0 {
			if q.rounds == 0 {
				typ := f.Statement(ids[i])
				if name := f.Unnameable(ids[i], typ); name.IsZero() {
					q.typeForm = typ.Form
				} else {
					answers[i] = leanrpc.Answer{Printed: answers[i].Printed, Unread: fmt.Sprintf("the statement uses another `%s` than the one that its module sees", name)}
				}
			}
			q.take(answers[i], func(sent *decl.SentTerm) *decl.Form { return f.Sent(ids[i], sent) })
		}
	})
	for i, q := range round {
		if err == nil && q.next == nil && (alone || !answers[i].Alone) {
			s.conclude(q, answers[i].HasNotation)
		}
	}
	return err
}

// take notes an answer, and chooses the next question.
func (q *inquiry) take(answer leanrpc.Answer, formOf func(*decl.SentTerm) *decl.Form) {
	asked, s := *q.next, &q.statement
	isStatement := func(sent *decl.SentTerm) bool { return formOf(sent).Equal(q.typeForm) }
	if q.rounds++; q.rounds == 1 {
		s.Printed, s.Unprintable, s.Unread = answer.Printed, answer.Unprintable, answer.Unread
		if s.Form = formOf(answer.Term); s.Form == nil && answer.Term != nil {
			s.Unread = "it uses a constant that its module does not import"
		}
		s.Reads = s.Form != nil
		if at := slices.IndexFunc(answer.Printings, func(p leanrpc.Printing) bool { return isStatement(p.Term) }); at >= 0 {
			s.Form, s.Unread, s.Printed = &q.typeForm, "", answer.Printings[at].Typed
		} else if len(answer.Printings) > 0 {
			s.Hidden, s.Unread = answer.Printings[0].Objection, ""
		}
		if g := q.guarded; g != nil && g.Form != nil {
			// The package's code may improve the message, but not change the reading.
			s.Form, s.Reads = g.Form, g.Reads
		} else if g != nil && q.Text == "" && g.Printed == s.Printed {
			s.Offer = g.Offer
		}
		s.Agrees = s.Form.Equal(q.typeForm)
	}
	if asked.Contrast {
		s.Contrast = answer.Contrast
	}
	next := leanrpc.Question{Ref: q.Ref, Open: q.Open, Print: true}
	switch offer := answer.Offer; {
	case asked.Offer && offer != nil && isStatement(offer.Term):
		s.Offer = offer.Text
	case asked.Offer && offer != nil:
		next.Offer, next.Style, next.Tried = q.rounds < mostRounds, offer.Style, slices.Concat(asked.Tried, []string{offer.Text})
	case q.rounds == 1 && !asked.Offer && !s.Agrees && (q.guarded != nil || !answer.HasNotation):
		next.Offer = q.Offer && s.Offer == ""
		if next.Contrast = s.Reads; next.Contrast {
			next.Text = q.Text
		}
	}
	if q.next = nil; next.Offer || next.Contrast {
		q.next = &next
	}
}

// conclude ends an inquiry. A guarded one leaves its reading open if the package's notation could add to it.
func (s *Session) conclude(q *inquiry, hasNotation bool) {
	statement := q.statement
	if q.guarded == nil {
		// The text on offer is likely to be asked about next.
		if statement.Offer != "" {
			s.remember(decl.Query{Ref: q.Ref, Text: statement.Offer, Open: q.Open, Offer: true},
				decl.Statement{Printed: statement.Printed, Form: new(q.typeForm), Reads: true, Agrees: true, Helper: statement.Helper})
		}
		if q.guarded = &statement; hasNotation && !statement.Agrees {
			return
		}
	} else if statement.Printed != q.guarded.Printed {
		statement.Plain = q.guarded.Printed
	}
	q.Statement.Statement, q.done = statement, true
	s.remember(q.Query, statement)
}
