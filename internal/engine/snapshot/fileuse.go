package snapshot

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"formal/internal/lean/lake"
)

// fileUse is what a source's text says of the other files that compiling it may read. Lake knows of none of them.
// A word counts wherever it stands, since only Lean can tell where a string or a comment ends.
type fileUse struct {
	// Included are the paths after a plain include_str, which start at the source's folder.
	Included  []string
	Abilities abilities
}

// abilities also serve importers. It takes both to read a file during a compile.
type abilities struct {
	// NamesReader says that something is named that reads or writes a file, or starts a program.
	NamesReader bool
	// RunsCode says that something is named that runs code with side effects during a compile.
	RunsCode bool
	// HasNativeCode says that a definition may be implemented outside Lean.
	HasNativeCode bool
}

func (a abilities) with(other abilities) abilities {
	return abilities{a.NamesReader || other.NamesReader, a.RunsCode || other.RunsCode, a.HasNativeCode || other.HasNativeCode}
}

const (
	includeWord = "include_str"
	// A path is a literal, or several joined with `/`.
	literalPath = `"[^"\\\n]*"(?:\s*/\s*"[^"\\\n]*")*`
)

var (
	// readerWords are parts of the names of all that reads a given file in the toolchain and Batteries, outside IO.FS and IO.Process.
	readerWords = []string{
		"pathExists", "isDir", "readDir", "walkDir", "symlinkMetadata", "realPath", "earchPath", "findOLean", "findLean", "findSysroot", "ModuleInDir", "NameOfFileName",
		"mportModules", "processHeader", "runFrontend", "Language.Lean", "printImport", "readModuleData", "CompactedRegion", "npickle", "ModuleSetup", "Dynlib", "loadPlugin",
		"testParseFile", "ncludeStr", "LRAT", "LratCert", "lratChecker", "BVCheck", "TZdb", "ZoneRules",
		".metadata", "Ilean", "ImportCompletion", "FromDocumentUri", "UriFromModule", "Ipc", "runInterruptible", "runExternal", "satQuery",
	}
	// A source must name or open these namespaces, and so name IO too.
	readerSpace = regexp.MustCompile(`\b(?:FS|Process)\b`)
	noReader    = regexp.MustCompile(`FS\.Stream|Process\.exit`)
	// Any other way needs an import of Lean's own compiler.
	runnerWords     = []string{"#eval", "unsafe", "initialize"}
	runnerAttribute = regexp.MustCompile(`\[(?:[^]]*[\s,])?(?:builtin_)?init\b`)
	externAttribute = regexp.MustCompile(`\[(?:[^]]*[\s,])?extern\b`)

	includeArgument = regexp.MustCompile(`^(?:(` + literalPath + `)|\(\s*(` + literalPath + `)\s*\))`)
	continuesName   = regexp.MustCompile(`^\w`)
	continuesPath   = regexp.MustCompile(`^(?:/|\+\+|\|>|\.)`)
	// A default argument's tactic is kept as syntax too, and runs in the importer.
	keepsSyntax = regexp.MustCompile("`\\(|" + `\b(?:macro|elab|syntax|notation|infix|prefix|postfix|simproc|by\b)|_elab\b`)
	// A command ends where a line starts in the first column.
	command     = regexp.MustCompile(`(?m)^.*(?:\n(?:[ \t\r].*)?$)*\n?`)
	declaration = regexp.MustCompile(`^(?:@\[[^]]*\]\s*)?(?:(?:private|protected|public|noncomputable)\s+)*(?:def|abbrev|opaque|instance|theorem|lemma|example|#eval|#guard)\s`)
)

func fileUseOf(text []byte) fileUse {
	var able abilities
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	able.NamesReader = slices.ContainsFunc(readerWords, has) || has("metadata") && (has("FilePath") || has("IO")) ||
		has("IO") && (has("FS") || has("Process")) && readerSpace.Match(noReader.ReplaceAll(text, nil))
	able.HasNativeCode = has("extern") && externAttribute.Match(text)
	able.RunsCode = slices.ContainsFunc(runnerWords, has) || has("init") && runnerAttribute.Match(text)
	included, arePlain := []string(nil), true
	if has(includeWord) {
		included, arePlain = includesOf(string(text))
	}
	if !arePlain || has("bv_check") || has("sat.solver") {
		able.NamesReader, able.RunsCode = true, true
	}
	return fileUse{included, able}
}

// includesOf returns the literal paths after include_str. One is plain in an ordinary declaration: it reads that file, in this module alone.
func includesOf(text string) (paths []string, arePlain bool) {
	// A quotation may hold whole commands.
	end, commandStart, firstQuotation := 0, 0, strings.Index(text+"`(", "`(")
	arePlain = true
	for range strings.Count(text, includeWord) {
		start := end + strings.Index(text[end:], includeWord)
		end = start + len(includeWord)
		argument := lake.SkipComments(text[end:])
		literal := includeArgument.FindStringSubmatch(argument)
		// In backticks the word is a name, or prose.
		if literal == nil && strings.HasSuffix(text[:start], "`") && strings.HasPrefix(text[end:], "`") || continuesName.MatchString(text[end:]) {
			continue
		}
		commands := command.FindAllString(text[commandStart:start], -1)
		own := commands[len(commands)-1]
		commandStart = start - len(own)
		isLiteral := literal != nil && !continuesPath.MatchString(lake.SkipComments(argument[len(literal[0]):]))
		arePlain = arePlain && isLiteral && start < firstQuotation && declaration.MatchString(own) && !keepsSyntax.MatchString(own)
		if isLiteral {
			paths = append(paths, joinedPath(literal[1]+literal[2]))
		}
	}
	return paths, arePlain
}

// joinedPath joins the strings of a literalPath, as Lean does.
func joinedPath(literal string) string {
	parts := strings.Split(literal, `"`)
	path := parts[1]
	for i := 3; i < len(parts); i += 2 {
		path = from(path, parts[i])
	}
	return filepath.FromSlash(path)
}
