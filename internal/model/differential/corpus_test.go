package differential

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"formal/internal/model/differential/casegen"
)

func TestTheCorpusKeepsInvalidBytesAndReplaysFirst(t *testing.T) {
	b := newBench(t, "utf-8")
	first := b.run("ReferenceModelDrift")
	line, saved := first.Counterexample.Lines[0], b.corpusBytes()
	if utf8.ValidString(string(line)) || !utf8.Valid(saved) || b.corpus()[0].Lines[0] != line || !strings.Contains(first.Findings[0].Detail, `\x`) {
		t.Fatalf("case %q, finding %+v, corpus %s", line, first.Findings[0], saved)
	}
	b.options.Seed = 2
	if r := b.run("ReferenceModelDrift"); !r.Counterexample.FromCorpus || r.Counterexample.Lines[0] != line || r.Cases != 0 || !bytes.Equal(saved, b.corpusBytes()) {
		t.Errorf("the next run found %+v, and left %s", r.Counterexample, b.corpusBytes())
	}
	b.suite.Deciders[1] = b.suite.Deciders[0]
	if r := b.run(""); r.Replayed != 1 || r.Cases != 3000 {
		t.Errorf("once fixed, result = %+v", r)
	}
}

func TestAFullCorpusEvictsOnlyWhatASeedReproduces(t *testing.T) {
	b := newBench(t, "wrong")
	var entries []Entry
	for i := range corpusCapacity {
		entries = append(entries, Entry{Lines: []Line{Line(fmt.Sprint(i))}})
	}
	entries[1].Origin = &Origin{Seed: 9, Case: 1, Digest: "drawn from another schema"}
	b.writeCorpus(entries)
	b.run("ReferenceModelDrift CounterexampleDiscarded")
	if !reflect.DeepEqual(b.corpus(), entries) {
		t.Fatal("the corpus changed")
	}

	generator, _ := casegen.New(testSchema, 0)
	for _, i := range []int{5, 8} {
		c, _ := generator.Case(9, i)
		entries[i].Origin = &Origin{Seed: 9, Case: i, Digest: digest(c.Lines)}
	}
	b.writeCorpus(entries)
	found := b.run("ReferenceModelDrift").Counterexample
	saved := b.corpus()
	if !reflect.DeepEqual(saved[:len(saved)-1], slices.Delete(entries, 5, 6)) || !slices.Equal(saved[corpusCapacity-1].Lines, found.Lines) {
		t.Errorf("the corpus has %d entries, and starts %+v", len(saved), saved[:9])
	}
}

func TestAnUnwritableCorpus(t *testing.T) {
	b := newBench(t, "wrong")
	b.suite.Deciders[0].Build = []string{"touch", "corpus"}
	b.run("ReferenceModelDrift CounterexampleDiscarded")
}

func TestACorpusThatIsNotUnderstoodIsLeftAlone(t *testing.T) {
	for content, want := range map[string]string{
		`{"schema":"formal-corpus/2","cases":[]}`:                               `has the schema "formal-corpus/2"`,
		`{"schema":"formal-corpus/1","entries":[{"lines":["1"`:                  "is damaged",
		`{"schema":"formal-corpus/1","entries":[{"line":["1"]}]}`:               "is damaged",
		"{\"schema\":\"formal-corpus/1\",\"entries\":[{\"lines\":[\"\xff\"]}]}": "is damaged",
		`{"schema":"formal-corpus/1","entries":[{"lines":["1\n2"]}]}`:           "entry 1 is not a case",
		`{"schema":"formal-corpus/1","entries":[{"lines":["1","2"]}]}`:          "entry 1 is not a case",
	} {
		b := newBench(t, "wrong")
		b.write(b.suite.Corpus, []byte(content))
		if _, err := b.try(); err == nil || !strings.Contains(err.Error(), want) || string(b.corpusBytes()) != content {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
	}
}

// Users' corpora hold these digests.
func TestTheDigestOfACaseNeverChanges(t *testing.T) {
	if got := digest([]string{"a", "\xff"}); got != "c98c2c7946995fb84574ada12a4a0fdb" {
		t.Errorf("got %s", got)
	}
}
