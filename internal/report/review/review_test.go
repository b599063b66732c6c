package review

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"formal/internal/dev/gittest"
	"formal/internal/sys/atomicfile"
	"formal/inventory"
)

const promises = `[constant.a]
module = "P.A"
statement = "1 < 2"
negative = "little"

[constant.b]
module = "P.B"
statement = "f 1 = 1"
assumptions = []
binding = "x.go::F"

[claim]
targets = ["b"]
`

// A project is a sealed package in a folder of a repository, with the tag `base` on its first commit.
type project struct {
	*testing.T
	repo gittest.Repo
	root string
}

func newProject(t *testing.T) project {
	repo := gittest.New(t)
	p := project{t, repo, filepath.Join(repo.Dir, "a é")}
	for file, text := range map[string]string{inventory.FileName: promises, "src/P/A.lean": "a", "src/P/B.lean": "b"} {
		p.write(file, text)
	}
	p.seal(nil)
	p.repo.Commit()
	p.repo.Git("tag", "base")
	return p
}

func (p project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p project) write(file, text string) {
	p.must(atomicfile.Write(filepath.Join(p.root, file), []byte(text)))
}

func (p project) remove(file string) { p.must(os.Remove(filepath.Join(p.root, file))) }

func (p project) edit(pairs ...string) {
	p.write(inventory.FileName, strings.NewReplacer(pairs...).Replace(promises))
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// seal writes a lock in which a statement's term is its text without brackets.
func (p project) seal(alter func(*inventory.Lock)) {
	inv, err := inventory.Load(filepath.Join(p.root, inventory.FileName))
	p.must(err)
	lock := &inventory.Lock{
		Rows: map[string]inventory.SealedRow{}, Tables: inv.TableDigests(), Records: map[string]string{"A: B": digest("")},
		Definitions: []inventory.SealedDefinition{{Name: "f", Kind: "definition", Digest: digest("f"), Text: "def f x := x"}},
	}
	for _, row := range inv.Rows {
		term := digest(strings.Trim(row.Statement, "()"))
		lock.Rows[row.Key] = inventory.SealedRow{Row: row.Digest(), Term: term, Meaning: term, Source: filepath.ToSlash(row.Module.File("src", ".lean"))}
	}
	if alter != nil {
		alter(lock)
	}
	p.write(inventory.LockFileName, string(lock.Bytes()))
}

// expect takes each entry as "Kind subject", with a ! before it if it breaks a promise.
func (p project) expect(rev string, mergeBase bool, want ...string) {
	p.Helper()
	report, err := Diff(p.Context(), p.root, rev, mergeBase)
	p.must(err)
	var got []string
	for _, e := range report.Entries {
		got = append(got, map[bool]string{true: "!"}[e.Breaks]+string(e.Kind)+" "+e.Subject)
	}
	if !slices.Equal(got, want) {
		p.Errorf("got %q, want %q", got, want)
	}
}

func TestEditsToTheInventory(t *testing.T) {
	p := newProject(t)
	for _, c := range []struct{ old, now, want string }{
		{"\n", "  # note\r\n", ""},
		{"constant.a", "constant.c", "PromiseRenamed a"},
		{"constant.b", "constant.c", "!TableChanged claim, PromiseRenamed b"},
		{"1 < 2", "1 < 3", "!PromiseReworded a, !StatementWithoutProof a"},
		{"1 < 2", "(1 < 2)", "!PromiseReworded a"},
		{"little", "much", "!PromiseReworded a"},
		{"P.A", "P.B", "PromiseMoved a"},
		{"x.go::F", "x.go::G", "!PromiseChanged b"},
		{`"little"`, "'little'\nbinding = 'x.go::A'", "PromiseChanged a"},
		{"[]", `["propext"]`, "!AssumptionAdmitted propext"},
		{"assumptions = []", "", "!AssumptionAdmitted Quot.sound, !AssumptionAdmitted propext"},
		{`"little"`, "'little'\nassumptions = ['propext']", "AssumptionWithdrawn Quot.sound"},
		{"[claim]", "[allowlist.ax]\n[claim]", "!AssumptionAdmitted ax"},
		{"[claim]", "[constant.c]\nmodule = 'P'\nstatement = 'T'\nassumptions = ['ax']\n[claim]", "PromiseAdded c, AssumptionAdmitted ax"},
		{`["b"]`, `["a"]`, "!TableChanged claim"},
		{"[claim]\ntargets = [\"b\"]", "[model]", "!TableChanged claim, TableChanged model"},
	} {
		p.edit(c.old, c.now)
		p.seal(nil)
		p.expect("base", false, slices.DeleteFunc(strings.Split(c.want, ", "), func(s string) bool { return s == "" })...)
	}
}

func TestEditsToTheLock(t *testing.T) {
	p := newProject(t)
	p.seal(func(l *inventory.Lock) {
		a, b := l.Rows["a"], l.Rows["b"]
		a.Term, a.Meaning, b.Meaning, l.Definitions[0].Digest, l.Records["A: B"] = digest("1"), digest("1"), digest("2"), digest("3"), digest("4")
		l.Rows["a"], l.Rows["b"] = a, b
	})
	p.expect("base", false, "!PromiseChanged a", "!PromiseChanged b", "!DefinitionChanged f", "RecordChanged A: B")
	// A namesake in another module changes nothing.
	p.seal(func(l *inventory.Lock) {
		l.Definitions = append(l.Definitions, inventory.SealedDefinition{Name: "f", Kind: "definition", Digest: digest("3")})
	})
	p.expect("base", false)
	p.seal(func(l *inventory.Lock) { delete(l.Rows, "a") })
	p.expect("base", false, "!SealOutOfDate a")
	p.seal(nil)
	p.edit("P.A", "P.B")
	p.expect("base", false, "!PromiseMoved a", "SealOutOfDate a")
	p.remove(inventory.LockFileName)
	p.remove(inventory.FileName)
	p.expect("base", false, "!LockDeleted inventory.lock", "!PromiseRemoved a", "!PromiseRemoved b", "!TableChanged claim")
}

func TestEachCommitMustTouchTheProofOfWhatItRestates(t *testing.T) {
	p := newProject(t)
	p.edit("1 < 2", "1 < 3")
	p.write("src/P/A.lean", "a2")
	p.write("src/P/B.lean", "b2")
	p.seal(nil)
	p.expect("base", false, "!PromiseReworded a")
	p.repo.Commit()
	p.edit("1 < 2", "1 < 3", "f 1", "f 2")
	p.write("other/P/B.lean", "not the module")
	p.seal(nil)
	p.repo.Commit()
	p.expect("base", false, "!PromiseReworded a", "!PromiseReworded b", "!StatementWithoutProof b")
}

func TestMergeBase(t *testing.T) {
	p := newProject(t)
	p.edit("little", "much")
	p.seal(nil)
	p.repo.Commit()
	p.repo.Git("tag", "ahead")
	p.repo.Git("checkout", "base")
	p.expect("ahead", false, "!PromiseReworded a")
	p.expect("ahead", true)
}

func TestWhatCannotBeCompared(t *testing.T) {
	p := newProject(t)
	p.write(inventory.FileName, "[oops]")
	p.repo.Commit()
	p.edit()
	for rev, says := range map[string]string{"absent": "not a commit", "--all": "not a commit", "base..HEAD": "not a commit", "HEAD": ":inventory.toml:1: unknown key"} {
		if _, err := Diff(t.Context(), p.root, rev, false); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, want %q", rev, err, says)
		}
	}
	if _, err := Diff(t.Context(), filepath.Join(p.root, "src"), "base", false); err == nil || !strings.Contains(err.Error(), "formal add") {
		t.Errorf("no inventory on either side: %v", err)
	}
}

func TestADefinitionThatEntersOrLeavesOnePromiseIsShown(t *testing.T) {
	p := newProject(t)
	sealWith := func(uses string) {
		p.seal(func(l *inventory.Lock) {
			l.Definitions = append(l.Definitions, inventory.SealedDefinition{Name: "g", Kind: "definition", Digest: digest("g"), Text: "def g := 0"})
			a, b := l.Rows["a"], l.Rows["b"]
			a.Uses, b.Uses, b.Meaning = []string{"f", "g"}, []string{uses}, digest(uses)
			l.Rows["a"], l.Rows["b"] = a, b
		})
	}
	sealWith("f")
	p.repo.Commit()
	// Both stay in the lock, under the other row.
	sealWith("g")
	p.expect("HEAD", false, "!PromiseChanged b", "DefinitionAdded g", "DefinitionRemoved f")
}
