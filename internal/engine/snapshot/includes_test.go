package snapshot

import (
	"fmt"
	"testing"
)

func TestIncludedFiles(t *testing.T) {
	for text, want := range map[string]string{
		`def a := include_str "a.txt"`:                             "[a.txt] false",
		"include_str \"..\" /\r\n  \"a\" /-- next -/ def b := 1":   "[../a] false",
		`(include_str ("a" / "b")) ++ include_str"c" -- c`:         "[a/b c] false",
		`def q := '"' def a := "/-" ++ include_str "a" -- -/`:      "[a] false",
		`s!"{include_str "a"}"`:                                    "[a] false",
		`/- include_str reads -/ "include_str too" -- include_str`: "[] false",
		"macro \"m\" s:str : term => `(include_str $s)":            "[] false",
		`include_str "a" / name`:                                   "[] true",
		`include_str "a" ++ "b"`:                                   "[] true",
		`include_str "a\x62"`:                                      "[] true",
		`include_str r"a"`:                                         "[] true",
	} {
		if use := fileUseOf([]byte(text), false); fmt.Sprint(use.Included, use.Computed) != want {
			t.Errorf("%s gives %+v, not %s", text, use, want)
		}
	}
}

func TestPathLiterals(t *testing.T) {
	if got := fmt.Sprint(pathLiterals(`'"' (read "d" / "a.json") "no: path" "b c.txt"`)); got != "[b c.txt d/a.json]" {
		t.Errorf("got %s", got)
	}
}
