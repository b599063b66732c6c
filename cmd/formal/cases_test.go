package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"formal/internal/dev/leantest"
	"formal/internal/report"
	"formal/inventory"
	"formal/leanrpc"

	"github.com/rogpeppe/go-internal/txtar"
)

// A verdictCase is an archive of testdata/cases; the README there gives its form.
type verdictCase struct {
	header      map[string][]string
	files, then map[string]string
}

func readCase(t *testing.T, path string) verdictCase {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	c := verdictCase{map[string][]string{}, map[string]string{}, map[string]string{}}
	for _, m := range regexp.MustCompile(`(?m)^(before|remove|verdict|exit|mentions|omits): (.+)$`).FindAllStringSubmatch(string(archive.Comment), -1) {
		c.header[m[1]] = append(c.header[m[1]], m[2])
	}
	for _, file := range archive.Files {
		if name, later := strings.CutPrefix(file.Name, "then/"); later {
			c.then[name] = string(file.Data)
		} else {
			c.files[name] = string(file.Data)
		}
	}
	return c
}

// formalIn runs the command in this process.
func formalIn(t *testing.T, root string, args ...string) (status int, output string) {
	var stdout, stderr bytes.Buffer
	status = run(t.Context(), append(args, "--quiet", "--root", root), &stdout, &stderr)
	return status, stdout.String() + stderr.String()
}

func checkIn(t *testing.T, root string) (status int, output string, rows map[string]report.Constant) {
	status, output = formalIn(t, root, "check")
	_, rows = reportIn(t, root)
	return status, output, rows
}

// asCommand makes the test's executable act as formal, so that one run can have variables of its own.
const asCommand = "FORMAL_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	m.Run()
}

// checkPortably checks a package that is already built again, with the portable helper.
func checkPortably(t *testing.T, root string) (status int, output string, rows map[string]report.Constant) {
	cmd := exec.Command(os.Args[0], "check", "--quiet", "--root", root)
	cmd.Env = append(os.Environ(), asCommand+"=1", "FORMAL_HELPER=portable")
	printed, _ := cmd.CombinedOutput()
	result, rows := reportIn(t, root)
	if result.Helper == "fast" {
		t.Error("the fast helper read the rows")
	}
	return cmd.ProcessState.ExitCode(), string(printed), rows
}

func reportIn(t *testing.T, root string) (result report.Report, rows map[string]report.Constant) {
	if data, err := os.ReadFile(filepath.Join(root, ".lake", "formal-report.json")); err == nil {
		if err := json.Unmarshal(data, &result); err != nil {
			t.Fatal(err)
		}
	}
	rows = map[string]report.Constant{}
	for _, c := range result.Constants {
		rows[c.Name] = c
	}
	return result, rows
}

// decidedByHelper matches the cases that always run on both builds of the helper. With FORMAL_TEST_FULL, all do.
var decidedByHelper = regexp.MustCompile(`^(reading|module|native)-`)

func TestCases(t *testing.T) {
	paths, _ := filepath.Glob("../../testdata/cases/*.txtar")
	if len(paths) == 0 {
		t.Fatal("found no case")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			c := readCase(t, path)
			root := leantest.Package(t, c.files)
			for _, command := range c.header["before"] {
				if status, output := formalIn(t, root, command); status != exitClean {
					t.Fatalf("%s before the edit exited %d:\n%s", command, status, output)
				}
			}
			leantest.Write(t, root, c.then)
			for _, name := range c.header["remove"] {
				if err := os.Remove(filepath.Join(root, name)); err != nil {
					t.Fatal(err)
				}
			}
			status, output, rows := checkIn(t, root)
			c.assert(t, status, output, rows)
			if t.Failed() {
				t.Fatal(output)
			}
			// The portable helper would otherwise hide a fault of the fast one.
			if result, _ := reportIn(t, root); result.Helper == "portable" && result.Toolchain.Resolved == leanrpc.TestedRelease && leanrpc.ForcedKind() == "" {
				t.Fatal("the portable helper took over")
			}
			if os.Getenv("FORMAL_TEST_FULL") != "" || decidedByHelper.MatchString(filepath.Base(path)) {
				status, output, rows = checkPortably(t, root)
				if c.assert(t, status, output, rows); t.Failed() {
					t.Fatal("with the portable helper:\n" + output)
				}
			}
			if len(c.header["before"]) == 0 {
				assertOffersPass(t, root, rows)
			}
		})
	}
}

func (c verdictCase) assert(t *testing.T, status int, output string, rows map[string]report.Constant) {
	want := exitClean
	for _, line := range c.header["verdict"] {
		verdict, name, _ := strings.Cut(line, " ")
		if got := rows[name].Verdict; string(got) != verdict {
			t.Errorf("%s is %q, not %s", name, got, verdict)
		}
		if verdict != "ok" {
			want = exitFindings
		}
	}
	for _, text := range c.header["exit"] {
		want, _ = strconv.Atoi(text)
	}
	if status != want {
		t.Errorf("exit %d, not %d", status, want)
	}
	for _, text := range c.header["mentions"] {
		if !strings.Contains(output, text) {
			t.Errorf("never prints %q", text)
		}
	}
	for _, text := range c.header["omits"] {
		if strings.Contains(output, text) {
			t.Errorf("prints %q", text)
		}
	}
}

// assertOffersPass holds every drift message to its word: the text that it offers matches.
func assertOffersPass(t *testing.T, root string, rows map[string]report.Constant) {
	var edits []inventory.Edit
	for name, row := range rows {
		if row.Verdict == report.CodeTheoremStatementDrift {
			// No text states these, until the package renames something. Lean prints the constant of oneName without its quotes.
			if regexp.MustCompile("than the one that its module sees|could name a constant of the package|poses as an imported|does not name its class|is a `prelude`|the repository supplies").MatchString(row.Findings[0].Detail) || name == "oneName" {
				continue
			}
			if row.Findings[0].Offer == "" {
				t.Fatalf("no text is offered for %s", name)
			}
			edits = append(edits, inventory.Edit{Key: name, Field: "statement", Value: row.Findings[0].Offer})
		}
	}
	if len(edits) == 0 {
		return
	}
	data, err := os.ReadFile(filepath.Join(root, inventory.FileName))
	if err == nil {
		data, err = inventory.SetFields(data, edits)
	}
	if err != nil {
		t.Fatal(err)
	}
	leantest.Write(t, root, map[string]string{inventory.FileName: string(data)})
	_, output, rows := checkIn(t, root)
	for _, edit := range edits {
		if !rows[edit.Key].StatementMatch {
			t.Errorf("the text offered for %s does not match:\n%s", edit.Key, output)
		}
	}
}
