// Package gate plans and runs the steps that hold a repository's packages to
// their promises and their code, and sums them up. `formal explore` and
// `formal differential` are gates with steps of one kind.
package gate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/lake"
	"formal/internal/model/config"
	"formal/internal/model/differential"
	"formal/internal/model/explore"
	"formal/internal/report"
	"formal/internal/report/outcome"
	"formal/internal/sys/lists"
	"formal/inventory"
)

// A Kind is the command that a step stands for.
type Kind string

// The kinds, in the order in which a package's steps run.
const (
	Check        Kind = "check"
	Scan         Kind = "scan"
	Explore      Kind = "explore"
	Differential Kind = "differential"
)

// A Step is one thing to run.
type Step struct {
	// Package is the package's folder, relative to where the gate looks; it has forward slashes.
	Package string `json:"package"`
	Kind    Kind   `json:"kind"`
	Name    string `json:"name,omitempty"`
	// Intent says what the step will do.
	Intent string `json:"intent"`

	root string
	run  func(ctx context.Context, w outcome.Workspace, done *StepResult) error
}

// Auditors audit the package in root. A check that stops early may return both a report and an error.
type Auditors struct {
	Check func(ctx context.Context, root string) (*report.Report, error)
	Scan  func(ctx context.Context, root string) (*report.ScanReport, error)
}

// IsSkipped reports whether a folder of this name is hidden, or holds other people's code or test data.
func IsSkipped(name string) bool {
	return strings.HasPrefix(name, ".") || slices.Contains([]string{"testdata", "node_modules", "vendor"}, name)
}

func holds(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}

// ErrNoPackage says that there is nothing to gate.
var ErrNoPackage = errors.New("no package")

// Packages returns the folders under top that have a formal.toml, or an inventory or a baseline beside a lakefile.
func Packages(top string) (roots []string, err error) {
	err = filepath.WalkDir(top, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if dir != top && IsSkipped(entry.Name()) {
			return filepath.SkipDir
		}
		switch {
		case holds(dir, config.FileName) && !lake.IsPackage(dir):
			return fmt.Errorf("%s has a %s but no lakefile\n  move it beside the package's lakefile", dir, config.FileName)
		case holds(dir, config.FileName, inventory.FileName, inventory.BaselineFileName) && lake.IsPackage(dir):
			roots = append(roots, dir)
		}
		return nil
	})
	if err == nil && len(roots) == 0 {
		err = fmt.Errorf("%w under %s has an %s or a %s\n  promise a theorem with `formal add NAME`, or pass --root DIR", ErrNoPackage, top, inventory.FileName, config.FileName)
	}
	return roots, err
}

// Plan returns every step of the packages in roots, which lie under top.
func Plan(top string, roots []string, audit Auditors, options differential.Options) (plan []Step, err error) {
	for _, root := range roots {
		name, err := filepath.Rel(top, root)
		if err != nil {
			return nil, err
		}
		file, err := config.Load(root)
		if errors.Is(err, fs.ErrNotExist) {
			file = &config.File{}
		} else if err != nil {
			return nil, fmt.Errorf("in %s: %w", name, err)
		}
		for _, step := range slices.Concat(auditSteps(root, audit), ExploreSteps(root, file.Explore), DifferentialSteps(root, file.Differential, options)) {
			step.Package = filepath.ToSlash(name)
			plan = append(plan, step)
		}
	}
	return plan, nil
}

// auditSteps leaves out the check only for a package that has nothing but a baseline.
func auditSteps(root string, audit Auditors) (steps []Step) {
	hasBaseline := holds(root, inventory.BaselineFileName)
	if !hasBaseline || holds(root, config.FileName, inventory.FileName, inventory.LockFileName) {
		steps = append(steps, checkStep(root, audit))
	}
	if hasBaseline {
		steps = append(steps, Step{
			Package: ".", Kind: Scan, Intent: "hold every declaration to " + inventory.BaselineFileName, root: root,
			run: func(ctx context.Context, _ outcome.Workspace, done *StepResult) error {
				result, err := audit.Scan(ctx, root)
				if err == nil {
					done.Result, done.findings = result, result.AllFindings()
					done.Summary = report.Count(result.Declarations, "declaration") + "; " + report.Count(len(result.Causes), "root cause")
				}
				return err
			},
		})
	}
	return steps
}

func checkStep(root string, audit Auditors) Step {
	return Step{
		Package: ".", Kind: Check, Intent: "judge every row of " + inventory.FileName, root: root,
		run: func(ctx context.Context, _ outcome.Workspace, done *StepResult) error {
			report, err := audit.Check(ctx, root)
			if report != nil {
				done.recordCheck(report)
			}
			return err
		},
	}
}

// ExploreSteps returns a step for each model of the package in root.
func ExploreSteps(root string, models []config.Explore) (steps []Step) {
	for _, model := range models {
		steps = append(steps, Step{
			Package: ".", Kind: Explore, Name: model.Name, root: root,
			Intent: fmt.Sprintf("evaluate %s on up to %d states from %s", report.Count(len(model.Invariants)+len(model.StepInvariants), "invariant"), model.MaxStates, model.Initial),
			run: func(ctx context.Context, w outcome.Workspace, done *StepResult) error {
				return done.recordSearch(explore.Run(ctx, w, model))
			},
		})
	}
	return steps
}

// DifferentialSteps returns a step for each suite of the package in root.
func DifferentialSteps(root string, suites []config.Differential, options differential.Options) (steps []Step) {
	for _, suite := range suites {
		deciders := lists.Map(suite.Deciders, func(d config.Decider) string { return d.Name })
		extent := "on " + report.Count(suite.Cases, "case")
		if suite.Cases == 0 {
			extent = "for " + suite.Budget.String()
		}
		steps = append(steps, Step{
			Package: ".", Kind: Differential, Name: suite.Name, root: root,
			Intent: fmt.Sprintf("compare %s %s", strings.Join(deciders, ", "), extent),
			run: func(ctx context.Context, w outcome.Workspace, done *StepResult) error {
				return done.recordSearch(differential.Run(ctx, w, suite, options))
			},
		})
	}
	return steps
}
