// Package warrant stores the result of a recheck as an in-toto Statement, and
// says whether a stored one is intact and still describes a working tree.
package warrant

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"formal/internal/report"
	"formal/internal/sys/atomicfile"
	"formal/internal/text/textfile"

	"github.com/gowebpki/jcs"
)

const (
	statementType = "https://in-toto.io/Statement/v1"
	// The number changes when a field is removed or changes its meaning; fields may be added.
	predicateFamily = "urn:formal:warrant:"
	predicateType   = predicateFamily + "v1"
)

type statement struct {
	Type          string    `json:"_type"`
	Subject       []subject `json:"subject"`
	PredicateType string    `json:"predicateType"`
	Predicate     Warrant   `json:"predicate"`
}

type subject struct {
	Name   string            `json:"name"`
	Digest map[string]string `json:"digest"`
}

// A Warrant says what a recheck examined, how, and what it found.
type Warrant struct {
	// Result is Passed or Failed.
	Result string `json:"result"`
	// Formal is the release that wrote it.
	Formal string `json:"formal"`
	Commit string `json:"commit"`
	Tree   string `json:"tree"`
	// Package is the package's folder within the tree.
	Package   string           `json:"package"`
	Toolchain report.Toolchain `json:"toolchain"`
	Inventory Inventory        `json:"inventory"`
	Sandbox   string           `json:"sandbox"`
	Replay    report.Replay    `json:"replay"`
	// Kernels checked the declarations again. A warrant that lists none is from 0.1.0, which asked Lean's.
	Kernels []string `json:"kernels,omitempty"`
	// KernelNotes say that the only kernel has published bugs, or name what only Lean's kernel decided.
	KernelNotes []string `json:"kernel_notes,omitempty"`
	// FirstPhase is "working tree" or "saved report".
	FirstPhase   string       `json:"first_phase"`
	Dependencies []Dependency `json:"dependencies"`
	Trusted      []Trusted    `json:"trusted"`
	Constants    []Constant   `json:"constants"`
	// Findings are the codes of the findings that belong to no constant.
	Findings []report.Code `json:"findings"`
	// SHA256 covers the whole statement, without this field, in the canonical form of RFC 8785.
	SHA256 string `json:"sha256,omitempty"`
}

// The results of a recheck.
const (
	Passed = "passed"
	Failed = "failed"
)

// An Inventory identifies the promises that were checked.
type Inventory struct {
	// Source is FromCommit or FromReviewer.
	Source string `json:"source"`
	SHA256 string `json:"sha256"`
	// LockSHA256 is empty if there was no lock.
	LockSHA256 string `json:"lock_sha256"`
}

// Where an inventory comes from.
const (
	FromCommit   = "commit"
	FromReviewer = "reviewer"
)

// A Dependency is a git dependency and the commit that was used.
type Dependency struct {
	Name   string `json:"name"`
	Commit string `json:"commit"`
}

// Trusted is something that was used and not rebuilt.
type Trusted struct {
	// Kind is "toolchain" or "prebuilt".
	Kind string `json:"kind"`
	Dependency
}

// A Constant is the judgement of one row.
type Constant struct {
	Name            string      `json:"name"`
	Module          string      `json:"module"`
	StatementDigest string      `json:"statement_digest"`
	MeaningDigest   string      `json:"meaning_digest"`
	Assumptions     []string    `json:"assumptions"`
	Verdict         report.Code `json:"verdict"`
	// Unproved marks a pending row that still has a hole, and a row that names a definition.
	Unproved bool `json:"unproved,omitempty"`
}

// Marshal returns the statement with its digest. Equal warrants give equal bytes.
func (w Warrant) Marshal() ([]byte, error) {
	s := statement{Type: statementType, PredicateType: predicateType, Predicate: w, Subject: []subject{
		{"commit", map[string]string{"gitCommit": w.Commit}},
		{"tree", map[string]string{"gitTree": w.Tree}},
		{"inventory.toml", map[string]string{"sha256": w.Inventory.SHA256}},
	}}
	if w.Inventory.LockSHA256 != "" {
		s.Subject = append(s.Subject, subject{"inventory.lock", map[string]string{"sha256": w.Inventory.LockSHA256}})
	}
	s.Predicate.SHA256 = ""
	var err error
	if s.Predicate.SHA256, err = digest(s); err != nil {
		return nil, err
	}
	data, err := json.MarshalIndent(s, "", "  ")
	return append(data, '\n'), err
}

func digest(content any) (string, error) {
	data, err := json.Marshal(content)
	if err == nil {
		data, err = jcs.Transform(data)
	}
	return fmt.Sprintf("%x", sha256.Sum256(data)), err
}

// ErrAltered means that a warrant's content does not have the digest that it records.
var ErrAltered = errors.New("the warrant is not intact: its content does not match its SHA-256")

// Parse reads a statement, in any layout, and checks its digest.
func Parse(data []byte) (*Warrant, error) {
	// This also refuses a key given twice, which other readers might take differently.
	data, err := jcs.Transform([]byte(strings.TrimSpace(textfile.Text(data))))
	var content map[string]any
	if err == nil {
		err = json.Unmarshal(data, &content)
	}
	if err != nil {
		return nil, fmt.Errorf("not a warrant: not a JSON object (%w)", err)
	}
	kind, _ := content["predicateType"].(string)
	predicate, _ := content["predicate"].(map[string]any)
	switch {
	case content["_type"] != statementType || !strings.HasPrefix(kind, predicateFamily) || predicate == nil:
		return nil, errors.New("not a warrant\n  pass the file that `formal recheck --warrant` wrote; of a signed envelope, its decoded payload")
	case kind != predicateType:
		return nil, fmt.Errorf("the warrant has format %q, and this release reads %q\n  use a later release of formal", kind, predicateType)
	}
	recorded := predicate["sha256"]
	delete(predicate, "sha256")
	if actual, err := digest(content); err != nil || recorded != actual {
		return nil, ErrAltered
	}
	var s statement
	if err := json.Unmarshal(data, &s); err != nil {
		return nil, fmt.Errorf("not a warrant: %w", err)
	}
	return &s.Predicate, nil
}

const maxSize = 256 << 20

// Save writes the warrant to path. If that fails, no earlier warrant remains there.
func (w Warrant) Save(path string) error {
	data, err := w.Marshal()
	if err == nil {
		err = atomicfile.Write(path, data)
	}
	if err != nil {
		Discard(path)
	}
	return err
}

// Load reads a warrant, and checks its digest.
func Load(path string) (*Warrant, error) {
	data, err := textfile.Read(path, maxSize)
	if err != nil {
		return nil, err
	}
	w, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return w, nil
}

// Discard removes an earlier run's warrant, which a script could sign as this run's. Any other file stays.
func Discard(path string) {
	if IsAt(path) {
		_ = os.Remove(path)
	}
}

// IsAt reports whether the file at path is a warrant, intact or not.
func IsAt(path string) bool {
	_, err := Load(path)
	return err == nil || errors.Is(err, ErrAltered)
}
