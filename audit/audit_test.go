package audit_test

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
	"testing"

	"formal/audit"
	"formal/internal/dev/leantest"
	"formal/internal/report"
)

func TestMain(m *testing.M) {
	flag.Parse()
	// The example runs Lean, and has no way to skip itself.
	if testing.Short() {
		_ = flag.Set("test.skip", "^Example$")
	}
	m.Run()
}

func TestEachCodeIsAPublicType(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "types.go", nil, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	types := map[string]bool{}
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.TypeSpec); ok {
			types[spec.Name.Name] = true
		}
	}
	for _, info := range report.Codes {
		if !types[string(info.Code)] {
			t.Errorf("there is no audit.%s", info.Code)
		}
	}
}

func TestAPromiseFromItsAdditionToItsDrift(t *testing.T) {
	source := "def limit := 3\ntheorem top : 0 < limit := by decide\ntheorem gap : False := sorry\n"
	root, ctx := leantest.Package(t, map[string]string{"P.lean": source}), t.Context()
	e, err := audit.Open(ctx, audit.Options{Root: root, Locked: true})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	if scan, err := e.Scan(ctx, audit.ScanOptions{WriteBaseline: true}); err != nil || scan.Err() != nil || scan.Causes[0].Cause != "gap" {
		t.Fatalf("scan: %+v, %v", scan, err)
	}
	if added, err := e.Add(ctx, audit.AddOptions{Names: []string{"top"}, Negative: "All else."}); err != nil || len(added.Added) != 1 {
		t.Fatalf("add: %+v, %v", added, err)
	}
	leantest.Write(t, root, map[string]string{"P.lean": strings.Replace(source, "3", "4", 1)})
	why, err := e.Why(ctx, "top", "")
	if err != nil || why.Verdict != "DefinitionDrift" || why.Findings[0].Change.Actual != "def limit := 4" {
		t.Fatalf("why: %+v, %v", why, err)
	}
	if sealed, err := e.Seal(ctx, audit.SealOptions{Accept: true}); err != nil || !sealed.Written {
		t.Fatalf("seal: %+v, %v", sealed, err)
	}
	if checked, err := e.Check(ctx); err != nil || checked.Err() != nil || checked.Constants[0].Evidence != audit.Proved {
		t.Fatalf("check: %+v, %v", checked, err)
	}
}
