package report

import (
	"fmt"
	"slices"
	"strings"

	"formal/inventory"
)

// An UnknownName is the error for a constant or a module that does not exist.
type UnknownName struct {
	// Kind is "constant", "module" or "assumption".
	Kind, Name string
	Near       []string
	// Unbuilt holds the modules that might have had it, but do not build.
	Unbuilt []string
}

func (u *UnknownName) Error() string {
	text := fmt.Sprintf("there is no %s `%s`", u.Kind, u.Name)
	if len(u.Near) > 0 {
		text += "\n  did you mean `" + strings.Join(u.Near, "` or `") + "`?"
	}
	if len(u.Unbuilt) > 0 {
		text += "\n  not searched, since they do not build: " + strings.Join(u.Unbuilt, ", ")
	}
	return text
}

// ContainsName reports whether a list that a user typed holds name, in any spelling.
func ContainsName(list []string, name string) bool {
	return slices.ContainsFunc(list, func(item string) bool {
		return inventory.CanonicalAssumption(item) == inventory.CanonicalAssumption(name)
	})
}

// Quoted writes names as "`a`, `b` and `c`".
func Quoted(names []string) string {
	if len(names) < 2 {
		return "`" + strings.Join(names, "") + "`"
	}
	return "`" + strings.Join(names[:len(names)-1], "`, `") + "` and `" + names[len(names)-1] + "`"
}

// Count writes "1 row" or "2 rows".
func Count(n int, noun string) string { return Counted(n, noun, noun+"s") }

// Counted is Count for an irregular plural.
func Counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// ShellWord quotes a name for a command that a hint offers.
func ShellWord(name string) string {
	if !strings.ContainsAny(name, " \t\n'\"\\$`!?*()[]{}<>|&;#~") {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}

// HintIn returns a hint whose commands work from outside the package in this folder.
func HintIn(root, hint string) string {
	return strings.ReplaceAll(hint, "`formal ", "`formal --root "+ShellWord(root)+" ")
}
