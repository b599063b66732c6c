package kernel

import (
	"errors"
	"fmt"
	"strings"

	"formal/internal/lean/leanname"
	"formal/internal/lean/term"
)

// A Rejection says that a declaration breaks a rule.
type Rejection struct {
	Declaration leanname.Name
	Rule        string
	// Terms are the ones at fault, each as "label: term".
	Terms []string
}

func (r *Rejection) Error() string {
	return fmt.Sprintf("`%s` is rejected: %s", r.Declaration, r.Reason())
}

// Reason gives the rule, and then a line for each term.
func (r *Rejection) Reason() string {
	return strings.Join(append([]string{r.Rule}, r.Terms...), "\n  ")
}

// An Undecided says that a check passed one of its limits. It is neither a pass nor a rejection.
type Undecided struct {
	Declaration leanname.Name
	Reason      string
}

func (u *Undecided) Error() string {
	return fmt.Sprintf("`%s` is undecided: %s", u.Declaration, u.Reason)
}

// ErrNative says that a declaration checks only if compiled code gives the results that it claims.
var ErrNative = errors.New("it needs compiled code to be run, through `Lean.reduceBool` or `Lean.reduceNat`")

// A check ends early by panicking with one of these three, which run recovers.
type (
	refusal struct {
		rule  string
		terms []shown
	}
	exhausted string
	halt      struct{ err error }
)

type shown struct {
	label string
	value value
}

func (c *Checker) reject(rule string, terms ...shown) { panic(refusal{rule, terms}) }

func (c *Checker) require(holds bool, rule string) {
	if !holds {
		c.reject(rule)
	}
}

func (c *Checker) requireEqual(rule string, expected, found value) {
	if !c.equal(expected, found) {
		c.reject(rule, shown{"expected", expected}, shown{"found", found})
	}
}

func (c *Checker) explain(subject term.Const, failure refusal) error {
	if c.stuckOnNative && !c.assumedNative {
		return &Undecided{c.nameOf(subject), "it computes with the result of compiled code, which this kernel does not run"}
	}
	rejection := &Rejection{Declaration: c.nameOf(subject), Rule: failure.rule}
	for _, t := range failure.terms {
		rejection.Terms = append(rejection.Terms, t.label+": "+c.print(t.value))
	}
	return rejection
}

func (c *Checker) nameOf(id term.Const) (name leanname.Name) {
	if id != 0 {
		if declaration, err := c.source.Declaration(id); err == nil {
			name = declaration.Name
		}
	}
	return name
}
