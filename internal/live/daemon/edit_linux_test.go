package daemon

import (
	"testing"

	"formal/internal/dev/leantest"
	"formal/internal/engine"
	"formal/internal/report"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
)

func TestAcceptWorksWhereALockIsRequired(t *testing.T) {
	const theorem = "\ntheorem top : 0 < limit := by decide\n"
	s := serve(t, engine.Options{Locked: true}, map[string]string{"P.lean": "def limit := 3" + theorem, "inventory.toml": leantest.Row("top", "P", "0 < limit")})
	c := s.dial(t, Listeners{})
	accept := func() {
		t.Helper()
		if edit, err := c.Accept(c.ctx, "top"); err != nil || len(edit.Refused) > 0 {
			t.Fatalf("got %+v, %v", edit, err)
		}
		c.expectFindings()
	}
	c.expectFindings("InventorySealBroken ")
	accept()
	s.save(t, "P.lean", "def limit := 4"+theorem)
	c.expect("top", report.CodeDefinitionDrift)
	accept()
}

func TestRequestsAndFailuresAreLogged(t *testing.T) {
	core, logs := observer.New(zap.DebugLevel)
	c := serve(t, engine.Options{Log: zap.New(core)}, map[string]string{"P.lean": "theorem top : True := trivial\n"}).dial(t, Listeners{})
	c.expect("top", report.OK)
	_, err := c.Why(c.ctx, "tpo", "")
	expectError(t, err, CodeUnknownName)
	for message, subject := range map[string]string{"request": "top", "request failed": "tpo"} {
		if logs.FilterMessage(message).FilterField(zap.String("subject", subject)).Len() == 0 {
			t.Errorf("no %q for %s in %v", message, subject, logs.All())
		}
	}
}
