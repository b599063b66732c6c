package daemon

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"formal/internal/dev/leantest"
	"formal/internal/engine"
	"formal/internal/report"
	"formal/inventory"
)

// The two proofs are of one length, so that the file's size does not give a save away.
const (
	sound  = "def limit := 3\ntheorem base : limit < 5 := by decide\n"
	holed  = "def limit := 3\ntheorem base : limit < 5 := by  sorry\n"
	side   = "theorem side (p : Prop) : p ∨ ¬p := Classical.em p\n"
	record = "# Choice\n\nWe admit `Classical.choice`.\n"
)

var rows = leantest.Row("top", "P", "limit < 9") + leantest.Row("side", "P.Side", "∀ (p : Prop), p ∨ ¬p") +
	"assumptions = [\"propext\", \"Quot.sound\", \"Classical.choice\"]\nrecord = \"why.md#choice\"\n"

// TestDaemon shares one daemon. Each part leaves the package sound.
func TestDaemon(t *testing.T) {
	s := serve(t, engine.Options{}, map[string]string{
		"P.lean":      "import P.Base\ntheorem top : limit < 9 := Nat.lt_trans base (by decide)\ntheorem loose (a b : Prop) (h : a ↔ b) : a = b := propext h\n",
		"P/Base.lean": sound, "P/Side.lean": side, "why.md": record, inventory.FileName: rows,
	})
	for _, part := range []struct {
		name string
		run  func(served, *testing.T)
	}{
		{"protocol", served.protocol}, {"malformed clients", served.malformedClients}, {"slow clients", served.slowClients},
		{"saved source", served.savedSource}, {"broken source", served.brokenSource},
		{"saved inventory", served.savedInventory}, {"saved record", served.savedRecord}, {"saved lock", served.savedLock},
		{"endless build", served.endlessBuild}, {"cancel", served.cancel},
	} {
		if !t.Run(part.name, func(t *testing.T) { part.run(s, t) }) {
			break
		}
	}
}

func awaitChange(t *testing.T, notice <-chan VerdictsChanged, want VerdictChange) {
	t.Helper()
	select {
	case got := <-notice:
		if !slices.Equal(got.Changes, []VerdictChange{want}) || got.Error != nil {
			t.Fatalf("the news is %+v, not %+v", got, want)
		}
	case <-time.After(leantest.HangLimit):
		t.Fatal("no news of", want)
	}
}

func (s served) listen(t *testing.T) (tester, <-chan VerdictsChanged) {
	notice := make(chan VerdictsChanged, 16)
	c := s.dial(t, Listeners{VerdictsChanged: func(n VerdictsChanged) { notice <- n }})
	c.expectFindings()
	for len(notice) > 0 {
		<-notice
	}
	return c, notice
}

func (s served) savedSource(t *testing.T) {
	c, notice := s.listen(t)
	c.expect("top", report.OK)
	const olean = ".lake/build/lib/lean/P/Base.olean"
	soundOutput := s.read(t, olean)

	s.save(t, "P/Base.lean", holed)
	if f := c.expect("top", report.CodeProofHoleAssumption); f.Findings[0].Cause != "base" {
		t.Errorf("the hole is in `base`, but got %+v", f.Findings)
	}
	awaitChange(t, notice, VerdictChange{"top", report.OK, report.CodeProofHoleAssumption})
	x, err := c.Why(c.ctx, "top", "")
	if err != nil || len(x.Routes) != 1 || report.Chain(x.Routes[0].Path) != "top → base → sorryAx" {
		t.Errorf("why: %+v, %v", x, err)
	}

	// Lake itself would accept the sound output for the holed source.
	leantest.Write(t, s.root, map[string]string{olean: soundOutput})
	c.expectFindings("ProofHoleAssumption top")

	// The notification comes unasked.
	s.save(t, "P/Base.lean", sound)
	awaitChange(t, notice, VerdictChange{"top", report.CodeProofHoleAssumption, report.OK})
	c.expect("top", report.OK)
}

func (s served) brokenSource(t *testing.T) {
	c := s.dial(t, Listeners{})
	c.expect("side", report.OK)
	s.save(t, "P/Side.lean", "\n"+strings.Replace(side, "Classical.em", "nonsense", 1))
	_, err := c.Footprint(c.ctx, "side", "")
	if at := expectError(t, err, string(report.CodeModuleBuildFailed)); at.File != "P/Side.lean" || at.Line != 2 {
		t.Errorf("the error is at %v", at)
	}
	c.expectFindings("TheoremConstantMissing side")

	_, err = c.Footprint(c.ctx, "fresh", "")
	expectError(t, err, CodeUnknownName)
	s.save(t, "P/Side.lean", side+"theorem fresh : True := trivial\n")
	c.expect("fresh", report.OK)
}

func (s served) savedInventory(t *testing.T) {
	c := s.dial(t, Listeners{})
	c.expect("top", report.OK)
	s.save(t, inventory.FileName, strings.Replace(rows, "limit < 9", "limit < 8", 1))
	c.expect("top", report.CodeTheoremStatementDrift)

	s.save(t, inventory.FileName, strings.Replace(rows, "module", "modul", 1))
	_, err := c.Footprint(c.ctx, "top", "")
	if at := expectError(t, err, CodeInventoryInvalid); at.Line != 2 {
		t.Errorf("the error is at %v", at)
	}

	if err := os.Remove(filepath.Join(s.root, inventory.FileName)); err != nil {
		t.Fatal(err)
	}
	_, err = c.Check(c.ctx)
	expectError(t, err, CodeNoInventory)
	if c.expect("top", report.OK).Inventoried {
		t.Error("`top` has a row with no inventory")
	}
	s.save(t, inventory.FileName, rows)
	if !c.expect("top", report.OK).Inventoried {
		t.Error("`top` has no row")
	}
}

func (s served) savedRecord(t *testing.T) {
	c := s.dial(t, Listeners{})
	c.expect("side", report.OK)
	s.save(t, "why.md", strings.Replace(record, "choice`", "chance`", 1))
	c.expect("side", report.CodeAssumptionOutsideAllowlist)
	s.save(t, "why.md", record)
	c.expect("side", report.OK)
}

func (s served) savedLock(t *testing.T) {
	c := s.dial(t, Listeners{})
	if edit, err := c.Accept(c.ctx, "top"); err != nil || len(edit.Refused) > 0 {
		t.Fatalf("seal: %+v, %v", edit, err)
	}
	c.expect("top", report.OK)
	last, err := c.Verdicts(c.ctx, nil)
	if again, _ := c.Verdicts(c.ctx, last); err != nil || again != last || len(last.Value.Failing) > 0 {
		t.Fatalf("the verdicts were %+v, %v, then %+v", last, err, again)
	}
	s.save(t, inventory.LockFileName, regexp.MustCompile(`(term|meaning) = "\w{8}`).ReplaceAllString(s.read(t, inventory.LockFileName), `$1 = "00000000`))
	c.expect("top", report.CodeTheoremStatementDrift)
	if now, err := c.Verdicts(c.ctx, last); err != nil || len(now.Value.Failing) == 0 || now.Value.Failing[0].Name != "top" {
		t.Errorf("the verdicts are still %+v, %v", now, err)
	}
	if err := os.Remove(filepath.Join(s.root, inventory.LockFileName)); err != nil {
		t.Fatal(err)
	}
	c.expect("top", report.OK)
}

func (s served) endlessBuild(t *testing.T) {
	c, notice := s.listen(t)
	c.expect("top", report.OK)
	endless, started := leantest.Endless(t)
	s.save(t, "P/Side.lean", side+endless)
	hasEnded := started()

	// The edit does not reach `top`, so its answer waits for no build.
	c.expect("top", report.OK)

	s.wire(t).flood()

	// Another client is waiting for the verdicts of this build.
	s.wire(t).cancelledCheck(func() {})
	if c.expect("top", report.OK); hasEnded() {
		t.Error("one client's cancel ended the check for all")
	}

	s.save(t, "P/Side.lean", strings.Replace(side, "Classical.em p", "sorry", 1))
	awaitChange(t, notice, VerdictChange{"side", report.OK, report.CodeProofHoleAssumption})
	leantest.Await(t, "the overtaken build to end", hasEnded)
	s.save(t, "P/Side.lean", side)
	c.expectFindings()
}

func (w wire) cancelledCheck(meanwhile func()) {
	w.t.Helper()
	w.send(`{"jsonrpc":"2.0","id":"slow","method":"formal/check"}`)
	meanwhile()
	w.send(`{"jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":"slow"}}`)
	w.expectError(-32800, "RequestCancelled")
}

// The build is the request's own if that comes first, and otherwise the daemon's.
func (s served) cancel(t *testing.T) {
	leantest.Await(t, "earlier clients to leave", func() bool { return s.status().Clients == 0 })
	w := s.wire(t)
	for _, requestFirst := range []bool{true, false} {
		endless, started := leantest.Endless(t)
		s.save(t, "P/Side.lean", side+endless)
		if !requestFirst {
			started()
		}
		var hasEnded func() bool
		w.cancelledCheck(func() { hasEnded = started() })
		leantest.Await(t, "Lean to end", hasEnded)
		// This needs the engine, which a second try at the build would hold.
		w.send(`{"jsonrpc":"2.0","id":1,"method":"formal/file","params":{"file":"None.lean"}}`)
		w.expectError(-32803, CodeUnknownName)
	}
	s.save(t, "P/Side.lean", side)
	s.dial(t, Listeners{}).expectFindings()
}
