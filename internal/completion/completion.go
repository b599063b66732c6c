// Package completion writes shell completion scripts from commands and their flags.
package completion

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// Shells are those that Script knows.
var Shells = []string{"bash", "zsh", "fish"}

// A Command is one verb of formal. Args is as in its usage line.
type Command struct {
	Name, Args, Summary string
	Flags               *pflag.FlagSet
}

// Script returns the completion script for one of Shells.
func Script(shell string, commands []Command) (string, error) {
	switch shell {
	case "bash":
		return bash(commands), nil
	case "zsh":
		return zsh(commands), nil
	case "fish":
		return fish(commands), nil
	}
	return "", fmt.Errorf("no completion for the shell %q\n  use one of: %s", shell, strings.Join(Shells, ", "))
}

// values says what may stand in one place of a command line.
type values struct {
	files, dirs bool
	words       []string
}

// valuesOf reads the help text, so that the two cannot disagree: FILE, REPORT and
// DIR mean paths, and a list such as "a|b" or "a, b or c" gives the words.
func valuesOf(placeholder, list string) values {
	v := values{
		files: strings.Contains(placeholder, "FILE") || strings.Contains(placeholder, "REPORT"),
		dirs:  strings.Contains(placeholder, "DIR"),
	}
	list, _, _ = strings.Cut(list, " (")
	words := strings.Split(strings.NewReplacer(" or ", "|", ", ", "|").Replace(strings.Trim(list, "[]")), "|")
	isWord := func(w string) bool { return w != "" && strings.Trim(w, "abcdefghijklmnopqrstuvwxyz-") == "" }
	if len(words) > 1 && !slices.ContainsFunc(words, func(w string) bool { return !isWord(w) }) {
		v.words = words
	}
	return v
}

func (c Command) values() values {
	first, _, _ := strings.Cut(c.Args, " ")
	return valuesOf(c.Args, first)
}

type option struct {
	long, short, help string
	takesValue        bool
	values
}

func (c Command) options() []option {
	options := []option{{long: "help", short: "h", help: "show the command's help"}}
	c.Flags.VisitAll(func(f *pflag.Flag) {
		if placeholder, help := pflag.UnquoteUsage(f); !f.Hidden {
			list := placeholder
			if _, after, ok := strings.Cut(help, ": "); ok && !strings.Contains(placeholder, "|") {
				list = after
			}
			options = append(options, option{f.Name, f.Shorthand, help, f.NoOptDefVal == "", valuesOf(placeholder, list)})
		}
	})
	return options
}

func (o option) spellings() []string {
	if o.short == "" {
		return []string{"--" + o.long}
	}
	return []string{"--" + o.long, "-" + o.short}
}

// quote writes text as one word of bash or zsh.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
