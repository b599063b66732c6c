//go:build unix

package released

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"formal/allowlist"
	"formal/internal/report/review"
	"formal/internal/sys/lists"
	"formal/inventory"
)

func TestV1FilesAreUntouched(t *testing.T) {
	for folder, want := range map[string]string{"package": "e935ffcd92f89b1f1104553443207c58c6c1c696", "upstream": "8f2e1ef0f1a23f6f4bece5114e726b1c7318b4f4"} {
		if got := commitCopy(t, folder).Git("rev-parse", "HEAD"); got != want {
			t.Errorf("%s/%s was edited: it makes commit %s; restore it", v1, folder, got)
		}
	}
}

func TestV1DigestsThatNeedNoLean(t *testing.T) {
	root := filepath.Join(v1, "package")
	inv, lock := must(inventory.Load(filepath.Join(root, inventory.FileName))), must(inventory.LoadLock(filepath.Join(root, inventory.LockFileName)))
	if len(inv.Rows) != 30 || len(lock.Rows) != 30 || len(lock.Records) != 4 {
		t.Fatalf("read %d rows, %d sealed rows and %d records", len(inv.Rows), len(lock.Rows), len(lock.Records))
	}
	for _, row := range inv.Rows {
		if row.Digest() != lock.Rows[row.Name.String()].Row {
			t.Errorf("the digest of row %s has moved", row.Key)
		}
	}
	if got := inv.TableDigests(); !reflect.DeepEqual(got, lock.Tables) {
		t.Errorf("the tables' digests are %v, and were %v", got, lock.Tables)
	}
	for citation, want := range lock.Records {
		if must(allowlist.NewRecords(root).Section(citation)).Digest != want {
			t.Errorf("the digest of record %q has moved", citation)
		}
	}
}

func TestV1LockAndBaseline(t *testing.T) {
	if testing.Short() {
		t.Skip("needs Lean")
	}
	c := newCheckout(t)
	c.run(0, "check --locked", "inventory: sealed", "30 of 30 rows passed")
	c.run(0, "scan", "2 root causes in the baseline")

	// None of these changes a meaning.
	c.replace("Frozen/Terms.lean", `"the list is empty"`, `"no first item"`)
	c.replace("Frozen/Terms.lean", "⟨3, by decide⟩", "⟨3, by omega⟩")
	c.replace("Frozen/Terms.lean", "double", "twice")
	c.replace("Frozen/Types.lean", "def Colour.warm", "def Colour.cold : Colour → Bool\n  | .red => false\n  | _ => true\ndef Colour.warm")
	c.run(0, "check --locked", "30 of 30 rows passed")

	// Each of these changes one, beneath a statement whose text stays the same.
	var want []string
	for _, edit := range []struct{ file, old, text, row string }{
		{"Frozen/Terms.lean", "(α × β × γ)", "(β × α × γ)", "Terms.universes"},
		{"Frozen/Terms.lean", "⟨3, by omega⟩", "⟨4, by omega⟩", "Terms.proofs"},
		{"Frozen/Terms.lean", "n + n", "n * n", "Terms.bindings"},
		{"Frozen/Terms.lean", "+ b + c) b", "+ c + c) b", "Terms.sharing"},
		{"Frozen/Terms.lean", "n < 9", "n < 10", "Terms.panics"},
		{"Frozen/Terms.lean", "211457", "211458", "Terms.numbers"},
		{"Frozen/Terms.lean", `\x1f`, `\x1e`, "Terms.strings"},
		{"Frozen/Terms.lean", "inner : Nat := 16", "inner : Nat := 8 + 8", "Terms.names"},
		{"Frozen/Types.lean", `"a", 'b'`, `"a", 'c'`, "Types.matchers"},
		{"Frozen/Types.lean", "(acc + 1)", "(acc + 2)", "Types.recursion"},
		{"Frozen/Types.lean", "y < 100", "y < 101", "Types.structures"},
		{"Frozen/Types.lean", "(rest : Forest α)", "(rest more : Forest α)", "Types.mutuals"},
		{"Frozen/Types.lean", "sealed : Nat := 21", "sealed : Nat := 22", "Types.traits"},
		{"Frozen/Assumed.lean", ":= 64", ":= 65", "Assumed.admitted"},
		{"Frozen/Right.lean", ":= 2", ":= 1", "Clash.onRight"},
		{"Frozen/Raw.lean", ".imax u (.max w v)", ".max u (.max w v)", "Raw.universes"},
		{"Frozen/Raw.lean", "mkRawNatLit 33", "mkRawNatLit 34", "Raw.terms"},
		{"local/Local.lean", "n + Local.step", "n * Local.step", "Assumed.byPath"},
		{upstream + "/Upstream.lean", "base + n", "base * n", "Assumed.byGit"},
	} {
		c.replace(edit.file, edit.old, edit.text)
		want = append(want, "DefinitionDrift "+edit.row)
	}
	c.replace("inventory.toml", "∨ ¬p\"\nnegative = \"Leaves open: all else.", "∨ ¬p\"\nnegative = \"Leaves open: nothing.")
	want = append(want, "InventorySealBroken Assumed.classical")
	slices.Sort(want)
	if got := c.findings("check --locked"); !slices.Equal(got, want) {
		t.Errorf("found\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}

	c.replace("Frozen/Draft.lean", "Draft.hole.symm", "sorry")
	c.run(1, "scan", "error(ProofHoleAssumption): a `sorry` in `Draft.inherits`")
}

func TestV1LockIsUpgraded(t *testing.T) {
	if testing.Short() {
		t.Skip("needs Lean")
	}
	c := newCheckout(t)
	lock := func() string { return string(must(os.ReadFile(filepath.Join(c.Dir, inventory.LockFileName)))) }
	differences := func(status int, want ...string) {
		t.Helper()
		var result review.Report
		must(0, json.Unmarshal([]byte(c.run(status, "diff HEAD --format json")), &result))
		if got := lists.Map(result.Entries, func(e review.Entry) string { return string(e.Kind) + " " + e.Subject }); !slices.Equal(got, want) {
			t.Errorf("the differences are %q, not %q", got, want)
		}
	}
	if c.run(0, "seal", "Wrote"); !strings.Contains(lock(), "\nversion = 2\n") {
		t.Fatalf("the lock was not upgraded:\n%s", lock())
	}
	c.run(0, "check --locked", "30 of 30 rows passed")
	c.run(0, "seal", "up to date")
	differences(0)

	// A renamed helper outdates no digest, not even those that are kept of version 1.
	const helper = "go n 0 where\n  go : Nat → Nat → Nat | 0, a => a | k + 1, a => go k (a + 2)"
	c.replace("Frozen/Types.lean", helper, strings.ReplaceAll(helper, "go ", "loop "))
	c.run(0, "check --locked", "30 of 30 rows passed")
	c.Git("checkout", "Frozen/Types.lean")

	// A change is seen whether it is accepted after the upgrade, or with it.
	c.replace("Frozen/Right.lean", ":= 2", ":= 1")
	c.run(0, "seal --accept")
	differences(1, "PromiseChanged Clash.onRight", "DefinitionChanged Clash.side")
	c.Git("checkout", inventory.LockFileName)
	if c.run(1, "seal", "DefinitionDrift"); !strings.Contains(lock(), "\nversion = 1\n") {
		t.Fatal("a seal that did not pass upgraded the lock")
	}
	c.run(0, "seal --accept Clash.onRight")
	differences(1, "PromiseChanged Clash.onRight", "DefinitionChanged Clash.side")
}

func TestV1Corpus(t *testing.T) {
	c := newCheckout(t)
	// The one fresh case of this seed agrees, so only the corpus can find the faults.
	const run = "differential --seed 1 --cases 1"
	c.run(1, run, "error(ReferenceModelDrift)", "case:  400", "error(ProtocolConformanceDrift)", `\xff`)
	c.replace("formal.toml", "4[0-9][0-9]", "never")
	c.replace("formal.toml", "not-utf8", "never")
	if output := c.run(0, run); strings.Count(output, "and 1 from the corpus") != 2 {
		t.Errorf("the corpora were not replayed:\n%s", output)
	}
	c.Git("checkout", "formal.toml")
	c.Remove("corpus")
	c.run(0, run)
}

func TestV1Warrant(t *testing.T) {
	c := newCheckout(t)
	c.Write(map[string]string{"warrant.json": string(must(os.ReadFile(filepath.Join(v1, "warrant.json"))))})
	c.run(0, "verify warrant.json", "the warrant is intact and describes this tree")
	c.replace("Frozen/Left.lean", ":= 1", ":= 3")
	c.run(1, "verify warrant.json", "changed: Frozen/Left.lean")
	c.Git("checkout", "Frozen")
	c.replace("warrant.json", `"replay": "dependencies"`, `"replay": "all"`)
	c.run(1, "verify warrant.json", "does not match its SHA-256")
}
