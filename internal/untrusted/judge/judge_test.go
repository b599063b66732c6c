package judge

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"formal/internal/dev/leantest"
	"formal/internal/engine"
	"formal/internal/report"
)

const validConfig = `{"challenge_module": "C", "solution_module": "S", "theorem_names": ["a.b"], "permitted_axioms": []}`

func TestConfigsThatAreRefused(t *testing.T) {
	for _, c := range []struct{ old, new, reason string }{
		{`"theorem_names"`, `"theorems_names"`, "theorems_names"},
		{`"theorem_names"`, `"Theorem_Names"`, "Theorem_Names"},
		{`["a.b"]`, `["a.b"], "theorem_names": []`, "duplicate"},
		{`["a.b"]`, `[]`, "nothing to judge"},
		{`"solution_module": "S",`, ``, "solution_module"},
		{`, "permitted_axioms": []`, ``, "permitted_axioms is missing"},
		{`[]}`, `["sorryAx"]}`, "proves nothing"},
		{`[]}`, `[], "enable_nanoda": true, "external_kernels": {"k": ["k"]}}`, "cannot both"},
	} {
		if _, err := parseConfig(strings.Replace(validConfig, c.old, c.new, 1)); err == nil || !strings.Contains(err.Error(), c.reason) {
			t.Errorf("with %s: %v", c.new, err)
		}
	}
}

func TestConfigAsEditorsSaveIt(t *testing.T) {
	dir := t.TempDir()
	several := strings.Replace(validConfig, `"solution_module": "S"`, "\r\n"+`"solution_module": "S", "solution_modules": ["T", "S"]`, 1)
	leantest.Write(t, dir, map[string]string{ConfigFile: "\uFEFF" + several + "\r\n"})
	c, err := LoadConfig(filepath.Join(dir, ConfigFile))
	if err != nil || fmt.Sprint(c.Challenge, c.Solution, c.Theorems) != "[C] [S T] [a.b]" {
		t.Errorf("%+v, %v", c, err)
	}
}

func TestABadLineLeavesTheOthers(t *testing.T) {
	input := "\uFEFF{\"id\": \"a\", \"code\": \"x\"}\r\n\n[]\n" + strings.Repeat("x", 2*MaxSourceSize+1) + "\n{\"id\": 5}\n{\"code\": \"y\"}"
	var got []string
	for c := range FromLines(strings.NewReader(input)) {
		if c.Err != nil {
			got = append(got, c.ID+" bad")
		} else {
			got = append(got, c.ID+"="+*c.Source)
		}
	}
	if want := []string{"a=x", "line 3 bad", "line 4 bad", "5 bad", "line 6=y"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTheExample(t *testing.T) {
	leantest.NeedsLean(t)
	root, _ := filepath.Abs("../../../examples/challenge")
	config, err := LoadConfig(filepath.Join(root, ConfigFile))
	if err != nil {
		t.Fatal(err)
	}
	files, err := Files([]string{filepath.Join(root, "candidates")})
	if err != nil {
		t.Fatal(err)
	}
	j, err := Open(t.Context(), Options{Config: config, Engine: engine.Options{Root: root}, NoSandbox: true})
	if err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	var got []string
	err = j.Each(t.Context(), FromFiles(files), func(result *report.Judgement) error {
		line := filepath.Base(result.Candidate) + " " + result.Verdict
		for _, f := range result.Findings {
			line += fmt.Sprintf(" %s %s", f.Code, f.Constant)
		}
		got = append(got, line)
		return nil
	})
	slices.Sort(got)
	want := []string{"Cheating.lean rejected DefinitionDrift insert_sorted", "Right.lean accepted", "Wrong.lean rejected ProofHoleAssumption insert_sorted"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%q, %v", got, err)
	}
}
