package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestKernelCommand(t *testing.T) {
	const start = `{"meta":{"format":{"version":"3.1.0"}}}
{"in":1,"str":{"pre":0,"str":"p\u001b"}}
{"ie":0,"sort":0}
`
	t.Setenv("PATH", "")
	for _, c := range []struct {
		line           string
		status         int
		stdout, stderr string
	}{
		{`{"axiom":{"name":1,"levelParams":[],"type":0}}`, exitClean, "declarations accepted: 1\naxiom «p", ""},
		{`{"opaque":{"name":1,"levelParams":[],"type":0,"value":0}}`, exitFindings, "must have the declared type\n  expected: ", ""},
		{`{"opaque":{"name":1,"levelParams":[],"type":0,"value":9}}`, exitCouldNotAudit, "", "proofs.ndjson: line 4: no earlier line defines term 9"},
	} {
		path := filepath.Join(t.TempDir(), "proofs.ndjson")
		if err := os.WriteFile(path, []byte(start+c.line), 0o600); err != nil {
			t.Fatal(err)
		}
		in, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer in.Close()
		defer func(before *os.File) { os.Stdin = before }(os.Stdin)
		os.Stdin = in
		for _, args := range [][]string{{"kernel", path}, {"kernel", "--jobs=1", "--memory=100", "-"}} {
			var stdout, stderr strings.Builder
			status := run(t.Context(), args, &stdout, &stderr)
			if status != c.status || !strings.Contains(stdout.String(), c.stdout) || !strings.Contains(stderr.String(), c.stderr) || strings.Contains(stdout.String(), "\x1b") {
				t.Errorf("%v: got %d, %q and %q", args, status, &stdout, &stderr)
			}
		}
	}
}
