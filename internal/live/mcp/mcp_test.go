package mcp

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"formal/internal/dev/leantest"
	"formal/internal/engine"
	"formal/internal/untrusted/judge"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestAnAgentsLoop(t *testing.T) {
	inventory := leantest.Row("goal", "P", "1 = 1") + leantest.Row("assumed", "P", "2 = 2") + leantest.Row("moved", "P", "4 = 4")
	root := leantest.Package(t, map[string]string{
		"P.lean":         "theorem step : 1 = 1 := sorry\ntheorem goal : 1 = 1 := step\naxiom ax : 2 = 2\ntheorem assumed : 2 = 2 := ax\ntheorem moved : 3 = 3 := rfl\n",
		"inventory.toml": inventory,
		judge.ConfigFile: `{"challenge_module": "P", "solution_module": "Solution", "theorem_names": ["goal"], "permitted_axioms": []}`,
	})
	e, err := engine.Open(engine.Options{Root: root, LongLived: true})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	opened, served := 0, make(chan error)
	ours, theirs := sdk.NewInMemoryTransports()
	go func() {
		served <- Serve(t.Context(), ours, e, func(ctx context.Context) (*judge.Judge, error) {
			opened++
			config, err := judge.LoadConfig(filepath.Join(root, judge.ConfigFile))
			if err != nil {
				return nil, err
			}
			return judge.Open(ctx, judge.Options{Config: config, Engine: engine.Options{Root: root, Jobs: 1}, NoSandbox: true})
		})
	}()
	client, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), theirs, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { client.Close(); <-served }()

	tools := map[string]bool{}
	for tool, err := range client.Tools(t.Context(), nil) {
		if err != nil || tool.OutputSchema == nil {
			t.Fatal(tool, err)
		}
		tools[tool.Name] = true
	}
	if got := slices.Sorted(maps.Keys(tools)); !slices.Equal(got, []string{"check", "holes", "judge", "why"}) {
		t.Errorf("the tools are %q", got)
	}
	expect := func(tool string, arguments map[string]string, patterns ...string) {
		t.Helper()
		result, err := client.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
		if err != nil {
			t.Fatal(err)
		}
		text, _ := json.Marshal(result)
		for _, pattern := range patterns {
			if !regexp.MustCompile(pattern).Match(text) {
				t.Errorf("%s lacks %s: %s", tool, pattern, text)
			}
		}
		if advice := regexp.MustCompile(`--admit|--accept|--update|--pending|formal (add|seal)|edit the row`).Find(text); advice != nil {
			t.Errorf("%s suggests %s: %s", tool, advice, text)
		}
	}
	proof := map[string]string{"source": "theorem goal : 1 = 1 := rfl"}
	expect("judge", proof, `"verdict":"accepted"`)
	expect("judge", map[string]string{"source": "theorem goal : 1 = 1 := sorry"}, `"code":"ProofHoleAssumption","constant":"goal"`, `"verdict":"rejected"`)
	// The first reading may have met files too new to trust their stamps.
	settled := opened
	expect("check", map[string]string{}, `"passed":false`, `"name":"goal","verdict":"ProofHoleAssumption"`,
		`"name":"assumed","verdict":"AssumptionOutsideAllowlist"`, `"name":"moved","verdict":"TheoremStatementDrift"`)
	expect("why", map[string]string{"name": "assumed"}, `"axioms":\["ax"\]`, `"statement":"2 = 2"`)
	expect("why", map[string]string{"name": "absent"}, `"isError":true`)
	expect("holes", map[string]string{}, `"blocks":\["goal"\],"declaration":"step"`)
	if expect("judge", proof, `"verdict":"accepted"`); opened != settled {
		t.Error("an unchanged challenge was read again")
	}

	leantest.Write(t, root, map[string]string{"P.lean": "theorem goal : 1 = 2 := sorry\n"})
	expect("judge", proof, `"code":"TheoremStatementDrift"`)
	if now, _ := os.ReadFile(filepath.Join(root, "inventory.toml")); string(now) != inventory {
		t.Errorf("the inventory became %s", now)
	}
}
