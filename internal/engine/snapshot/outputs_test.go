package snapshot

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/sys/atomicfile"
)

func TestDamageUnderAnUnknownHash(t *testing.T) {
	for _, trace := range []string{`{"outputs": {"o": ["0123abc.olean"], "i": "4567def.ilean"}}`, `{"outputs": {"o": ["123"]}}`} {
		for age, want := range map[time.Duration]int{time.Hour: 0, -time.Hour: 1} {
			dir, name := t.TempDir(), leanname.Of("P")
			olean, written := filepath.Join(dir, "P.olean"), time.Now().Add(-age)
			for _, err := range []error{
				atomicfile.Write(filepath.Join(dir, "P.trace"), []byte(trace)), atomicfile.Write(olean, []byte("sound")), os.Chtimes(olean, written, written),
			} {
				if err != nil {
					t.Fatal(err)
				}
			}
			taking := &taking{Project: &Project{Jobs: 1, Workspace: lake.Workspace{Toolchain: &lake.Toolchain{}}}, snapshot: &Snapshot{}, built: map[leanname.Name]Module{name: {Name: name, Olean: olean}}}
			taking.stampOutputs()
			if _, damaged, err := taking.examineOutputs(t.Context(), digestMemo{}); err != nil || len(damaged) != want {
				t.Errorf("with %s, an output %v older than its trace gives %q, %v", trace, age, damaged, err)
			}
		}
	}
}
