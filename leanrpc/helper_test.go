package leanrpc

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"testing"
	"time"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
)

func TestProgressKeepsALongImportAlive(t *testing.T) {
	t.Parallel()
	frame := func(fields string) string {
		body := `{"jsonrpc":"2.0",` + fields + "}"
		return fmt.Sprintf(`printf 'Content-Length: %d\r\n\r\n%s'`, len(body), body)
	}
	// It works for twice as long as it may be silent.
	script := fmt.Sprintf("read line; %s; until read line && case $line in *Content-Length*) ;; *) false; esac; do :; done; for i in $(seq 30); do sleep 0.2; %s; done; %s; sleep 60",
		frame(fmt.Sprintf(`"id":0,"result":{"protocol":%d}`, ProtocolVersion)), frame(`"method":"progress","params":{}`), frame(`"id":1,"result":null`))
	h, err := start(t.Context(), exec.Command("sh", "-c", script), "", Limits{Silence: 3 * time.Second})
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()
	if err := (&Reader{h}).Import(t.Context(), "", nil, nil, false, false); err != nil {
		t.Error(err)
	}
}

func TestAReaderIsNeverSilentForManyModules(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Lean")
	}
	t.Parallel()
	toolchain, err := lake.FindToolchain(t.Context(), ".")
	if err != nil {
		t.Fatal(err)
	}
	s := &Supervisor{Toolchain: toolchain, Jobs: 1, Limits: Limits{Silence: time.Hour, Reading: time.Hour}, Announce: func(error) {}}
	defer s.Close()
	reader, err := s.Reader(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	progressOf := func(method string, params object) (count int) {
		err := reader.call(t.Context(), method, params, nil, func(name string, _ json.RawMessage) error {
			if name == "progress" {
				count++
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		return count
	}
	root := leanname.Of("Init", "Data")
	if count := progressOf("import", object{"library": toolchain.LibDir(), "roots": []Name{root}}); count < 100 {
		t.Errorf("an import reports progress %d times, and not for each of Lean's extensions", count)
	}
	// It has hundreds of imports, which are all new to the reader.
	if count := progressOf("read", object{"rows": []Question{{Ref: Ref{Module: root}}}}); count < 4 {
		t.Errorf("reading in one module reports progress %d times", count)
	}
}
