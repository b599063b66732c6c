//go:build frontends && unix

package e2e

import (
	"os/exec"
	"testing"
)

func TestFish(t *testing.T) {
	testShell(t, "fish", func(line string) *exec.Cmd {
		// fish also offers the words that merely hold the typed letters.
		return exec.Command("fish", "--no-config", "-c", `source script; complete -C $argv[1] | string match -- (string split ' ' $argv[1])[-1]'*'`, line)
	})
}

// zsh completes only on a terminal, so this types into one, and has each match written to a file.
const typeIntoZsh = `
cat > setup <<'END'
autoload compinit; compinit -u -D; source ./script
compadd() {
  local -a found
  (( ${@[(I)-[OAD]*]} )) || { builtin compadd -O found "$@"; (( $#found )) && print -l -- $found >> matches }
  builtin compadd "$@"
}
finish() { print DONE$((1 + 1)) }
comppostfuncs=(finish)
END
: > matches
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'source ./setup; print READY$((1 + 1))'
zpty -r shell out '*READY2*'
zpty -w -n shell "$0"$'\t'
zpty -r shell out '*DONE2*'
zpty -d shell
cat matches`

func TestZsh(t *testing.T) {
	testShell(t, "zsh", func(line string) *exec.Cmd {
		return exec.Command("timeout", "20", "zsh", "-f", "-c", typeIntoZsh, line)
	})
}
