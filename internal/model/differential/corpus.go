package differential

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"formal/internal/lean/lake"
	"formal/internal/model/config"
	"formal/internal/model/differential/casegen"
	"formal/internal/sys/atomicfile"
	"formal/internal/text/textfile"

	strictjson "github.com/go-json-experiment/json"
)

const (
	corpusSchema   = "formal-corpus/1"
	corpusCapacity = 256
	maxCorpusSize  = 64 << 20
)

// corpusFile lists its entries from the oldest.
type corpusFile struct {
	Schema  string  `json:"schema"`
	Entries []Entry `json:"entries"`
}

// An Entry is a saved counterexample.
type Entry struct {
	Class casegen.Class `json:"class,omitempty"`
	// Origin is absent from an entry that someone wrote, which is never evicted.
	Origin *Origin `json:"origin,omitempty"`
	Lines  []Line  `json:"lines"`
}

// An Origin says how to draw the case that an entry was shrunk from.
type Origin struct {
	Seed   uint64 `json:"seed"`
	Case   int    `json:"case"`
	Digest string `json:"digest"`
}

// A Line is exact bytes. In JSON it is a string, or {"base64": …} unless it is UTF-8.
type Line string

type encodedLine struct {
	Base64 []byte `json:"base64"`
}

// MarshalJSON keeps every byte.
func (l Line) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(l)) {
		return strictjson.Marshal(string(l))
	}
	return strictjson.Marshal(encodedLine{[]byte(l)})
}

// UnmarshalJSON reverses MarshalJSON.
func (l *Line) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		return strictjson.Unmarshal(data, (*string)(l))
	}
	var encoded encodedLine
	err := strictjson.Unmarshal(data, &encoded, strictjson.RejectUnknownMembers(true))
	*l = Line(encoded.Base64)
	return err
}

func convert[To, From ~string](lines []From) []To {
	converted := make([]To, len(lines))
	for i, line := range lines {
		converted[i] = To(line)
	}
	return converted
}

func (e Entry) asCase() casegen.Case {
	return casegen.Case{Class: e.Class, Lines: convert[string](e.Lines)}
}

func digest(lines []string) string {
	sum := sha256.Sum256([]byte(strings.Join(lines, "\n")))
	return hex.EncodeToString(sum[:16])
}

// loadCorpus refuses what it does not understand, so that saving never loses it.
func (r *run) loadCorpus() ([]Entry, error) {
	data, err := textfile.Read(config.Path(r.Root, r.suite.Corpus), maxCorpusSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("the corpus of `%s`: %w", r.suite.Name, err)
	}
	var file corpusFile
	data = bytes.TrimPrefix(data, []byte(textfile.BOM))
	err = strictjson.Unmarshal(data, &file, strictjson.RejectUnknownMembers(true))
	if file.Schema != corpusSchema && (err == nil || file.Schema != "") {
		return nil, fmt.Errorf("%s has the schema %q, and this release reads %q\n  use the release that wrote it", r.suite.Corpus, file.Schema, corpusSchema)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w\n  restore it from version control, or delete it", r.suite.Corpus, err)
	}
	for i, e := range file.Entries {
		broken := slices.ContainsFunc(e.Lines, func(l Line) bool { return isBlank(string(l)) || strings.Contains(string(l), "\n") })
		if broken || !r.result.Stateful && len(e.Lines) != 1 {
			return nil, fmt.Errorf("%s: entry %d is not a case of this suite\n  a case is one line that is not blank, or in a stateful suite one for each step", r.suite.Corpus, i+1)
		}
	}
	return file.Entries, nil
}

// save adds an entry to the corpus as it is now; another run may have added to it.
func (r *run) save(ctx context.Context, entry Entry) error {
	unlock, err := lake.Lock(ctx, r.Root)
	if err != nil {
		return err
	}
	defer unlock()
	entries, err := r.loadCorpus()
	if err != nil || slices.ContainsFunc(entries, func(e Entry) bool { return slices.Equal(e.Lines, entry.Lines) }) {
		return err
	}
	if len(entries) >= corpusCapacity {
		oldest := slices.IndexFunc(entries, r.reproducible)
		if oldest < 0 {
			return fmt.Errorf("it holds %d entries, and no seed reproduces any of them", len(entries))
		}
		entries = slices.Delete(entries, oldest, oldest+1)
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(corpusFile{corpusSchema, append(entries, entry)}); err != nil {
		return err
	}
	if out.Len() > maxCorpusSize {
		return fmt.Errorf("it would pass the limit of %d MiB", maxCorpusSize>>20)
	}
	return atomicfile.Write(config.Path(r.Root, r.suite.Corpus), out.Bytes())
}

// reproducible reports whether today's schema and generator still draw the entry's case from its seed.
func (r *run) reproducible(e Entry) bool {
	if e.Origin == nil || e.Origin.Case < 0 {
		return false
	}
	c, err := r.generator.Case(e.Origin.Seed, e.Origin.Case)
	return err == nil && digest(c.Lines) == e.Origin.Digest
}
