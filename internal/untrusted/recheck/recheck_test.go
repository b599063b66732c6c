//go:build linux

package recheck

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"formal/internal/dev/gittest"
	"formal/internal/report"
	"formal/internal/untrusted/warrant"
)

func TestASoundCommitEarnsAWarrant(t *testing.T) {
	p := newProject(t, map[string]string{"P.lean": "def two := 2\ntheorem t : two = 2 := rfl\n", "inventory.toml": row("two = 2")})
	p.run(0, "seal")
	commit := p.Commit()
	p.run(0, "check --report "+p.out+"/report.json")
	p.run(0, "recheck --against "+p.out+"/report.json --warrant w.json", "ok:")

	data := must(os.ReadFile(filepath.Join(p.Dir, "w.json")))
	w := must(warrant.Parse(data))
	if w.Commit != commit || w.Tree != p.Git("rev-parse", "HEAD^{tree}") || w.Toolchain.Commit != toolchain.Commit || w.Result != warrant.Passed ||
		w.Inventory.LockSHA256 == "" || w.Constants[0].StatementDigest == "" || !strings.HasPrefix(w.Sandbox, "landlock") {
		t.Errorf("the warrant is\n%s", data)
	}
	p.Write(map[string]string{"P.lean": "def two := 1 + 1\ntheorem t : two = 2 := rfl\n"})
	p.run(1, "recheck", "RecheckReportMismatch", "definitions under the statement of `t`")

	p.env = append(p.env, "PATH="+filepath.Dir(must(exec.LookPath("git"))))
	p.run(1, "verify w.json", "changed: P.lean")
	p.Git("checkout", "P.lean")
	p.run(0, "verify w.json", "intact and describes this tree")
	p.Write(map[string]string{"w.json": strings.Replace(string(data), `"t"`, `"u"`, 1)})
	p.run(1, "verify w.json", "not intact")
	p.run(2, "verify inventory.toml", "not a warrant")
}

func TestForgedOutputsDoNotPass(t *testing.T) {
	p := newProject(t, nil)
	p.run(0, "check")
	// Lake accepts outputs by their trace, so those of the proof can pose as those of a hole.
	olean := ".lake/build/lib/lean/P.olean"
	proved := must(os.ReadFile(filepath.Join(p.Dir, olean)))
	p.Write(map[string]string{"P.lean": "theorem t (n : Nat) : n + 0 = n := sorry\n"})
	p.run(1, "check", "ProofHoleAssumption")
	p.Remove(olean)
	p.Write(map[string]string{olean: string(proved), ".gitignore": ""})
	p.Commit()

	p.run(1, "recheck --warrant "+p.out+"/w.json", "P.lean:1:", "ProofHoleAssumption", "RecheckReportMismatch", "assumptions of `t`", "working tree: []", "[sorryAx]")
	p.run(1, "verify "+p.out+"/w.json", "t: ProofHoleAssumption", "records a recheck that failed")
}

func TestAReviewersInventory(t *testing.T) {
	const admits = "assumptions = [\"cheat\"]\nrecord = \"A: Cheat\"\n"
	record := map[string]string{"docs/adr/A.md": "# Cheat\n\nWe admit `cheat`.\n"}
	p := newProject(t, map[string]string{"P.lean": "axiom cheat : 1 < 2\ntheorem t : 1 < 2 := cheat\n", "inventory.toml": row("1 < 2") + admits})
	p.Write(record)
	p.Commit()
	reviewer := gittest.New(t)
	reviewer.Write(map[string]string{"lean/mine.toml": row("1 < 2") + admits})
	flags := " --inventory " + reviewer.Dir + "/lean/mine.toml"

	p.run(1, "recheck"+flags, "AssumptionOutsideAllowlist", "`t`")
	reviewer.Write(record)
	p.run(0, "recheck --warrant w.json"+flags)
	p.run(0, "verify w.json", "the reviewer's")
	reviewer.Write(map[string]string{"lean/inventory.lock": ""})
	p.run(1, "verify w.json"+flags, "changed: ", "inventory.lock")
}

func TestGitDependencies(t *testing.T) {
	dependency := gittest.New(t)
	dependency.Write(map[string]string{
		"lakefile.toml": lakefile("D", ""), ".gitignore": ".lake\n",
		"D.lean": "def two := 2\ntheorem d : two = 2 := rfl\n",
	})
	revision := dependency.Commit()
	p := newProject(t, map[string]string{
		"lakefile.toml":  lakefile("P", fmt.Sprintf("[[require]]\nname = \"D\"\ngit = %q\nrev = %q", dependency.Dir, revision)),
		"P.lean":         "import D\ntheorem t : two = 2 := d\n",
		"inventory.toml": row("two = 2"),
	})
	p.Remove("lake-manifest.json")
	p.run(0, "seal")
	p.Write(map[string]string{"P.lean": "import D\ntheorem t : two = 2 := d\n" + shell("! echo >>.lake/packages/D/D.lean")})
	p.Commit()

	p.run(0, "recheck --prebuilt D --warrant w.json", "TrustedPrebuilt", "`D` at "+revision)
	p.run(0, "verify w.json", "trusted: prebuilt D ("+revision)
	p.run(2, "recheck --prebuilt E", `no git dependency "E"`)

	// A build that the sandbox stops gives no verdict.
	const outputs = ".lake/packages/D/.lake/build"
	p.Write(map[string]string{"P.lean": fmt.Sprintf("import D\n#eval IO.FS.writeFile %q \"\"\n", filepath.Join(p.Dir, outputs, "x"))})
	p.Commit()
	p.run(2, "recheck --prebuilt D", "the sandbox stopped the build", "permission denied")
	p.Git("reset", "--hard", "HEAD~1")
	for _, part := range []string{"/lib/lean/D.olean", "/lib"} {
		p.Remove(outputs + part)
		p.run(2, "recheck --prebuilt D", "holds stale or partial outputs of commit "+revision+` of "D"`, "`lake build`")
	}

	p.Write(map[string]string{".lake/packages/D/D.lean": "def two := 2\ntheorem d : two = 2 := sorry\n"})
	output := p.run(1, "recheck", "RecheckReportMismatch", "working tree: [sorryAx]")
	if strings.Contains(output, "ProofHoleAssumption") {
		t.Errorf("the checkout's edit reached the commit's build:\n%s", output)
	}

	p.Remove(".lake")
	output = p.run(2, "recheck", `dependency "D"`, revision)
	system("sh", "-c", regexp.MustCompile("run `(.*)`").FindStringSubmatch(output)[1])
	p.run(2, "recheck --prebuilt D", "holds no outputs")
	p.run(0, "recheck")
}

func TestAnOlderCommitOfAPackageWithAPathDependency(t *testing.T) {
	p := newProject(t, nil)
	p.Git("rm", "--quiet", "lakefile.toml", "lake-manifest.json")
	p.Write(map[string]string{
		"lib/lakefile.toml": lakefile("D", `buildDir = "out"`), "lib/D.lean": "theorem d : 1 = 1 := sorry\n",
		"formal/lakefile.toml":  lakefile("P", "[[require]]\nname = \"D\"\npath = \"../lib\""),
		"formal/lean-toolchain": "leanprover/lean4:v" + toolchain.Version,
		"formal/P.lean":         "import D\ntheorem t : 1 = 1 := d\n", "formal/inventory.toml": row("1 = 1"),
	})
	p.Commit()
	p.Write(map[string]string{"lib/D.lean": "theorem d : 1 = 1 := rfl\n"})
	p.Commit()
	p.run(1, "recheck --commit HEAD~1", "../lib/D.lean:1:", "ProofHoleAssumption", "RecheckReportMismatch")
	p.run(2, "recheck --commit nowhere", `no commit "nowhere"`)
	p.run(2, "recheck --against formal/inventory.toml", "is not a report")
}

func TestMismatches(t *testing.T) {
	sound := report.Constant{Name: "a.t", Present: true, StatementElaborated: "p", StatementDigest: "1", MeaningDigest: "2", Assumptions: []string{"x", "y"}, Verdict: report.OK}
	for want, edit := range map[string]func(*report.Constant){
		"":                      func(c *report.Constant) { c.Name, c.Assumptions = "a.«t»", []string{"y", "x"} },
		"first: q\ncommit: p":   func(c *report.Constant) { c.StatementElaborated = "q" },
		"first: 3\ncommit: 1":   func(c *report.Constant) { c.StatementDigest = "3" },
		"first: 4\ncommit: 2":   func(c *report.Constant) { c.MeaningDigest = "4" },
		"first: [x]\ncommit: [": func(c *report.Constant) { c.Assumptions = []string{"x"} },
		"first: (not declared)": func(c *report.Constant) { c.Present = false },
		"none in the first":     func(c *report.Constant) { c.Name = "u" },
		"none in the commit":    func(c *report.Constant) { c.Name = "u" },
	} {
		first, second := &report.Report{Constants: []report.Constant{sound}}, &report.Report{Constants: []report.Constant{sound}}
		edit(&first.Constants[0])
		addMismatches(first, second, "first")
		shown := slices.ContainsFunc(second.AllFindings(), func(f report.Finding) bool {
			return strings.Contains(strings.ReplaceAll(f.Message+f.Detail, "  ", " "), want)
		})
		typed := errors.As(second.Err(), new(*report.RecheckReportMismatch)) && second.Constants[0].Verdict == report.CodeRecheckReportMismatch
		if (want == "" && second.Err() != nil) || (want != "" && (!shown || !typed)) {
			t.Errorf("want %q, got %+v", want, second.AllFindings())
		}
	}
}

func TestADependencyThatWritesAmongItsSources(t *testing.T) {
	required, dependency := gittest.New(t), gittest.New(t)
	required.Write(map[string]string{"lakefile.toml": lakefile("E", ""), ".gitignore": ".lake\n", "E.lean": "def two := 2\n"})
	required.Commit()
	p := newProject(t, map[string]string{
		"lakefile.toml":  lakefile("P", fmt.Sprintf("[[require]]\nname = \"proofwidgets\"\ngit = %q\nrev = \"HEAD\"", dependency.Dir)),
		"P.lean":         "import D\ntheorem t : two = 2 := rfl\n",
		"inventory.toml": row("two = 2"),
	})
	dependency.Write(map[string]string{
		".gitignore": ".lake\n*.hash\n", "D.lean": "import E\n", "in.txt": "in",
		"lakefile.lean": fmt.Sprintf(`import Lake
open Lake DSL
package proofwidgets
require E from git %q @ "HEAD"
input_file source where path := "in.txt"
target made pkg : System.FilePath := do
  buildFileAfterDep (pkg.dir / "out.txt") (← source.fetch) fun _ => IO.FS.writeFile (pkg.dir / "out.txt") "out"
lean_lib D where needs := #[made]
`, required.Dir),
	})
	system(toolchain.Tool("lake"), "--dir", dependency.Dir, "build", "made")
	dependency.Commit()
	p.Remove("lake-manifest.json")
	p.run(0, "scan")
	p.Commit()
	p.run(0, "check")
	if output := p.run(0, "check --verbose --report "+p.out+"/report.json"); strings.Contains(output, "built") {
		t.Errorf("an unchanged check ran Lake:\n%s", output)
	}
	against := "recheck --against " + p.out + "/report.json"
	p.run(0, against)
	p.run(0, against+" --prebuilt proofwidgets --warrant w.json", "`proofwidgets` at ", "`E` at ")
	p.run(0, "verify w.json", "prebuilt E")

	// Without the committed output, the target has to write among its sources.
	dependency.Git("rm", "--quiet", "out.txt", "out.txt.trace")
	dependency.Commit()
	p.Remove("lake-manifest.json")
	p.Remove(".lake/packages/proofwidgets")
	p.run(0, "scan")
	p.Commit()
	p.run(2, against, "the sandbox stopped the build", "out.txt", "--prebuilt")
	p.run(0, against+" --prebuilt proofwidgets")
}
