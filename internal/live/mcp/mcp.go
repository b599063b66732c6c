// Package mcp lets an agent ask about a package over the Model Context Protocol.
//
// An agent that is told how to weaken a promise will do so. So no tool writes a file that users keep,
// and results leave out every hint but that to finish a proof or to mend a build.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"formal/internal/engine"
	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/internal/sys/version"
	"formal/internal/untrusted/judge"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Stdio is the transport over standard input and output.
func Stdio() sdk.Transport { return &sdk.StdioTransport{} }

type tools struct {
	engine    *engine.Engine
	openJudge func(context.Context) (*judge.Judge, error)

	// A call that judges holds judging for reading, and one that replaces the judge for writing.
	judging sync.RWMutex
	judge   *judge.Judge
}

// Serve answers one client until it leaves. openJudge is called when a candidate is first given, and again if the challenge changes.
func Serve(ctx context.Context, transport sdk.Transport, e *engine.Engine, openJudge func(context.Context) (*judge.Judge, error)) error {
	t := &tools{engine: e, openJudge: openJudge}
	defer t.closeJudge()
	server := sdk.NewServer(&sdk.Implementation{Name: "formal", Version: version.Release}, nil)
	add(server, "judge", "Judge a complete Lean file as the solution to the package's challenge. It is built in a sandbox, and no file is changed.", t.judgeSource)
	add(server, "check", "Build the package as it is saved, and hold it to the theorems that its inventory promises.", t.check)
	add(server, "why", "Say what a constant states and which axioms it rests on, with the path to each that is at fault.", t.why)
	add(server, "holes", "List every `sorry` in the package as it is saved, the one that blocks most first.", t.holes)
	return server.Run(ctx, transport)
}

func add[In, Out any](server *sdk.Server, name, description string, handle func(context.Context, In) (Out, error)) {
	tool := &sdk.Tool{Name: name, Description: description, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}}
	sdk.AddTool(server, tool, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (*sdk.CallToolResult, Out, error) {
		out, err := handle(ctx, in)
		if err != nil {
			// The lines after the first are hints for a person.
			what, _, _ := strings.Cut(err.Error(), "\n")
			err = errors.New(what)
		}
		return nil, out, err
	})
}

// forAgent drops what would lead an agent to change a promise, and not to keep it.
func forAgent(findings []report.Finding) []report.Finding {
	return lists.Map(findings, func(f report.Finding) report.Finding {
		f.Offer, f.Hint = "", map[report.Code]string{
			report.CodeProofHoleAssumption:        "finish the proof",
			report.CodeModuleBuildFailed:          "fix the errors of the build",
			report.CodeTheoremStatementDrift:      "restore the statement in the Lean source",
			report.CodeDefinitionDrift:            "restore the definition in the Lean source",
			report.CodeAssumptionOutsideAllowlist: "prove it without this axiom",
			report.CodeNativeEvaluationAssumption: "prove it without native evaluation",
		}[f.Code]
		return f
	})
}

type judgeInput struct {
	Source string `json:"source" jsonschema:"the whole text of the solution module, with its imports"`
}

func (t *tools) judgeSource(ctx context.Context, in judgeInput) (*report.Judgement, error) {
	if len(in.Source) > judge.MaxSourceSize {
		return nil, fmt.Errorf("the source is longer than %d MB", judge.MaxSourceSize>>20)
	}
	t.judging.RLock()
	for t.judge == nil || !t.judge.IsCurrent() {
		t.judging.RUnlock()
		opened, err := t.openJudge(ctx)
		if err != nil {
			return nil, err
		}
		t.replaceJudge(opened)
		if t.judging.RLock(); t.judge == opened {
			break
		}
	}
	defer t.judging.RUnlock()
	result, err := t.judge.One(ctx, judge.Candidate{ID: "source", Source: &in.Source})
	if err == nil {
		result.Findings = forAgent(result.Findings)
	}
	return result, err
}

func (t *tools) replaceJudge(next *judge.Judge) {
	t.judging.Lock()
	defer t.judging.Unlock()
	if t.judge != nil {
		t.judge.Close()
	}
	t.judge = next
}

func (t *tools) closeJudge() { t.replaceJudge(nil) }

type row struct {
	Name     string          `json:"name"`
	Verdict  report.Code     `json:"verdict"`
	Evidence report.Evidence `json:"evidence"`
}

type checkOutput struct {
	Passed   bool             `json:"passed"`
	Rows     []row            `json:"rows"`
	Findings []report.Finding `json:"findings"`
}

func (t *tools) check(ctx context.Context, _ struct{}) (*checkOutput, error) {
	result, err := t.engine.Check(ctx)
	if err != nil {
		return nil, err
	}
	findings := forAgent(result.AllFindings())
	return &checkOutput{len(findings) == 0, lists.Map(result.Constants, func(c report.Constant) row { return row{c.Name, c.Verdict, c.Evidence} }), findings}, nil
}

type whyInput struct {
	Name   string `json:"name" jsonschema:"the full name of a theorem or a definition"`
	Module string `json:"module,omitempty" jsonschema:"the module that declares it, where several do"`
}

type whyOutput struct {
	Name      string           `json:"name"`
	Module    string           `json:"module"`
	Statement string           `json:"statement"`
	Axioms    []string         `json:"axioms"`
	Findings  []report.Finding `json:"findings"`
}

func (t *tools) why(ctx context.Context, in whyInput) (*whyOutput, error) {
	f, err := t.engine.Footprint(ctx, in.Name, in.Module)
	if err != nil {
		return nil, err
	}
	return &whyOutput{f.Name, f.Module, f.Statement, f.Assumptions, forAgent(f.Findings)}, nil
}

type hole struct {
	Declaration string          `json:"declaration"`
	Location    report.Location `json:"location"`
	// Blocks names the other declarations that rest on it.
	Blocks []string `json:"blocks"`
}

type holesOutput struct {
	Holes []hole `json:"holes"`
	// Findings are the modules that do not build, whose holes are unknown.
	Findings []report.Finding `json:"findings"`
}

func (t *tools) holes(ctx context.Context, _ struct{}) (*holesOutput, error) {
	result, err := t.engine.Scan(ctx, engine.ScanOptions{})
	if err != nil {
		return nil, err
	}
	out := &holesOutput{Holes: []hole{}, Findings: forAgent(result.Findings)}
	for _, c := range lists.Filter(result.Causes, func(c report.Cause) bool { return c.Code == report.CodeProofHoleAssumption }) {
		blocked := lists.Filter(c.Tainted, func(d report.Tainted) bool { return d.Author == "" && d.Name != c.Cause })
		out.Holes = append(out.Holes, hole{c.Cause, c.Location, lists.Map(blocked, func(d report.Tainted) string { return d.Name })})
	}
	return out, nil
}
