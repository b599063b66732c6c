package tomlform

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"formal/internal/lean/leanname"
)

// Fields says where the value of each key of a table goes: to a pointer of a
// type that Read knows, or to a func(*tomldoc.Node).
type Fields map[string]any

// Optional is a string that may be blank, which a plain string may not.
type Optional string

// Read stores the entries of the table that where describes, and refuses a key that into lacks.
func (r *Reader) Read(entries []*node, where string, into Fields) {
	for _, n := range entries {
		if r.Err != nil {
			return
		}
		switch target := into[n.Key].(type) {
		case *string:
			*target = r.nonBlank(n)
		case *Optional:
			*target = Optional(r.Text(n))
		case *[]string:
			*target = r.Texts(n)
		case *bool:
			*target = r.boolean(n)
		case *int:
			*target = r.count(n)
		case *time.Duration:
			*target = r.duration(n)
		case *leanname.Name:
			*target = r.Name(n.Line, strings.TrimSpace(r.nonBlank(n)))
		case *[]leanname.Name:
			for _, text := range r.Texts(n) {
				*target = append(*target, r.Name(n.Line, text))
			}
		case func(*node):
			target(n)
		default:
			r.Fail(n.Line, Choose(n.Key, slices.Sorted(maps.Keys(into))), "unknown key %q %s", n.Key, where)
		}
	}
}

// OneOf returns the field for a string that must be among choices.
func (r *Reader) OneOf(target *string, choices ...string) func(*node) {
	return func(n *node) {
		*target = r.Text(n)
		if !slices.Contains(choices, *target) {
			r.Fail(n.Line, Choose(*target, choices), "%q cannot be %q", n.Key, *target)
		}
	}
}

func (r *Reader) nonBlank(n *node) string {
	text := r.Text(n)
	if strings.TrimSpace(text) == "" {
		r.Fail(n.Line, "fill it in", "%q is blank", n.Key)
	}
	return text
}

func (r *Reader) boolean(n *node) bool {
	value, ok := n.Value.(bool)
	if !ok {
		r.Fail(n.Line, fmt.Sprintf("write %s = true, without quotes", n.Key), "%q must be true or false", n.Key)
	}
	return value
}

func (r *Reader) count(n *node) int {
	value, ok := n.Value.(int64)
	if !ok || value < 0 {
		r.Fail(n.Line, fmt.Sprintf("write %s = 1000, without quotes", n.Key), "%q must be a whole number", n.Key)
	}
	return int(value)
}

func (r *Reader) duration(n *node) time.Duration {
	text, _ := n.Value.(string)
	duration, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil || duration <= 0 {
		r.Fail(n.Line, fmt.Sprintf(`write %s = "90s" or "5m"`, n.Key), "%q must be a length of time, with its unit", n.Key)
	}
	return duration
}
