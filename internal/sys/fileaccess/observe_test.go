//go:build linux && (amd64 || arm64)

package fileaccess

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// run observes a script in a folder with a few old files, and returns what one of its jobs did there.
func run(t *testing.T, job string) (inputs []string) {
	t.Helper()
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	if err := exec.Command("sh", "-c", `cd "$0" && mkdir d && touch a b d/c && cp /bin/true program && echo '#! ./program' >script && chmod +x script`, dir).Run(); err != nil {
		t.Fatal(err)
	}
	time.Sleep(20 * time.Millisecond)
	cmd, record := exec.Command("sh", "-c", `cat b; sh -c "$0"; cat b`, job), NewRecord()
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	stop, err := Observe(cmd, func(event Event) {
		if slices.Equal(event.Job, []string{"sh", "-c", job}) {
			record.Add(event)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	err = cmd.Run()
	if stop(); err != nil || record.IsIncomplete {
		t.Fatal(err, record.IsIncomplete)
	}
	for path, input := range record.Inputs {
		if name, isInside := strings.CutPrefix(filepath.Clean(path), dir+"/"); isInside && !record.IsScratch(path) {
			inputs = append(inputs, fmt.Sprint(name, " ", input.IsRead, input.IsUnsteady, record.Wrote(path)))
		}
	}
	slices.Sort(inputs)
	return slices.Compact(inputs)
}

func TestInputsOfAJob(t *testing.T) {
	long := strings.Repeat("d/../", 100)
	for job, want := range map[string]string{
		`cat a; true`:                                          "[a true false false]",
		`cat ` + long + `a; true`:                              "[a true false false]",
		`[ -e gone ] || [ -d d ]`:                              "[d false false false gone false false false]",
		`(cd d && cat c); true`:                                "[d false false false d/c true false false]",
		`grep -r x d; true`:                                    "[d true false false d/c true false false]",
		`./program; true`:                                      "[program true false false]",
		`echo >a; cat a >>b; true`:                             "[]",
		`echo >>a; cat a; true`:                                "[a true true true]",
		`cat a; rm a; [ ! -e a ]`:                              "[a true true true]",
		`dd of=a conv=excl </dev/null; cat a`:                  "[a true false false]",
		`mkdir d; ln -s a b; cat b`:                            "[b true false false d false false false]",
		`ln -s a e; cat e; rm e`:                               "[a true false false]",
		`mkdir e; ln -s ../d e/f; mv e g; cat g/f/c`:           "[d/c true false false]",
		`mkdir e; echo >e/f; mv e g; cat g/f; rm g/f; rmdir g`: "[]",
		`mkdir e; cd e; cat ./../a; cd ..; rmdir e`:            "[a true false false]",
		`echo >e; mv -n e a; cat a`:                            "[a true false false]",
		`./script; true`:                                       "[program true false false script true false false]",
		`mkdir e; echo >e/f; cat e/f; true`:                    "[]",
	} {
		if got := fmt.Sprint(run(t, job)); got != want {
			t.Errorf("%s: %s, not %s", job, got, want)
		}
	}
}

func TestAProcessThatOutlivesTheCommandCanOpenFiles(t *testing.T) {
	input, goOn, _ := os.Pipe()
	output, theirs, _ := os.Pipe()
	cmd := exec.Command("sh", "-c", `exec 4<&0; { read line <&4; cat /dev/null && echo opened; } &`)
	cmd.Stdin, cmd.Stdout = input, theirs
	stop, err := Observe(cmd, func(Event) {})
	if err != nil || cmd.Run() != nil {
		t.Fatal(err)
	}
	stop()
	_, _ = goOn.Close(), theirs.Close()
	if text, _ := io.ReadAll(output); string(text) != "opened\n" {
		t.Errorf("it printed %q", text)
	}
}
