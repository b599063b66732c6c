package selfreport

import (
	"reflect"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	const text = "other: [1]\nstatus:\n  sorry_count: '2' # two\n  sorry_in_definitions:\n  main_results:\n  - {declaration: top, axioms: [], more: 1}\n"
	want := &Status{Claims: Claims{Sorries: &Count{2, 3}}, MainResults: []Result{{Claims: Claims{Axioms: &Axioms{[]string{}, 6}}, Declaration: Name{"top", 6}}}}
	for _, text := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		if got, err := Parse(FileName, []byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestBadFile(t *testing.T) {
	for text, want := range map[string]string{
		"status:\n  sorry_count: few": `formalization.yaml: line 2: "few" is no count`,
		"status:\n  sorry_count: -1":  "is no count",
		"status:\n  axioms: none":     "line 2: write the axioms as a list",
		"status: {}\nstatus: {}":      "already defined",
	} {
		if _, err := Parse(FileName, []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}
