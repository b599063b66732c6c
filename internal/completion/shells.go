package completion

import (
	"fmt"
	"strings"
)

const bashScript = `# bash completion for formal
_formal() {
  local cur=${COMP_WORDS[COMP_CWORD]} prev=${COMP_WORDS[COMP_CWORD-1]} command= flags=--help i word
  local -a offer=(-W %s)
  # bash cuts --flag=value into three words.
  if [[ $cur == = ]]; then cur=; elif [[ $prev == = ]]; then prev=${COMP_WORDS[COMP_CWORD-2]}; fi
  for ((i = 1; i < COMP_CWORD; i++)); do
    case ${COMP_WORDS[i]} in
      --root) [[ ${COMP_WORDS[i+1]} == = ]] && ((i++)); ((i++)) ;;
      -*) ;;
      *) command=${COMP_WORDS[i]}; break ;;
    esac
  done
  case $command in
%s  esac
  case $command/$prev in
    /--root) offer=(-d) ;;
%s    *) [[ $cur == -* ]] && offer=(-W "$flags") ;;
  esac
  [[ $offer == -W ]] || compopt -o filenames 2>/dev/null
  COMPREPLY=()
  while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen "${offer[@]}" -- "$cur")
}
complete -F _formal formal
`

func (v values) bash() string {
	switch {
	case v.files:
		return "offer=(-f)"
	case v.dirs:
		return "offer=(-d)"
	}
	return "offer=(-W " + quote(strings.Join(v.words, " ")) + ")"
}

func bash(commands []Command) string {
	var names []string
	var byCommand, byFlag strings.Builder
	for _, c := range commands {
		names = append(names, c.Name)
		var flags []string
		for _, o := range c.options() {
			flags = append(flags, o.spellings()...)
			if o.takesValue {
				fmt.Fprintf(&byFlag, "    %s/%s) %s ;;\n", c.Name, strings.Join(o.spellings(), "|"+c.Name+"/"), o.bash())
			}
		}
		fmt.Fprintf(&byCommand, "    %s) flags=%s; %s ;;\n", c.Name, quote(strings.Join(flags, " ")), c.values().bash())
	}
	return fmt.Sprintf(bashScript, quote(strings.Join(names, " ")), &byCommand, &byFlag)
}

const zshScript = `#compdef formal
_formal() {
  local context state state_descr line
  local -A opt_args
  local -a verbs=(
%s  )
  _arguments '--root=:folder:_files -/' '1: :->verb' '*:: :->rest' && return
  if [[ $state == verb ]]; then
    _describe command verbs
    return
  fi
  case $words[1] in
%s  esac
}
# Loaded from fpath this file is the function's body; sourced, it must register it.
if [[ $funcstack[1] == _formal ]]; then _formal "$@"; else compdef _formal formal; fi
`

func (v values) zsh() string {
	switch {
	case v.files:
		return "_files"
	case v.dirs:
		return "_files -/"
	case v.words != nil:
		return "(" + strings.Join(v.words, " ") + ")"
	}
	return " "
}

func zsh(commands []Command) string {
	escape := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, ":", `\:`).Replace
	var verbs, cases strings.Builder
	for _, c := range commands {
		fmt.Fprintf(&verbs, "    %s\n", quote(c.Name+":"+c.Summary))
		fmt.Fprintf(&cases, "    %s) _arguments", c.Name)
		for _, o := range c.options() {
			for _, spelling := range o.spellings() {
				spec := "*" + spelling + "[" + escape(o.help) + "]"
				if o.takesValue {
					spec = "*" + spelling + "=[" + escape(o.help) + "]:value:" + o.zsh()
				}
				fmt.Fprintf(&cases, " \\\n      %s", quote(spec))
			}
		}
		if c.Args != "" {
			fmt.Fprintf(&cases, " \\\n      %s", quote("*:"+escape(c.Args)+":"+c.values().zsh()))
		}
		cases.WriteString(" ;;\n")
	}
	return fmt.Sprintf(zshScript, &verbs, &cases)
}

func fishQuote(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(text) + "'"
}

func (v values) fish() string {
	switch {
	case v.files:
		return " -F"
	case v.dirs:
		return " -f -a '(__fish_complete_directories)'"
	}
	return " -f -a " + fishQuote(strings.Join(v.words, " "))
}

func fish(commands []Command) string {
	var out strings.Builder
	out.WriteString("# fish completion for formal\ncomplete -c formal -f\n")
	for _, c := range commands {
		fmt.Fprintf(&out, "complete -c formal -n __fish_use_subcommand -a %s -d %s\n", c.Name, fishQuote(c.Summary))
		within := fmt.Sprintf("complete -c formal -n '__fish_seen_subcommand_from %s'", c.Name)
		if c.Args != "" {
			out.WriteString(within + c.values().fish() + "\n")
		}
		for _, o := range c.options() {
			out.WriteString(within + " -l " + o.long)
			if o.short != "" {
				out.WriteString(" -s " + o.short)
			}
			if o.takesValue {
				out.WriteString(" -r" + o.fish())
			}
			out.WriteString(" -d " + fishQuote(o.help) + "\n")
		}
	}
	return out.String()
}
