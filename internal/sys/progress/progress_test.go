package progress

import (
	"strings"
	"testing"
	"time"
)

func TestATerminalGetsABarAndALogGetsLines(t *testing.T) {
	for terminal, want := range map[bool]string{
		true:  eraseLine + "compiling" + eraseLine + "[======                  ] 1/4 building" + eraseLine,
		false: "formal: compiling\nformal: building: 1/4\n",
	} {
		var out strings.Builder
		meter := New(&out, terminal)
		meter.Update("compiling", 0, 0)
		meter.last = time.Now().Add(time.Hour)
		meter.Update("too soon", 1, 4)
		meter.last = time.Time{}
		meter.Update("building", 1, 4)
		meter.Clear()
		if out.String() != want {
			t.Errorf("got %q, want %q", &out, want)
		}
	}
}
