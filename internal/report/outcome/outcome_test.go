package outcome

import (
	"testing"

	"formal/internal/model/config"
	"formal/internal/report"
)

func TestEvidenceFollowsHowTheSearchEnded(t *testing.T) {
	clean, refuted, stopped := New("a"), New("b"), New("c")
	refuted.Raise(config.Table{Line: 4}, report.Finding{Code: report.CodeDeciderFailed})
	stopped.GiveUp("after %s", report.Count(2, "step"))
	if clean.Evidence != report.NotRefuted || refuted.Evidence != Refuted || stopped.Evidence != report.Unknown {
		t.Errorf("got %s, %s and %s", clean.Evidence, refuted.Evidence, stopped.Evidence)
	}
	if at := refuted.Findings[0].Location.String(); at != "formal.toml:4:0" || stopped.Unfinished != "after 2 steps" {
		t.Errorf("got %s and %q", at, stopped.Unfinished)
	}
}
