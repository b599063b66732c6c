// Package selfreport reads what a formalization.yaml says of a project's holes and axioms. It ignores every other key.
package selfreport

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	// FileName is the file's, at the top of a package or of its repository.
	FileName = "formalization.yaml"
	// MaxFileSize is the limit on the file, in bytes.
	MaxFileSize = 1 << 20
)

// A Status is the file's `status`. What the file leaves out, or leaves blank, is nil.
type Status struct {
	Claims        `yaml:",inline"`
	InDefinitions *Count   `yaml:"sorry_in_definitions"`
	MainResults   []Result `yaml:"main_results"`
}

// Claims are made of the whole project, and of each result.
type Claims struct {
	Sorries *Count  `yaml:"sorry_count"`
	Axioms  *Axioms `yaml:"axioms"`
}

// A Result is one of the main results.
type Result struct {
	Claims           `yaml:",inline"`
	Declaration      Name   `yaml:"declaration"`
	ComparatorConfig string `yaml:"comparator_config"`
}

// A Count is a number with its line.
type Count struct{ Value, Line int }

// A Name is a name with its line.
type Name struct {
	Text string
	Line int
}

// Axioms are names with their first line.
type Axioms struct {
	Names []string
	Line  int
}

// UnmarshalYAML also takes a number in quotes.
func (c *Count) UnmarshalYAML(n *yaml.Node) (err error) {
	c.Line = n.Line
	if c.Value, err = strconv.Atoi(strings.TrimSpace(n.Value)); err != nil || c.Value < 0 {
		return fmt.Errorf("line %d: %q is no count; write a whole number, or leave the key out", n.Line, n.Value)
	}
	return nil
}

// UnmarshalYAML keeps the line.
func (name *Name) UnmarshalYAML(n *yaml.Node) error {
	err := n.Decode(&name.Text)
	name.Text, name.Line = strings.TrimSpace(name.Text), n.Line
	return err
}

// UnmarshalYAML keeps the line.
func (a *Axioms) UnmarshalYAML(n *yaml.Node) error {
	if a.Line = n.Line; n.Decode(&a.Names) != nil {
		return fmt.Errorf("line %d: write the axioms as a list of names, such as [propext, Quot.sound]", n.Line)
	}
	return nil
}

// Parse reads the file; name is for messages.
func Parse(name string, data []byte) (*Status, error) {
	var file struct{ Status Status }
	if err := yaml.Unmarshal(data, &file); err != nil {
		return nil, fmt.Errorf("%s: %s", name, strings.TrimPrefix(err.Error(), "yaml: "))
	}
	return &file.Status, nil
}
