package recheck

import (
	"context"
	"fmt"
	"strings"

	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/internal/untrusted/credentials"
	"formal/internal/untrusted/sandbox"
)

// An ExposedError stops a recheck before it builds. errors.As finds an
// *report.RecheckEnvironmentCredentialed in it.
type ExposedError struct {
	Credentials []credentials.Credential
	// Reachable says that they can be reached even from inside the sandbox.
	Reachable bool
}

// Findings names each credential, and gives no value.
func (e *ExposedError) Findings() []report.Finding {
	findings := make([]report.Finding, len(e.Credentials))
	reach, hint := "", "run where there are no credentials, or pass --scrub to go ahead once the sandbox is shown not to reach them"
	if e.Reachable {
		reach, hint = ", and the sandbox can reach it", "move it out of the toolchain's, the system's and the prebuilt dependencies' folders"
	}
	for i, c := range e.Credentials {
		what := "variable"
		if c.Variable == "" {
			what = "file"
		}
		findings[i] = report.Finding{
			Code:    report.CodeRecheckEnvironmentCredentialed,
			Message: fmt.Sprintf("the %s `%s` holds %s%s", what, c.Name(), c.Kind, reach),
		}
	}
	findings[len(findings)-1].Hint = hint
	return findings
}

// Report holds the findings and no row, for the formats that need a report.
func (e *ExposedError) Report() *report.Report {
	result := &report.Report{Schema: report.ReportSchema, Allowlist: []string{}, Replay: report.ReplayNone, Kernels: []string{}, Constants: []report.Constant{}}
	result.Add(e.Findings()...)
	return result
}

func (e *ExposedError) Unwrap() error { return report.Join(e.Findings()) }
func (e *ExposedError) Error() string { return e.Unwrap().Error() }

// scrub checks from inside the sandbox that no credential can be reached under policy.
func (w *workspace) scrub(ctx context.Context, policy sandbox.Policy) error {
	if len(w.credentials) == 0 {
		return nil
	}
	targets := lists.Map(w.credentials, func(c credentials.Credential) sandbox.Target {
		return sandbox.Target{Variable: c.Variable, Path: c.Path}
	})
	reached, err := w.box.Reachable(ctx, policy, targets)
	if err != nil {
		return err
	}
	if len(reached) == 0 {
		names := lists.Map(w.credentials, func(c credentials.Credential) string { return "`" + c.Name() + "`" })
		w.note("CredentialOutOfReach", "tried from inside the sandbox, and not reached: %s", strings.Join(names, ", "))
		return nil
	}
	return &ExposedError{lists.Map(reached, func(i int) credentials.Credential { return w.credentials[i] }), true}
}
