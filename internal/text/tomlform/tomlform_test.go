package tomlform

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"formal/internal/lean/leanname"
)

type settings struct {
	title, note, mode string
	tags              []string
	on                bool
	count             int
	wait              time.Duration
	name              leanname.Name
	names             []leanname.Name
}

func read(text string) (s settings, err error) {
	r, root, err := Open("f.toml", []byte(text))
	if err != nil {
		return s, err
	}
	r.Read(root.Children, "at the top", Fields{
		"title": &s.title, "note": (*Optional)(&s.note), "mode": r.OneOf(&s.mode, "fast", "slow"), "tags": &s.tags,
		"on": &s.on, "count": &s.count, "wait": &s.wait, "name": &s.name, "names": &s.names,
	})
	r.Require(root, "the file", "title")
	return s, r.Err
}

func TestEachKindOfValue(t *testing.T) {
	got, err := read("title = '''a\r\nb'''\nnote = ''\nmode = 'slow'\ntags = [' t ']\non = true\ncount = 1_000\nwait = '1m 30s'\nname = ' A.b '\nnames = ['C']")
	want := settings{"a\nb", "", "slow", []string{"t"}, true, 1000, 90 * time.Second, leanname.Of("A", "b"), []leanname.Name{leanname.Of("C")}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestTheFirstFaultIsGivenWithItsLine(t *testing.T) {
	for line, want := range map[string]string{
		"title = ' '": "is blank", "note = 1": "must be a string", "mode = 'fest'": "did you mean `fast`?",
		"tags = ['']": "none of them blank", "on = 'true'": "true or false", "count = -1": "whole number",
		"wait = 5": "with its unit", "names = ['a..b']": "spell it as Lean prints it", "Title = 'x'": "case matters",
		"zzzzzz = 1": "use one of: count, mode,", "title = x": "not valid TOML", "count = 01": "not valid TOML",
	} {
		_, err := read("# first\n" + line + "\nunknown = 1")
		if err == nil || !strings.HasPrefix(err.Error(), "f.toml:2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
	if _, err := read(""); err == nil || !strings.HasPrefix(err.Error(), "f.toml: the file has no `title`") {
		t.Errorf("an empty file gave %v", err)
	}
}
