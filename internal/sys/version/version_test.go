package version

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func build(t *testing.T, ldflags string) []byte {
	dir := t.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, "main.go"), []byte(`package main; func main() { println("first rule") }`), 0o644))
	cmd := exec.Command("go", "build", "-ldflags="+ldflags, "-o", "program", "main.go")
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return must(os.ReadFile(filepath.Join(dir, "program")))
}

func install(t *testing.T, program []byte) string {
	path := filepath.Join(t.TempDir(), "program")
	must(0, os.WriteFile(path, program, 0o755))
	return path
}

func TestBuildsWithoutAContentHashDiffer(t *testing.T) {
	for _, ldflags := range []string{"-buildid=", "-buildid=redacted"} {
		first := build(t, ldflags)
		second := bytes.ReplaceAll(first, []byte("first rule"), []byte("other rule"))
		if bytes.Equal(first, second) || !bytes.Equal(first[:headSize], second[:headSize]) {
			t.Fatal("the programs must differ, and only past their start")
		}
		path := install(t, first)
		before := identify(path)
		if identify(path) != before {
			t.Errorf("%s: a program does not get its own results again", ldflags)
		}
		if identify(install(t, second)) == before {
			t.Errorf("%s: two programs share their results", ldflags)
		}
		must(0, os.Rename(install(t, second), path))
		if identify(path) == before {
			t.Errorf("%s: a program gets the results of the one that it replaced", ldflags)
		}
	}
}

func TestCopiesOfAnOrdinaryBuildAreOne(t *testing.T) {
	program := build(t, "")
	if a, b := identify(install(t, program)), identify(install(t, program)); a != b {
		t.Errorf("the copies are %s and %s", a, b)
	}
}
