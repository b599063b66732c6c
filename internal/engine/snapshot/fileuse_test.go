package snapshot

import (
	"fmt"
	"strings"
	"testing"
)

func TestIncludedFiles(t *testing.T) {
	for text, want := range map[string]string{
		`def a := include_str "a.txt"`:                                                               "[a.txt] true",
		"def a := include_str \"..\" /\r\n  \"a\" /-- next -/ def b := 1":                            "[../a] true",
		`def a := (include_str ("a" / "b")) ++ include_str"c" -- c`:                                  "[a/b c] true",
		`def q := '"' def a := "/-" ++ include_str "a" -- -/`:                                        "[a] true",
		"/- `include_str` reads -/":                                                                  "[] true",
		`def a := s!"<{x.replace "\"" "q"}>" ++ include_str "a"`:                                     "[a] true",
		`def a := r"\" ++ include_str /- /- " -/ -/ "a"`:                                             "[a] true",
		`def a := include_str "a" / "/b" / "c"`:                                                      "[/b/c] true",
		`theorem t (include_strict : p) : p := by exact include_strict`:                              "[] true",
		"theorem t : True := by simp\r\n/-- a -/\r\nprivate def a :=\r\n\r\n  include_str \"a\"\r\n": "[a] true",
		"def a := include_str \"a\"\n\nmacro \"m\" : term => `(1)":                                   "[a] true",
		`def a := r"\" ++ include_str name ++ ""`:                                                    "[] false",
		`def a := include_str "a" /- c -/ / "b"`:                                                     "[] false",
		`def a := include_str "a" / name`:                                                            "[] false",
		`def a := include_str "a" ++ "b"`:                                                            "[] false",
		`def a := include_str "a\x62"`:                                                               "[] false",
		`def a := include_str r"a"`:                                                                  "[] false",
		"macro \"m\" s:str : term => `(include_str $s)":                                              "[] false",
		"def b := 1\n\nnotation \"m\" => include_str \"a\"":                                          "[a] false",
		"def b := 1\n  notation \"m\" => include_str \"a\"":                                          "[a] false",
		"def b := 1\nkeep_for_later include_str \"a\"":                                               "[a] false",
		"macro \"m\" : command => `(\ndef a := include_str \"a\")":                                   "[a] false",
		`def f (s : String := by exact include_str "a") := s`:                                        "[a] false",
	} {
		if got := fmt.Sprint(includesOf(text)); got != want {
			t.Errorf("%s gives %s, not %s", text, got, want)
		}
	}
}

func TestNoQuoteHidesAnExample(t *testing.T) {
	for before, isCode := range map[string]bool{
		`def e := s!"<{x.replace "\"" "q"}>"`: true,
		`def e := s!"{f "/-"}"`:               true,
		`def r := r"\"`:                       true,
		`def r := r#"a"/-"#`:                  true,
		`def q := '"'`:                        true,
		"def s := \"a\n/-\"":                  true,
		`/- /- a -/ " -/`:                     true,
		`/- /- a -/`:                          false,
	} {
		code := withoutComments(before + "\nexample : False := sorry -- \"b\" -/")
		if strings.Contains(code, "\nexample : False := sorry") != isCode {
			t.Errorf("%s gives %q", before, code)
		}
	}
}
