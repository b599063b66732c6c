package lsp_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"formal/internal/dev/leantest"
	"formal/internal/engine"
	"formal/internal/live/daemon"
	"formal/internal/live/lsp"
	"formal/internal/live/lsp/lsptest"
	"formal/internal/report"
	"formal/inventory"
)

const (
	base = "def limit := 3\n/- 𝔽𝔽 -/ theorem base : limit < 5 := by decide\n"
	main = `import P.Base
theorem mid : limit < 7 := Nat.lt_trans base (by decide)
/- 𝔽 -/ theorem top𝔽 : limit < 9 := Nat.lt_trans mid (by decide)
/-- Leaves open: all else. -/
theorem told (a b : Prop) (h : a ↔ b) : a = b := propext h
theorem untold : 1 = 1 := rfl
`
	hole        = " ProofHoleAssumption formal"
	provisional = hole + " (provisional)"
)

var (
	rows     = leantest.Row("top𝔽", "P", "limit < 9")
	topName  = find(main, "«top𝔽»")
	baseName = find(base, "theorem «base»")
	lenses   = object{"textDocument": object{"codeLens": object{}}}
)

// A workspace is a package with its files open. Each part of the test leaves it sound.
type workspace struct {
	root             string
	main, base, rows buffer
}

func TestServer(t *testing.T) {
	t.Parallel()
	root := leantest.Package(t, map[string]string{"P.lean": main, "P/Base.lean": base, inventory.FileName: rows})
	s := start(t, lsp.Options{Unsaved: 1}, lenses)
	s.file(t, root, "P.lean").open()
	s.file(t, root, inventory.FileName).open()
	for _, part := range []struct {
		name string
		run  func(workspace, *testing.T)
	}{
		{"hover and lens", workspace.hoverAndLens}, {"inventory", workspace.inventory}, {"unsaved", workspace.unsaved},
		{"saved hole", workspace.savedHole}, {"actions", workspace.actions}, {"another package", workspace.anotherPackage},
	} {
		if !t.Run(part.name, func(t *testing.T) {
			part.run(workspace{root, s.file(t, root, "P.lean"), s.file(t, root, "P/Base.lean"), s.file(t, root, inventory.FileName)}, t)
		}) {
			return
		}
	}
	if err := s.Call(s.ctx, "shutdown", nil, nil); err != nil {
		t.Fatal(err)
	}
	_ = s.Notify("exit", nil)
	if err := <-s.ended; err != nil {
		t.Error(err)
	}
}

type lens struct {
	Range   lsptest.Range
	Command struct{ Title string }
}

func (b buffer) expectLenses(want ...string) []lens {
	b.t.Helper()
	got := ask[[]lens](b, "codeLens", nil)
	if !slices.EqualFunc(got, want, func(l lens, title string) bool { return l.Command.Title == title }) {
		b.t.Fatalf("the lenses should be %q, but are %+v", want, got)
	}
	return got
}

func (w workspace) hoverAndLens(t *testing.T) {
	w.main.expectHover(topName, "`top𝔽`: ok\n", "limit < 9", "no axiom")
	w.main.expectHover(find(main, "theorem «told»"), "ok (no row)", "Rests on `propext`")
	w.main.expectHover(find(main, "lt_trans «mid»"), "`mid`", "limit < 7")
	w.main.expectHover(find(main, "lt_trans «base»"), "`base`", "limit < 5")
	if got := ask[any](w.main, "hover", object{"position": lsptest.Position{Line: 99}}); got != nil {
		t.Errorf("a hover past the end: %v", got)
	}
	got := w.main.expectLenses("ok (no row) · no axiom", "ok · no axiom", "ok (no row) · propext", "ok (no row) · no axiom")
	if got[1].Range != topName || w.main.Offers["inlayHintProvider"] != false {
		t.Errorf("the lens is at %v, and the server offers %v", got[1].Range, w.main.Offers)
	}
}

func (w workspace) inventory(t *testing.T) {
	if got := ask[lsptest.Location](w.rows, "definition", object{"position": find(rows, "«top»").Start}); got.URI != lsp.URI(w.main.path) || got.Range != topName {
		t.Errorf("the definition is at %+v", got)
	}
	w.rows.expectHover(find(rows, `«[constant."top𝔽"]»`), "`top𝔽`: ok\n")

	typing := rows + "[claim]\ntargets = [\"top𝔽\", \"unt\"]\n"
	w.rows.Change(w.rows.path, typing)
	items := ask[struct {
		Items []struct {
			TextEdit struct {
				Range   lsptest.Range
				NewText string
			}
		}
	}](w.rows, "completion", object{"position": find(typing, `"«unt»"`).End}).Items
	if len(items) != 1 || items[0].TextEdit.NewText != `"untold"` || items[0].TextEdit.Range != find(typing, `«"unt"»`) {
		t.Errorf("the completions are %+v", items)
	}

	misspelt := strings.Replace(rows, "module", "modul", 1)
	w.rows.Change(w.rows.path, misspelt)
	w.rows.await("2 InventoryInvalid formal (provisional)")
	w.rows.save(misspelt)
	w.rows.await("2 InventoryInvalid formal")
	w.rows.save(strings.Replace(rows, "limit < 9", "limit < 8", 1))
	w.rows.await("1 TheoremStatementDrift formal")
	w.main.await("3 TheoremStatementDrift formal")
	w.rows.save(rows)
	w.rows.await()
	w.main.await()
}

func (w workspace) unsaved(t *testing.T) {
	holed := "\n" + strings.Replace(main, "Nat.lt_trans base (by decide)", "sorry", 1) + "theorem secretDraft : 2 < 3 := by native_decide\ndef last := 1\n/- open"
	w.main.Change(w.main.path, holed)
	found := w.main.await("3"+provisional, "4"+provisional, "8 NativeEvaluationAssumption formal (provisional)")
	if top := found[1]; found[0].Range != find(holed, "«sorry»") || top.Range != find(holed, "«top𝔽»") || !strings.Contains(top.Message, "top𝔽 → mid → sorryAx") {
		t.Errorf("got %+v", found)
	}
	w.main.expectHover(find(holed, "«top𝔽»"), "ProofHoleAssumption (provisional)", "`sorryAx`")
	w.main.expectHover(find(holed, "theorem «told»"), "`told`: provisional\n")
	if got := ask[[]lens](w.main, "codeLens", nil); len(got) != 5 || got[1].Command.Title != "ProofHoleAssumption (provisional) · sorryAx" {
		t.Errorf("the lenses are %+v", got)
	}
	if offered := ask[[]action](w.main, "codeAction", object{"range": find(holed, "«secretDraft»")}); len(offered) > 0 {
		t.Errorf("unsaved text has actions: %+v", offered)
	}

	// The server shares its daemon. A new engine has only the cache and the files to go by.
	client, err := daemon.Dial(w.main.ctx, w.root, daemon.Listeners{})
	w.main.must(err)
	defer client.Close()
	e, err := engine.Open(engine.Options{Root: w.root})
	w.main.must(err)
	defer e.Close()
	for _, auditor := range []daemon.Auditor{client, e} {
		if result, err := auditor.Check(w.main.ctx); err != nil || result.Constants[0].Verdict != report.OK {
			t.Errorf("unsaved text reached a report: %+v, %v", result, err)
		}
		if x, err := auditor.Why(w.main.ctx, "secretDraft", "P"); err == nil || !strings.Contains(err.Error(), "there is no constant") {
			t.Errorf("unsaved text reached the cache: %+v, %v", x, err)
		}
	}
	w.main.Change(w.main.path, main)
	w.main.await()
	w.main.expectHover(topName, "`top𝔽`: ok\n")
}

func (w workspace) savedHole(t *testing.T) {
	edited := main + "-- unsaved\n"
	w.main.Change(w.main.path, edited)
	w.main.expectHover(topName, "provisional", "no axiom")

	// Something other than the editor writes the import.
	w.base.must(os.WriteFile(w.base.path, []byte(strings.Replace(base, "by decide", "sorry", 1)), 0o644))
	if got := ask[[]lens](w.main, "codeLens", nil); len(got) > 0 && !strings.Contains(got[0].Command.Title, "sorryAx") {
		t.Errorf("a result from before the save: %+v", got)
	}
	w.main.await("2"+provisional, "3"+provisional)

	w.main.Change(w.main.path, main)
	found := w.main.await("2"+hole, "3"+hole)
	var path []lsptest.Location
	for _, step := range found[1].RelatedInformation {
		path = append(path, step.Location)
	}
	want := []lsptest.Location{
		{URI: lsp.URI(w.main.path), Range: topName}, {URI: lsp.URI(w.main.path), Range: find(main, "theorem «mid»")}, {URI: lsp.URI(w.base.path), Range: baseName},
	}
	if found[1].Range != topName || !slices.Equal(path, want) {
		t.Errorf("the theorem's diagnostic is %+v", found[1])
	}
	if found[0].Severity != 2 || found[1].Severity != 1 {
		t.Errorf("only a promise is an error, but got %+v", found)
	}
	if cause := w.base.await("2" + hole)[0]; cause.Range != find(strings.Replace(base, "by decide", "sorry", 1), "«sorry»") || !strings.Contains(cause.Message, "⊢ LT.lt limit") {
		t.Errorf("the root cause is %+v", cause)
	}
	w.rows.await("1" + hole)

	w.base.must(os.WriteFile(w.base.path, []byte(base), 0o644))
	for _, b := range []buffer{w.main, w.base, w.rows} {
		b.await()
	}
}

func (w workspace) actions(t *testing.T) {
	told, addTold := find(main, "theorem «told»"), "Add a row for `told` to inventory.toml"
	w.rows.Change(w.rows.path, rows+"# unsaved\n")
	if err := w.main.act(told, addTold); err == nil || w.rows.saved() != rows {
		t.Fatalf("an inventory with unsaved edits was written: %v", err)
	}
	w.rows.Tell("didClose", w.rows.path)
	w.main.must(w.main.act(told, addTold))
	w.main.expectHover(told, "`told`: ok\n")

	drifted := strings.Replace(main, "(h : a ↔ b) : a = b := propext h", "(h : a = b) : a = b := h", 1)
	w.main.save(drifted)
	w.main.await("5 TheoremStatementDrift formal")
	w.main.must(w.main.act(told, "Accept the drift of `told`"))
	w.main.await()
	if !strings.Contains(w.rows.saved(), "a = b → a = b") {
		t.Errorf("the row was not updated:\n%s", w.rows.saved())
	}

	w.main.must(w.main.act(find(drifted, "«untold»"), "Add a row for `untold` to inventory.toml"))
	w.main.await("6 TheoremWithoutNegativeSpace formal")

	// The row that was sealed is edited by hand.
	w.rows.open()
	text, _, _ := strings.Cut(w.rows.saved(), `[constant."untold"]`)
	w.rows.save(strings.Replace(text, "a = b → a = b\"", "a = b → a = b\"\nopen = [\"Nat\"]", 1))
	broken := w.rows.await("1 InventorySealBroken formal")[0]
	w.rows.must(w.rows.act(broken.Range, "Seal the change to `told`"))
	w.rows.await()
}

func (w workspace) anotherPackage(t *testing.T) {
	const text = "theorem top𝔽 : 1 = 2 := sorry\r\n"
	// It has no inventory, and the editor knows it through a link.
	link := filepath.Join(t.TempDir(), "a link")
	w.main.must(os.Symlink(leantest.Package(t, map[string]string{"P.lean": text}), link))
	other := w.main.file(t, link, "P.lean")
	other.open()
	other.expectHover(find(text, "«top𝔽»"), "ProofHoleAssumption (no row)")
	other.await("1" + hole)
	other.must(other.act(find(text, "«top𝔽»"), "Add a pending row for `top𝔽` to inventory.toml"))
	other.await("1 TheoremWithoutNegativeSpace formal")
	other.expectHover(find(text, "«top𝔽»"), "`top𝔽`: TheoremWithoutNegativeSpace")
	w.main.expectHover(topName, "`top𝔽`: ok\n")
	other.Tell("didClose", other.path)
	other.await()
}
