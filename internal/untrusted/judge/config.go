package judge

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"formal/allowlist"
	"formal/internal/lean/decl"
	"formal/internal/lean/leanname"
	"formal/internal/sys/stamp"
	"formal/internal/text/textfile"

	"github.com/go-json-experiment/json"
)

// ConfigFile is the default name of a Config, as for Lake's comparator.
const ConfigFile = "comparator.json"

// A Config is comparator's configuration.
type Config struct {
	decl.Problem
	// Kernels are the external ones, each a command by its name.
	Kernels map[string][]string
	file    stamp.Stamp
}

// LoadConfig refuses a key that it does not know, since a misspelt one could leave a theorem unjudged.
func LoadConfig(path string) (*Config, error) {
	file := stamp.Of(path)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w\n  name the challenge's configuration with --config", err)
	}
	config, err := parseConfig(textfile.Text(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	config.file = file
	return config, nil
}

func parseConfig(text string) (*Config, error) {
	var file struct {
		ChallengeModule  string              `json:"challenge_module"`
		SolutionModule   string              `json:"solution_module"`
		ChallengeModules []string            `json:"challenge_modules"`
		SolutionModules  []string            `json:"solution_modules"`
		TheoremNames     []string            `json:"theorem_names"`
		DefinitionNames  []string            `json:"definition_names"`
		PermittedAxioms  *[]string           `json:"permitted_axioms"`
		EnableNanoda     bool                `json:"enable_nanoda"`
		ExternalKernels  map[string][]string `json:"external_kernels"`
		AllowDisproofs   bool                `json:"allow_disproofs"`
	}
	if err := json.Unmarshal([]byte(text), &file, json.RejectUnknownMembers(true)); err != nil {
		return nil, err
	}
	if file.PermittedAxioms == nil {
		return nil, errors.New("permitted_axioms is missing\n  most challenges permit [\"propext\", \"Quot.sound\", \"Classical.choice\"]")
	}
	var invalid error
	names := func(one string, texts []string) (all []leanname.Name) {
		if one != "" {
			texts = append([]string{one}, texts...)
		}
		for _, text := range texts {
			name, err := leanname.Parse(text)
			if invalid = cmp.Or(invalid, err); !slices.Contains(all, name) {
				all = append(all, name)
			}
		}
		return all
	}
	c := &Config{Kernels: file.ExternalKernels, Problem: decl.Problem{
		Challenge: names(file.ChallengeModule, file.ChallengeModules), Solution: names(file.SolutionModule, file.SolutionModules),
		Theorems: names("", file.TheoremNames), Holes: names("", file.DefinitionNames), Axioms: names("", *file.PermittedAxioms),
		AllowDisproofs: file.AllowDisproofs,
	}}
	switch {
	case invalid != nil:
		return nil, invalid
	case len(c.Challenge) == 0 || len(c.Solution) == 0:
		return nil, errors.New("it must give challenge_module and solution_module")
	case len(c.Theorems) == 0 && len(c.Holes) == 0:
		return nil, errors.New("theorem_names and definition_names are both empty, so there is nothing to judge")
	case slices.Contains(c.Axioms, leanname.Of(allowlist.Hole)):
		return nil, errors.New("permitted_axioms holds `sorryAx`, which would accept a solution that proves nothing")
	case file.EnableNanoda && len(c.Kernels) > 0:
		return nil, errors.New("enable_nanoda and external_kernels cannot both be given\n  list nanoda among external_kernels")
	case file.EnableNanoda:
		c.Kernels = map[string][]string{"nanoda": {cmp.Or(os.Getenv("COMPARATOR_NANODA"), "nanoda_bin")}}
	}
	return c, nil
}
