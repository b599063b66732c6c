package snapshot

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// fileUse is what a source's text says of the other files that compiling it may read. Lake knows of none of them.
type fileUse struct {
	// Included are the paths after include_str, which start at the source's folder.
	Included []string
	// Computed says that an include_str has a path that only Lean can work out.
	Computed bool
	// Reads says that the text may name a function that reads a file, which may run here or in an importer.
	Reads bool
	// HasMacros says that it may define syntax, whose code runs in an importer.
	HasMacros bool
	// Literals are the strings that could be relative paths.
	Literals []string
}

const (
	includeWord = "include_str"
	// A path is a literal, or several joined with `/`.
	literalPath = `"[^"\\\n]*"(?:\s*/\s*"[^"\\\n]*")*`
)

var (
	readerWords = []string{includeWord, "readFile", "readBinFile", "FilePath", "bv_check"}
	// Whatever else reads a file is in IO.FS, which a source must name or open.
	fileNamespace = regexp.MustCompile(`\bFS\b`)
	fileWriter    = regexp.MustCompile(`FS\.(?:write|rename|remove|createDir)`)
	// Strings and the quote character are matched so that a comment's marks inside them start none.
	stringOrComment = regexp.MustCompile(`"(?:[^"\\]|\\(?s:.))*"|'\\?"'|--.*|/-(?s:.*?)-/`)
	includeArgument = regexp.MustCompile(`^\s*(?:(` + literalPath + `)|\(\s*(` + literalPath + `)\s*\))\s*(/|\+\+|\|>|\.)?`)
	joinsPaths      = regexp.MustCompile(`^\s*/\s*$`)
	definesSyntax   = regexp.MustCompile("`\\(|" + `\b(?:macro|elab|syntax|notation|infix|prefix|postfix|simproc)|_elab\b`)
	// A command ends where a line starts in the first column.
	command     = regexp.MustCompile(`(?m)^.*(?:\n(?:[ \t\r].*)?$)*\n?`)
	declaration = regexp.MustCompile(`^(?:@\[[^]]*\]\s*)?(?:(?:private|protected|public|noncomputable)\s+)*(?:def|abbrev|opaque|instance|theorem|lemma|example|#eval|#guard)\s`)
	// A default argument's tactic is kept as syntax, and runs in the importer.
	startsTactic   = regexp.MustCompile(`\bby\b`)
	literalInclude = regexp.MustCompile(includeWord + includeArgument.String()[1:])
	looksLikeFile  = regexp.MustCompile(`^\S*[^\s.][./][\pL\pN]+$`)
	looksLikePath  = regexp.MustCompile(`^[\pL\pN_./][\pL\pN_./ +@,=-]*$`)
)

// fileUseOf reads a source. Only with literals does it list those.
func fileUseOf(text []byte, literals bool) (use fileUse) {
	includes, rest := bytes.Contains(text, []byte(includeWord)), text
	if includes {
		rest = withoutPlainIncludes(text)
	}
	use.Reads = slices.ContainsFunc(readerWords, func(word string) bool { return bytes.Contains(rest, []byte(word)) }) ||
		bytes.Contains(text, []byte("FS")) && fileNamespace.Match(fileWriter.ReplaceAll(text, nil))
	if literals {
		use.Literals = pathLiterals(string(rest))
		use.HasMacros = len(use.Literals) > 0 && definesSyntax.Match(text)
	}
	if !includes {
		return use
	}
	code := stringOrComment.ReplaceAllStringFunc(string(text), func(match string) string {
		if match[0] == '-' || match[0] == '/' {
			return " "
		}
		// In a string the word is code only if the string is interpolated.
		if !strings.Contains(match, "{") {
			return strings.ReplaceAll(match, includeWord, "")
		}
		return match
	})
	for _, after := range strings.Split(code, includeWord)[1:] {
		if match := includeArgument.FindStringSubmatch(after); match != nil && match[3] == "" {
			var parts []string
			for i, part := range strings.Split(match[1]+match[2], `"`) {
				if i%2 == 1 {
					parts = append(parts, part)
				}
			}
			use.Included = append(use.Included, filepath.FromSlash(strings.Join(parts, "/")))
		} else if !strings.HasPrefix(strings.TrimSpace(after), "$") {
			// A macro's argument is among the literals of the module that uses it.
			use.Computed = true
		}
	}
	return use
}

// withoutPlainIncludes drops each include_str of a literal path in an ordinary declaration: it reads that file, in this module alone.
func withoutPlainIncludes(text []byte) []byte {
	// A quotation may hold whole commands.
	quoted := false
	return command.ReplaceAllFunc(text, func(code []byte) []byte {
		quoted = quoted || bytes.Contains(code, []byte("`("))
		last := bytes.LastIndex(code, []byte(includeWord))
		if quoted || last < 0 || !declaration.Match(code) || definesSyntax.Match(code[:last]) || startsTactic.Match(code[:last]) {
			return code
		}
		return literalInclude.ReplaceAllFunc(code, func(include []byte) []byte {
			if isComputed := len(literalInclude.FindSubmatch(include)[3]) > 0; isComputed {
				return include
			}
			return []byte(" ")
		})
	})
}

// pathLiterals takes every stretch between two quotes for a string, so that no odd quote can hide one.
func pathLiterals(text string) (paths []string) {
	parts := strings.Split(text, `"`)
	for i := 1; i < len(parts)-1; i++ {
		path := parts[i]
		for ; i+3 < len(parts) && joinsPaths.MatchString(parts[i+1]); i += 2 {
			path += "/" + parts[i+2]
		}
		if unescaped, err := strconv.Unquote(`"` + path + `"`); err == nil {
			path = unescaped
		}
		// An absolute path is more likely the system's, and may be no file to read whole.
		if path != "" && utf8.RuneCountInString(path) <= 256 && !strings.Contains(path, "\n") && !filepath.IsAbs(path) {
			paths = append(paths, filepath.FromSlash(path))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// from resolves a path as the system does. It is not cleaned, since `..` after a link leads elsewhere.
func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + string(filepath.Separator) + path
}
