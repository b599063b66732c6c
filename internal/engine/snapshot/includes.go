package snapshot

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"formal/internal/lean/lake"
	"formal/internal/sys/lists"
)

// fileUse is what a source's text says of the other files that compiling it may read. Lake knows of none of them.
type fileUse struct {
	// Included are the paths after include_str, which start at the source's folder.
	Included []string
	// Computed says that an include_str has a path that only Lean can work out.
	Computed bool
	// ComputedInMacro says that it may do so in an importer.
	ComputedInMacro bool
	// IncludesInMacro says that a command that defines syntax holds an include_str, with whatever path.
	IncludesInMacro bool
	// Writes says that the text names a function that writes a file.
	Writes bool
	// Reads says that the text may name a function that reads a file, which may run here or in an importer.
	Reads bool
	// SeesFolders says that it names a function that tells whether a folder exists, or what is in it.
	SeesFolders bool
	// HasMacros says that it may define syntax, whose code runs in an importer.
	HasMacros bool
	// Literals are the strings that could be paths.
	Literals []string
	// DataFiles are those of a dependency that only reads files, as far as they could name a file of data.
	DataFiles []string
}

const (
	includeWord = "include_str"
	// A path is a literal, or several joined with `/`.
	literalPath  = `"[^"\\\n]*"(?:\s*/\s*"[^"\\\n]*")*`
	pathArgument = `(?:(` + literalPath + `)|\(\s*(` + literalPath + `)\s*\))`
	pathOperator = `(/|\+\+|\|>|\.)`
)

var (
	readerWords = []string{includeWord, "readFile", "readBinFile", "FilePath", "bv_check"}
	folderWords = []string{"pathExists", "isDir", "readDir", "walkDir"}
	// Most else that reads a file is in IO.FS, which a source must name or open.
	fileNamespace   = regexp.MustCompile(`\bFS\b`)
	fileWriter      = regexp.MustCompile(`FS\.(?:write|rename|remove|createDir)`)
	writerWord      = regexp.MustCompile(`\b(?:writeFile|writeBinFile|FS\.rename)\b`)
	opensFile       = regexp.MustCompile(`\b(?:withFile|Handle\.mk)\b`)
	writingMode     = regexp.MustCompile(`(?:\bMode|[\s(])\.(?:write|writeNew|readWrite|append)\b`)
	includeArgument = regexp.MustCompile(`^` + pathArgument)
	continuesName   = regexp.MustCompile(`^\w`)
	continuesPath   = regexp.MustCompile(`^` + pathOperator)
	antiquotation   = regexp.MustCompile(`^\$([\pL\pN_']+)(?::str|:term)?\s*\)`)
	// A macro whose whole body is one quotation can bind nothing anew.
	quotationOnly   = regexp.MustCompile("^\\s*`\\([^`]*$")
	stringParameter = regexp.MustCompile(`([\pL\pN_']+):str\b`)
	joinsPaths      = regexp.MustCompile(`^\s*/\s*$`)
	definesSyntax   = regexp.MustCompile("`\\(|" + `\b(?:macro|elab|syntax|notation|infix|prefix|postfix|simproc)|_elab\b`)
	// A command ends where a line starts in the first column.
	command     = regexp.MustCompile(`(?m)^.*(?:\n(?:[ \t\r].*)?$)*\n?`)
	declaration = regexp.MustCompile(`^(?:@\[[^]]*\]\s*)?(?:(?:private|protected|public|noncomputable)\s+)*(?:def|abbrev|opaque|instance|theorem|lemma|example|#eval|#guard)\s`)
	// A default argument's tactic is kept as syntax, and runs in the importer.
	startsTactic   = regexp.MustCompile(`\bby\b`)
	literalInclude = regexp.MustCompile(includeWord + `\s*` + pathArgument + `\s*` + pathOperator + `?`)
	looksLikeFile  = regexp.MustCompile(`^\S*[^\s.][./][\pL\pN]+$`)
	looksLikePath  = regexp.MustCompile(`^[\pL\pN_.][\pL\pN_./ +@,=-]*$`)
	// Every project has these, and a dependency's tools name them.
	projectFile = regexp.MustCompile(`^(?:\.git|lakefile\.|lake-manifest\.json$|lean-toolchain$)|\.(?:lean|md)$`)
	// These change by themselves, and may have no end.
	systemPath = regexp.MustCompile(`^/+(?:proc|sys|dev)/`)
)

// fileUseOf reads a source. Only with literals does it list those.
func fileUseOf(text []byte, literals bool) (use fileUse) {
	includes, rest := bytes.Contains(text, []byte(includeWord)), text
	if includes {
		rest = withoutPlainIncludes(text)
	}
	has := func(word string) bool { return bytes.Contains(rest, []byte(word)) }
	use.SeesFolders = slices.ContainsFunc(folderWords, has)
	use.Reads = use.SeesFolders || slices.ContainsFunc(readerWords, has) ||
		bytes.Contains(text, []byte("FS")) && fileNamespace.Match(fileWriter.ReplaceAll(text, nil))
	use.Writes = bytes.Contains(text, []byte("FS")) && (writerWord.Match(text) || opensFile.Match(text) && writingMode.Match(text))
	if literals {
		use.Literals = pathLiterals(string(rest))
		use.HasMacros = len(use.Literals) > 0 && definesSyntax.Match(text)
	} else if use.Reads && !use.Writes {
		use.DataFiles = lists.Filter(pathLiterals(string(rest)), func(path string) bool { return !projectFile.MatchString(filepath.Base(path)) })
		use.HasMacros = len(use.DataFiles) > 0 && definesSyntax.Match(text)
	}
	if includes {
		use.addIncludes(string(text), literals)
	}
	return use
}

// addIncludes takes the word for code wherever it stands, since only Lean can tell where a string or a comment ends.
func (use *fileUse) addIncludes(text string, isEdited bool) {
	end, commandStart := 0, 0
	for range strings.Count(text, includeWord) {
		start := end + strings.Index(text[end:], includeWord)
		end = start + len(includeWord)
		before, argument := text[:start], lake.SkipComments(text[end:])
		path, variable := includeArgument.FindStringSubmatch(argument), antiquotation.FindStringSubmatch(argument)
		// In backticks the word is a name, or prose.
		if path == nil && strings.HasSuffix(before, "`") && strings.HasPrefix(text[end:], "`") || continuesName.MatchString(text[end:]) {
			continue
		}
		commands := command.FindAllString(before[commandStart:], -1)
		own := commands[len(commands)-1]
		commandStart = start - len(own)
		inMacro := definesSyntax.MatchString(own)
		use.IncludesInMacro = use.IncludesInMacro || inMacro
		switch {
		case path != nil && !continuesPath.MatchString(lake.SkipComments(argument[len(path[0]):])):
			joined, _ := joinedPath(strings.Split(path[1]+path[2], `"`)[1:])
			use.Included = append(use.Included, filepath.FromSlash(joined))
		// A macro's string argument is among the literals of the module that uses it.
		case variable != nil && isStringParameter(own, variable[1]):
		default:
			// A quotation may hold whole commands. In a dependency, that guess would have all the user's modules compiled in every run.
			isKept := inMacro || isEdited && (strings.Contains(before, "`(") || startsTactic.MatchString(own))
			use.Computed, use.ComputedInMacro = true, use.ComputedInMacro || isKept
		}
	}
}

// isStringParameter reports whether a name, at the end of the start of a macro, stands for a string that the macro's user wrote.
func isStringParameter(macro, name string) bool {
	header, body, _ := strings.Cut(macro, "=>")
	return quotationOnly.MatchString(body) &&
		slices.ContainsFunc(stringParameter.FindAllStringSubmatch(header, -1), func(match []string) bool { return match[1] == name })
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
		path, last := joinedPath(parts[i:])
		i += last
		if unescaped, err := strconv.Unquote(`"` + path + `"`); err == nil {
			path = unescaped
		}
		if path != "" && utf8.RuneCountInString(path) <= 256 && !strings.Contains(path, "\n") && !systemPath.MatchString(path) {
			paths = append(paths, filepath.FromSlash(path))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// joinedPath takes the stretches between quotes, and joins the first string with those that follow a `/`, as Lean does. It returns the place of the last.
func joinedPath(parts []string) (path string, last int) {
	for path = parts[0]; last+3 < len(parts) && joinsPaths.MatchString(parts[last+1]); last += 2 {
		path = from(path, parts[last+2])
	}
	return path, last
}

// from resolves a path as the system does. It is not cleaned, since `..` after a link leads elsewhere.
func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + string(filepath.Separator) + path
}
