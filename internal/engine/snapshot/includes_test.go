package snapshot

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestWhatCountsAsWriting(t *testing.T) {
	for text, want := range map[string]bool{
		`IO.FS.withFile "a.txt" .read fun h => (·.append "x") <$> h.getLine`: false,
		`IO.FS.withFile "a.txt" .read (·.getLine)`:                           false,
		`IO.FS.Handle.mk "a.txt" IO.FS.Mode.append`:                          true,
		`IO.FS.writeFile "a.txt" ""`:                                         true,
	} {
		if use := fileUseOf([]byte(text), false); use.Writes != want || (len(use.DataFiles) == 0) != want {
			t.Errorf("%s gives %+v", text, use)
		}
	}
}

func TestIncludedFiles(t *testing.T) {
	for text, want := range map[string]string{
		`def a := include_str "a.txt"`:                                     "[a.txt] false",
		"include_str \"..\" /\r\n  \"a\" /-- next -/ def b := 1":           "[../a] false",
		`(include_str ("a" / "b")) ++ include_str"c" -- c`:                 "[a/b c] false",
		`def q := '"' def a := "/-" ++ include_str "a" -- -/`:              "[a] false",
		`s!"{include_str "a"}"`:                                            "[a] false",
		"/- `include_str` reads -/":                                        "[] false",
		`-- include_str "a"`:                                               "[a] false",
		`s!"<{x.replace "\"" "q"}>" ++ include_str "a"`:                    "[a] false",
		`r"\" ++ include_str /- /- " -/ -/ "a"`:                            "[a] false",
		`r"\" ++ include_str name ++ ""`:                                   "[] true",
		`include_str "a" /- c -/ / "b"`:                                    "[] true",
		"macro \"m\" s:term : term => `(include_str $s)":                   "[] true",
		"macro \"m\" s:str : term => `(include_str $s)":                    "[] false",
		"macro_rules | `(m $s:str) => `(include_str $s:str)":               "[] false",
		"macro \"m\" s:str : term => `(include_str $s ++ \"a\")":           "[] true",
		"macro \"m\" s:str : term => let s := f s; `(include_str $s)":      "[] true",
		"macro \"m\" ss:str s:term : term => `(include_str $s:str)":        "[] true",
		"syntax s:str : t\nmacro \"m\" s:term : term => `(include_str $s)": "[] true",
		`include_str "a" / "/b" / "c"`:                                     "[/b/c] false",
		`theorem t (include_strict : p) : p := by exact include_strict`:    "[] false",
		`include_str "a" / name`:                                           "[] true",
		`include_str "a" ++ "b"`:                                           "[] true",
		`include_str "a\x62"`:                                              "[] true",
		`include_str r"a"`:                                                 "[] true",
	} {
		if use := fileUseOf([]byte(text), false); fmt.Sprint(use.Included, use.Computed) != want {
			t.Errorf("%s gives %+v, not %s", text, use, want)
		}
	}
}

func TestPathLiterals(t *testing.T) {
	if got := fmt.Sprintf("%q", pathLiterals(`'"'("d" / "a.json""b (c)\x21""/etc""/proc/stat"`)); got != `["'(" "/etc" "b (c)!" "d/a.json"]` {
		t.Errorf("got %s", got)
	}
}

func TestOnlyAPlainIncludeIsKeptFromImporters(t *testing.T) {
	for text, reachesImporters := range map[string]bool{
		`def a := include_str "a"`: false,
		"theorem t : True := by simp\r\n/-- a -/\r\nprivate def a :=\r\n\r\n  include_str \"a\"\r\n": false,
		"def a := include_str \"a\"\n\nmacro \"m\" : term => `(1)":                                   false,
		"def b := 1\n\nnotation \"m\" => include_str \"a\"":                                          true,
		"def b := 1\n  notation \"m\" => include_str \"a\"":                                          true,
		"def b := 1\nkeep_for_later include_str \"a\"":                                               true,
		"macro \"m\" : command => `(\ndef a := include_str \"a\")":                                   true,
		`def f (s : String := by exact include_str "a") := s`:                                        true,
		`def a := include_str "a" / name`:                                                            true,
	} {
		if use := fileUseOf([]byte(text), true); use.Reads != reachesImporters || slices.Contains(use.Literals, "a") != reachesImporters {
			t.Errorf("%s gives %+v", text, use)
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
