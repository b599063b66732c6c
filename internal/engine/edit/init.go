package edit

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"formal/allowlist"
	"formal/internal/engine"
	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/internal/text/blueprint"
	"formal/inventory"
)

const (
	inventoryHeader = "# The theorems that this package promises. `formal add` writes rows, and `formal check` holds the package to them.\n"
	choiceReason    = "The package's proofs are classical, as is usual in mathematics."
	blueprintStep   = "      - run: formal blueprint --format github\n        working-directory: {{folder}}\n"
)

var (
	//go:embed workflow.yml
	workflowTemplate string
	actionPattern    = regexp.MustCompile(`^[\w.-]+/[\w./-]+@[\w./-]+$`)
)

// An InitResult says what Init did. If it has Findings, no file was written.
type InitResult struct {
	Written, Kept []string
	// Tolerated counts the holes and assumptions in a baseline that was written.
	Tolerated    int
	HasBlueprint bool
	Findings     []report.Finding
}

// Init writes those of the inventory and the baseline that do not exist. Given an action, it does so with a workflow too.
func Init(ctx context.Context, e *engine.Engine, action string) (*InitResult, error) {
	if action != "" && !actionPattern.MatchString(action) {
		return nil, fmt.Errorf("%q names no action\n  write OWNER/formal@COMMIT, with the repository that you got `formal` from", action)
	}
	return exclusive(ctx, e, func(pkg *engine.Package) (*InitResult, error) {
		d, err := newDraft(pkg)
		if err != nil {
			return nil, err
		}
		defer d.discard()
		compared, err := pkg.Scan(ctx, engine.ScanOptions{}, true)
		if err != nil {
			return nil, err
		}
		baseline := compared.Update(true)
		scan := compared.Apply()
		if findings := lists.Filter(scan.AllFindings(), func(f report.Finding) bool { return f.Code != report.CodeSelfReportContradicted }); len(findings) > 0 {
			return &InitResult{Findings: findings}, nil
		}
		_, noBlueprint := blueprint.Find(e.Root(), e.Top())
		s := &starter{draft: d, result: InitResult{HasBlueprint: noBlueprint == nil}}
		s.create(pkg.Options.Inventory, func() ([]byte, error) { return s.firstInventory(scan) })
		s.create(pkg.Files.BaselinePath(), func() ([]byte, error) {
			s.result.Tolerated = len(scan.Causes)
			return baseline.Bytes(), nil
		})
		if action != "" {
			s.create(filepath.Join(e.Top(), ".github", "workflows", "formal.yml"), func() ([]byte, error) { return s.workflow(action) })
		}
		if s.err == nil {
			d.undo = nil
		}
		return &s.result, s.err
	})
}

// A starter writes the files of one Init, until one fails.
type starter struct {
	*draft
	result InitResult
	err    error
}

func (s *starter) create(path string, content func() ([]byte, error)) {
	if _, err := os.Lstat(path); err == nil || s.err != nil {
		s.result.Kept = append(s.result.Kept, s.pkg.Files.Display(path))
		return
	}
	var data []byte
	if data, s.err = content(); s.err == nil {
		s.result.Written, s.err = append(s.result.Written, s.pkg.Files.Display(path)), s.write(path, data)
	}
}

func (s *starter) firstInventory(scan *report.ScanReport) ([]byte, error) {
	if !slices.Contains(scan.Assumptions, allowlist.Choice) {
		return []byte(inventoryHeader), nil
	}
	if err := s.admit([]string{allowlist.Choice}, choiceReason); err != nil {
		return nil, err
	}
	s.result.Written = append(s.result.Written, s.recordName())
	return inventory.AddAdmission([]byte(inventoryHeader), s.admissions[0])
}

func (s *starter) workflow(action string) ([]byte, error) {
	folder, err := filepath.Rel(s.pkg.Options.Top, s.pkg.Options.Root)
	if err != nil {
		return nil, err
	}
	if strings.Contains(folder, "${{") {
		return nil, fmt.Errorf("a workflow would evaluate the name of the folder %q\n  rename it", folder)
	}
	text := workflowTemplate
	if s.result.HasBlueprint {
		text += blueprintStep
	}
	return []byte(strings.NewReplacer("{{action}}", action, "{{folder}}", strconv.Quote(filepath.ToSlash(folder))).Replace(text)), nil
}

// narrowsScan reports whether the draft gives the package its first rows without Classical.choice,
// which a scan allows until then.
func (d *draft) narrowsScan() bool {
	_, after, err := d.render()
	return err == nil && len(d.before.Rows) == 0 && len(after.Rows) > 0 && !slices.Contains(after.Policy.Admitted, allowlist.Choice)
}
