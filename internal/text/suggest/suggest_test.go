package suggest

import (
	"slices"
	"testing"
)

func TestNear(t *testing.T) {
	candidates := []string{"assumptions", "module", "Policy.composed_sound", "composed_sounds", "ab1", "ab2", "ab3", "ab4", "module"}
	for name, want := range map[string][]string{
		"asumptions":     {"assumptions"},
		"MODULE":         {"module"},
		"composed_sound": {"Policy.composed_sound", "composed_sounds"},
		"ab4":            {"ab4", "ab1", "ab2"},
		"unrelated":      nil,
		"x":              nil,
		"":               nil,
	} {
		if got := Near(name, candidates); !slices.Equal(got, want) {
			t.Errorf("Near(%q) = %q, want %q", name, got, want)
		}
	}
}
