package lake

import (
	"fmt"
	"testing"
)

func TestImports(t *testing.T) {
	for source, want := range map[string]string{
		"import A.B import C\ntheorem x":                      "[Init A.B C]",
		"/- import No /- nested -/ -/ -- import No\nimport A": "[Init A]",
		"module\npublic meta import A\nimport all «B c».D":    "[Init A «B c».D]",
		"import A--why\nimport/- -/B\ndef x\nimport No":       "[Init A B]",
		"\ufeffimport A\r\nimport B\r\n":                      "[Init A B]",
		"/- never closed":                                     "[Init]",
	} {
		if got := fmt.Sprint(ImportsOf(source)); got != want {
			t.Errorf("%q imports %s", source, got)
		}
	}
}
