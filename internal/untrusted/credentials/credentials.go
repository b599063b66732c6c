// Package credentials finds the tokens, keys and logins that an environment
// exposes. It reports where each is, and never what it is.
package credentials

import (
	"maps"
	"slices"
	"strings"
)

// A Credential is one exposed secret.
type Credential struct {
	// Variable is empty for a file.
	Variable string
	// Path is the file, or the file or socket that Variable leads to.
	Path string
	// Kind completes the sentence "it holds …".
	Kind string
}

// Name is the variable or file to show. Where a variable leads is a part of its value.
func (c Credential) Name() string {
	if c.Variable != "" {
		return c.Variable
	}
	return c.Path
}

// Find returns the credentials in environ, a list as from os.Environ, and in
// the files of the home folder that it names.
func Find(environ []string) []Credential {
	variables := map[string]string{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		variables[name] = value
	}
	var found []Credential
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if c, ok := inVariable(name, variables[name]); ok {
			found = append(found, c)
		}
	}
	return append(found, inFiles(variables)...)
}
