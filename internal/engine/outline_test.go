package engine_test

import (
	"crypto/rand"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"formal/internal/dev/leantest"
	"formal/internal/engine"
	"formal/internal/report"
)

func TestATextIsReadAgainOnlyIfMoreThanProofsChanged(t *testing.T) {
	t.Parallel()
	base := `def two := 2
def three := 3
theorem two_pos : 0 < two := by decide
notation "few" => two
-- Keeps the results of earlier runs of this test out of it.
def unique := "` + rand.Text() + "\"\n"
	root := leantest.Package(t, map[string]string{
		"P/Base.lean":    base,
		"P.lean":         "import P.Base\ntheorem top : 0 < two := two_pos\n",
		"inventory.toml": "[constant.top]\nmodule = \"P\"\nstatement = \"0 < few\"\nnegative = \"Leaves open: all else.\"\n",
	})
	for _, edit := range []struct {
		old, new  string
		readAgain bool
		verdict   report.Code
	}{
		{"", "", true, report.OK},
		{"by decide", "by\n  -- longer\n  unfold two\n  omega", false, report.OK},
		{"omega", "sorry", false, report.CodeProofHoleAssumption},
		{"=> two", "=> three", true, report.CodeTheoremStatementDrift},
	} {
		base = strings.Replace(base, edit.old, edit.new, 1)
		leantest.Write(t, root, map[string]string{"P/Base.lean": base})
		var read atomic.Bool
		result := check(t, engine.Options{Root: root, Progress: func(stage string, _, _ int) {
			read.CompareAndSwap(false, stage == "reading statements")
		}})
		if top := result.Constants[0]; top.Name != "top" || top.Verdict != edit.verdict || read.Load() != edit.readAgain {
			t.Errorf("after %q: %s is %s, read again: %v", edit.new, top.Name, top.Verdict, read.Load())
		}
		if fresh := check(t, engine.Options{Root: root, NoCache: true}); !reflect.DeepEqual(result, fresh) {
			t.Errorf("after %q: cached\n%+v\nuncached\n%+v", edit.new, result, fresh)
		}
	}
}
