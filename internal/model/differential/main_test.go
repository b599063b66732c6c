package differential

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"formal/internal/model/config"
	"formal/internal/report/outcome"

	"go.uber.org/zap"
)

// The test binary is also each decider.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "decide" {
		serve(os.Args[2])
		return
	}
	os.Exit(m.Run())
}

// serve answers {"ok":true,"big":2^64}, but for its flaw. It buffers its
// output while input waits, so that a crash loses earlier answers.
func serve(flaw string) {
	in, out := bufio.NewReaderSize(os.Stdin, 1<<20), bufio.NewWriterSize(os.Stdout, 1<<20)
	sum := 0
	for count := 1; ; count++ {
		line, err := in.ReadBytes('\n')
		if err != nil {
			break
		}
		var c struct {
			Name string
			N    int
		}
		_ = json.Unmarshal(line, &c)
		rare := c.N == 13 && strings.Contains(c.Name, "b")
		if sum += c.N; string(line) == resetLine+"\n" {
			sum = 0
		}
		answer := `{"ok":true,"big":18446744073709551616}`
		switch {
		case flaw == "respelt":
			answer = `{ "big": 1.8446744073709551616e19, "\u006fk": true }` + "\r"
		case flaw == "off by one":
			answer = `{"ok":true,"big":18446744073709551617}`
		case flaw == "wrong" && rare, flaw == "utf-8" && !utf8.Valid(line) && json.Valid(line), flaw == "tires" && count == 300,
			flaw == "overflows" && sum > 40, flaw == "wrong, then crashes" && rare:
			answer = `{"ok":false,"big":18446744073709551616}`
		case flaw == "crashes" && rare, flaw == "wears out" && count == 300, flaw == "wrong, then crashes" && string(line) == "{}\n":
			fmt.Fprintln(os.Stderr, "out of luck")
			os.Exit(3)
		case flaw == "hangs" && rare, flaw == "mute":
			time.Sleep(time.Hour)
		case flaw == "skips" && rare:
			answer = ""
		case flaw == "babbles" && rare:
			answer = "oops"
		case flaw == "stutters" && rare:
			answer += "\n" + answer
		case flaw == "logs" && rare:
			answer += "\n" + `{"level":"debug"}`
		case flaw == "slow":
			time.Sleep(5 * time.Millisecond)
		case flaw == "crawls":
			time.Sleep(time.Second)
		}
		if answer != "" {
			fmt.Fprintln(out, answer)
		}
		if in.Buffered() == 0 {
			out.Flush()
		}
	}
	if flaw == "ends badly" {
		os.Exit(1)
	}
}

const testSchema = `{
  "type": "object", "required": ["name", "n", "tags"],
  "properties": {
    "name": {"type": "string"},
    "n": {"type": "integer", "minimum": 0, "maximum": 14},
    "tags": {"type": "array", "items": {"type": "string"}}
  }
}`

// A bench is a package folder with a suite that compares a sound decider with a flawed one.
type bench struct {
	*testing.T
	root    string
	suite   config.Differential
	options Options
}

func newBench(t *testing.T, flaw string) *bench {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	b := &bench{T: t, root: t.TempDir(), options: Options{Seed: 1}, suite: config.Differential{
		Table: config.Table{Name: "suite", Line: 1}, Schema: "schema.json", Corpus: "corpus/suite.json",
		Cases: 3000, Budget: time.Minute, Timeout: time.Minute,
		Deciders: []config.Decider{
			{Table: config.Table{Name: "sound", Line: 2}, Command: []string{self, "decide", "none"}},
			{Table: config.Table{Name: "flawed", Line: 3}, Command: []string{self, "decide", flaw}},
		},
	}}
	b.write(b.suite.Schema, []byte(testSchema))
	return b
}

func (b *bench) write(name string, data []byte) {
	path := filepath.Join(b.root, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		b.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o644); err != nil {
		b.Fatal(err)
	}
}

func (b *bench) try() (*Result, error) {
	return Run(b.Context(), outcome.Workspace{Root: b.root, Progress: func(string, int, int) {}, Log: zap.NewNop()}, b.suite, b.options)
}

// run expects exactly these codes, given as one string.
func (b *bench) run(codes string) *Result {
	b.Helper()
	r, err := b.try()
	if err != nil {
		b.Fatal(err)
	}
	var got []string
	for _, f := range r.Findings {
		got = append(got, string(f.Code))
	}
	if strings.Join(got, " ") != codes {
		b.Fatalf("findings %+v, want %q", r.Findings, codes)
	}
	return r
}

func (b *bench) corpusBytes() []byte {
	data, err := os.ReadFile(filepath.Join(b.root, b.suite.Corpus))
	if err != nil {
		b.Fatal(err)
	}
	return data
}

func (b *bench) corpus() []Entry {
	var file corpusFile
	if err := json.NewDecoder(bytes.NewReader(b.corpusBytes())).Decode(&file); err != nil || file.Schema != corpusSchema {
		b.Fatal(file.Schema, err)
	}
	return file.Entries
}

func (b *bench) writeCorpus(entries []Entry) {
	data, err := json.Marshal(corpusFile{corpusSchema, entries})
	if err != nil {
		b.Fatal(err)
	}
	b.write(b.suite.Corpus, data)
}
