package allowlist

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// tree writes paths and contents, in turn, into a new folder.
func tree(t testing.TB, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for file := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, file[0])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(file[1]), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

var sampleRecord = strings.ReplaceAll(`# Assurance

## Excluded *middle*: why ##

We admit ´Classical.choice´, not plain or \´escaped\´. <!-- ´inline´ -->

<!--
## Hidden
´commented´
-->

<div><!--

´between´

</div>-->

´´´
## Fenced
´fenced´
´´´

### Detail

Also ´´ «deep» ´´.

Underlined
---

´later´

## Twice
## Twice
`, "´", "`")

func TestSection(t *testing.T) {
	top := tree(t, "spec/adr/A.md", sampleRecord, "pkg/docs/adr/W.md", "\ufeff"+strings.ReplaceAll(sampleRecord, "\n", " \r\n"))
	records := NewRecords(filepath.Join(top, "pkg"), top)
	want, err := records.Section("A: Excluded middle: why")
	if err != nil || want.Line != 3 || want.File != filepath.Join(top, "spec", "adr", "A.md") || !strings.HasSuffix(want.Text, "``.") {
		t.Fatalf("got %+v, %v", want, err)
	}
	for word := range strings.FieldsSeq("Classical.choice deep Classical plain escaped inline commented between fenced later") {
		if got := want.Names(word); got != (word == "Classical.choice" || word == "deep") {
			t.Errorf("Names(%s) = %v", word, got)
		}
	}
	for _, citation := range []string{"A#excluded-middle-why", "spec/adr/A.md#excluded-middle-why", "../spec/adr/A.md#Excluded middle: why", " W :  excluded middle: why"} {
		if got, err := records.Section(citation); err != nil || got.Digest != want.Digest {
			t.Errorf("%s: got %+v, %v", citation, got, err)
		}
	}
	if s, err := records.Section("A: Underlined"); err != nil || !s.Names("later") || s.Digest == want.Digest {
		t.Errorf("got %+v, %v", s, err)
	}
	if absent := filepath.Join(top, "pkg", "spec", "adr", "A.md"); !slices.Contains(records.Files(), absent) {
		t.Errorf("%s would take over if it were written, but is not among %q", absent, records.Files())
	}
}

func TestBadCitations(t *testing.T) {
	outer := tree(t, "top/docs/adr/A.md", sampleRecord, "out.md", "# H", "top/big.md", strings.Repeat("x", MaxRecordSize+1), "top/latin.md", "# H\xe9",
		"top/nested.md", strings.Repeat("> ", maxMarks+1))
	if err := os.Symlink(filepath.Join(outer, "out.md"), filepath.Join(outer, "top", "link.md")); err != nil {
		t.Fatal(err)
	}
	records := NewRecords(filepath.Join(outer, "top"))
	for citation, says := range map[string]string{
		"A": "not of the form", "A:": "not of the form", "A: Hidden": "no heading", "A: Fenced": "no heading", "A: Detial": `nearest is "Detail"`,
		"A: Twice": "two headings", "B: H": "there is no", "../out.md#h": "outside", "link.md#h": "outside", "../../../out: H": "outside",
		"big.md#h": "limit", "nested.md#h": "limit", "latin.md#h": "UTF-8",
	} {
		if _, err := records.Section(citation); err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), outer) {
			t.Errorf("%s: got %v, want %q", citation, err, says)
		}
	}
}

func FuzzCitation(f *testing.F) {
	dir := tree(f, "docs/adr/A.md", sampleRecord)
	for _, seed := range []string{"A: Detail", "A#", "docs/adr/A.md#assurance", "#:", "\x00: a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, citation string) {
		if strings.Contains(citation, "..") { // keep to this test's own folder
			return
		}
		if s, err := NewRecords(dir).Section(citation); err == nil && (s.Text == "" || !strings.Contains(sampleRecord, s.Text)) {
			t.Errorf("%q gives %q", citation, s.Text)
		}
	})
}

func FuzzAppendAdmission(f *testing.F) {
	for _, record := range []string{"", sampleRecord, "\ufeff# Title\r\ntext", "# Admit My.ax\n# admit myax (2)\n", "# T\n```\nopen", "# T\n<!-- open"} {
		f.Add(record, "since\n# Forged\n`other` \\`too\\` <!--\n===")
	}
	f.Fuzz(func(t *testing.T, record, reason string) {
		if !utf8.ValidString(record) {
			return
		}
		updated, heading := AppendAdmission([]byte(record), "My.ax", reason)
		before, after := parseRecord([]byte(record)), parseRecord(updated)
		s, err := after.section("", "", heading)
		if err != nil || !s.Names("My.ax") || len(after.headings) != len(before.headings)+1 {
			t.Fatalf("got %+v, %v in %q", s, err, updated)
		}
		if s.Line > 1 && len(s.quoted) != 1 {
			t.Errorf("the new section names %q", s.quoted)
		}
		for _, h := range before.headings {
			if old, err := before.section("", "", h.title); err == nil {
				if now, err := after.section("", "", h.title); err != nil || now.Digest != old.Digest {
					t.Errorf("%q changed: %v", h.title, err)
				}
			}
		}
	})
}
