package explore

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"formal/internal/lean/leanname"
	"formal/internal/model/config"
	"formal/internal/report"
	"formal/internal/report/outcome"
	"formal/internal/sys/proc"

	"go.uber.org/zap"
)

// A walk on a square grid, one step right or up at a time.
const grid = `import Size
structure Point where
  x : Nat
  y : Nat
  deriving DecidableEq, Repr

inductive Move | right | up
  deriving Repr

def origin : Point := ⟨0, 0⟩
def moves (p : Point) : List Move := (if p.x + 1 < size then [.right] else []) ++ (if p.y + 1 < size then [.up] else [])
def «end» (p : Point) : Move → Point
  | .right => { p with x := p.x + 1 }
  | .up => { p with y := p.y + 1 }
def inside (p : Point) : Bool := p.x < size && (p.x < 30 || panic! "off the map")
def Dry (p : Point) : Prop := p ≠ ⟨size - 1, 12⟩ ∨ size ≠ 13
`

// Every state collides, and == calls all states equal.
const colliding = `import Grid
instance : Hashable Point := ⟨fun _ => 0⟩
instance : BEq Point := ⟨fun _ _ => true⟩
`

func needLean(t *testing.T) {
	if testing.Short() {
		t.Skip("needs Lean")
	}
	t.Parallel()
}

type walk struct {
	*testing.T
	root  string
	model config.Explore
}

func newWalk(t *testing.T, module, size string) *walk {
	needLean(t)
	w := &walk{T: t, root: t.TempDir(), model: config.Explore{
		Table: config.Table{Name: "grid", Line: 4}, Module: leanname.Of(module),
		Initial: leanname.Of("origin"), Enabled: leanname.Of("moves"), Step: leanname.Of("end"),
		Invariants: []leanname.Name{leanname.Of("inside"), leanname.Of("Dry")}, MaxStates: 1e6, Budget: time.Minute,
	}}
	w.write("lakefile.toml", "name = \"walk\"\n[[lean_lib]]\nname = \"Grid\"\nroots = [\"Size\", \"Grid\", \"Colliding\"]\n")
	w.write("Size.lean", "def size := "+size)
	w.write("Grid.lean", grid)
	w.write("Colliding.lean", colliding)
	return w
}

func (w *walk) write(name, text string) {
	if err := os.WriteFile(filepath.Join(w.root, name), []byte(text), 0o644); err != nil {
		w.Fatal(err)
	}
}

func (w *walk) try() (*Result, error) {
	return Run(w.Context(), outcome.Workspace{Root: w.root, Progress: func(string, int, int) {}, Log: zap.NewNop()}, w.model)
}

func (w *walk) expect(evidence report.Evidence, ending Ending, states, depth int) *Result {
	w.Helper()
	r, err := w.try()
	if err != nil {
		w.Fatal(err)
	}
	if r.Evidence != evidence || r.Ending != ending || r.Exhausted != (ending == Exhausted) || r.States != states || r.Depth != depth {
		w.Fatalf("result = %+v, want %s, %s, %d states, depth %d", r, evidence, ending, states, depth)
	}
	return r
}

// A state holds a function, so only its key can be compared.
const keyed = `structure Tally where
  count : Nat
  limit : Unit → Nat
instance : Repr Tally := ⟨fun t _ => repr t.count⟩
def origin : Tally := ⟨0, fun _ => 2⟩
def moves (_ : Tally) : List Bool := [true, false]
def «end» (t : Tally) (up : Bool) : Tally := { t with count := if up then min (t.count + 1) (t.limit ()) else t.count % 2 }
def key (t : Tally) := t.count
def Grows (t : Tally) (_ : Bool) (next : Tally) : Prop := t.count ≤ next.count
`

func TestAStepToAKnownStateIsHeldToItsInvariant(t *testing.T) {
	w := newWalk(t, "Grid", "1")
	w.write("Grid.lean", keyed)
	w.model.Key, w.model.Invariants, w.model.StepInvariants = leanname.Of("key"), nil, []leanname.Name{leanname.Of("Grows")}
	r, err := w.try()
	if err != nil || r.Ending != Violated || r.States != 3 || fmt.Sprint(r.Trace, r.Broken, r.State) != "[true true false] [Grows]0" {
		t.Errorf("result = %+v, %v", r, err)
	}
}

func TestCollisionsHideNothingAndLimitsAreExact(t *testing.T) {
	w := newWalk(t, "Colliding", "10")
	if r := w.expect(report.NotRefuted, Exhausted, 100, 18); r.DriverReused || r.Transitions != 180 {
		t.Errorf("result = %+v", r)
	}
	w.model.MaxDepth, w.model.MaxStates = 18, 100
	if !w.expect(report.NotRefuted, Exhausted, 100, 18).DriverReused {
		t.Error("the driver was compiled again")
	}
	w.model.MaxDepth = 3
	w.expect(report.NotRefuted, MaxDepth, 10, 3)
	w.model.MaxDepth, w.model.MaxStates, w.model.Exhaustive = 0, 99, true
	w.expect(report.Unknown, MaxStates, 99, 17)
	w.model.Budget = time.Nanosecond
	w.expect(report.Unknown, Budget, 0, 0)
}

func TestAViolationAndThenAnEditOfAFileThatAnImportIncludes(t *testing.T) {
	w := newWalk(t, "Grid", `(include_str "size.txt").length`)
	w.write("size.txt", strings.Repeat(".", 13))
	r := w.expect(outcome.Refuted, Violated, 169, 24)
	f := r.Findings[0]
	if f.Code != report.CodeProtocolInvariantViolated || f.Cause != "Dry" || f.Location.Line != 4 || r.State != "{ x := 12, y := 12 }" ||
		!slices.Equal(r.Trace, slices.Concat(slices.Repeat([]string{"Move.right"}, 12), slices.Repeat([]string{"Move.up"}, 12))) {
		t.Errorf("result = %+v", r)
	}
	// Compiled Lean would go on after the panic, and take the invariant for false.
	w.write("size.txt", strings.Repeat(".", 40))
	if _, err := w.try(); err == nil || !strings.Contains(err.Error(), "off the map") {
		t.Errorf("a panic gave %v", err)
	}
}

func TestModelsThatDoNotCompile(t *testing.T) {
	w := newWalk(t, "Grid", "3")
	w.model.Invariants = []leanname.Name{leanname.Of("absent")}
	if _, err := w.try(); err == nil || !strings.Contains(err.Error(), "formal.toml:4: model `grid`") || !strings.Contains(err.Error(), "`absent`") {
		t.Errorf("an unknown invariant gave %v", err)
	}
	w.write("Size.lean", "def size : Nat := true")
	if _, err := w.try(); err == nil || !strings.Contains(err.Error(), "Size.lean:1") {
		t.Errorf("a broken module gave %v", err)
	}
}

func TestTheModelsOwnOutputIsNotTakenForARecord(t *testing.T) {
	record := func(kind, text, numbers string) string {
		return fmt.Sprintf("formal-explorer %s %d %s\n%s\n", kind, len(text), numbers, text)
	}
	r := &Result{Invariants: []string{"first", "second"}}
	output := "a trace of the model\n" + record("step", "up\nformal-explorer broken 0 [0]", "[]") + record("broken", "", "[1]") + record("end", "violated", "[5,8,1,4]")
	err := r.read(strings.NewReader(output), func(int) {})
	if !errors.Is(err, io.EOF) || len(r.Trace) != 1 || !slices.Equal(r.Broken, []string{"second"}) || r.Ending != Violated || r.States != 5 {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestTheDriverBuildsWithoutWarnings(t *testing.T) {
	needLean(t)
	var out proc.Tail
	cmd := exec.Command("lake", "build", "--wfail")
	cmd.Dir, cmd.Stdout, cmd.Stderr = "driver", &out, &out
	if err := proc.Run(t.Context(), cmd); err != nil {
		t.Error(err, out.String())
	}
}
