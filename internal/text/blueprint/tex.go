package blueprint

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"formal/internal/text/textfile"
)

// maxDepth bounds the nesting of environments.
const maxDepth = 200

var (
	// These environments are always nodes. Any other is one if it has a mark, such as \lean.
	standardKinds = []string{"definition", "lemma", "proposition", "theorem", "corollary"}
	verbatimKinds = []string{"comment", "verbatim", "verbatim*", "Verbatim", "lstlisting", "minted"}
	// definers gives the number of groups in braces that follow the name being defined.
	definers = map[string]int{"def": 1, "gdef": 1, "newcommand": 1, "renewcommand": 1, "providecommand": 1, "newenvironment": 2, "renewenvironment": 2,
		"NewDocumentCommand": 2, "RenewDocumentCommand": 2, "ProvideDocumentCommand": 2, "DeclareDocumentCommand": 2, "newif": 0}
)

// An environment is one that has begun, with the marks found in it.
type environment struct {
	Node
	labels []string
	// isMarked says that it has a command of leanblueprint's, and leanOK is where that is \leanok.
	isMarked bool
	leanOK   Place
	// A proof is of the node whose label it gives to \proves, or else of the one that it follows.
	proves  Word
	follows *environment
	// latest is the last statement that ended within it.
	latest *environment
}

type texReader struct {
	dirs []string
	// base is the main file's folder.
	base string
	read map[string]bool
	// declared holds the environments that \newtheorem made.
	declared   map[string]bool
	inPreamble bool
	// open starts with one that stands for the whole text, and all holds every other in order.
	open, all []*environment
}

func readTeX(path string, dirs []string) (*Blueprint, error) {
	r := &texReader{dirs: dirs, base: filepath.Dir(path), read: map[string]bool{}, declared: map[string]bool{}, open: []*environment{{}}}
	if err := r.file(path); err != nil {
		return nil, err
	}
	if last := r.innermost(); len(r.open) > 1 {
		return nil, last.At.errorf("this `\\begin{%s}` has no `\\end`", last.Kind)
	}
	return r.blueprint(), nil
}

func (r *texReader) file(path string) error {
	text, err := readText(path, r.dirs)
	if err != nil || r.read[path] {
		return err
	}
	r.read[path] = true
	s := &scanner{rest: text, at: Place{File: path, Line: 1}}
	for command, ok := s.command(); ok && err == nil; command, ok = s.command() {
		err = r.command(s, command)
	}
	return err
}

func (r *texReader) command(s *scanner, command Word) (err error) {
	if groups, defines := definers[command.Text]; defines {
		return s.skipDefinition(groups)
	}
	switch command.Text {
	case "iffalse":
		return s.skipFalseBranch(command.At)
	case "let":
		s.command()
		s.command()
	case "verb":
		s.take(func(r rune) bool { return r == '*' })
		s.skipPast(s.takeRune())
	case "url", "href":
		// An address may hold a %.
		if s.skipBlanks("{") {
			s.skipPast("}")
		}
	case "endinput":
		s.rest, _, _ = strings.Cut(s.rest, "\n")
	case "documentclass":
		r.inPreamble = true
	case "input", "include", "subfile", "import", "subimport":
		return r.include(s, command)
	case "begin", "end", "label", "newtheorem":
		s.take(func(r rune) bool { return r == '*' })
		argument, err := s.argument()
		if err != nil {
			return err
		}
		return r.structure(s, command, argument.Text)
	case "lean", "uses", "proves":
		var words []Word
		words, err = s.list(",")
		r.mark(command, words)
	case "leanok", "mathlibok", "notready":
		r.mark(command, nil)
	}
	return err
}

func (r *texReader) include(s *scanner, command Word) error {
	var name Word
	var err error
	if s.skipBlanks("{") {
		name, err = s.argument()
	} else {
		name.Text = s.take(func(r rune) bool { return !unicode.IsSpace(r) && !strings.ContainsRune(`\%}`, r) })
	}
	if folder := name.Text; err == nil && strings.HasSuffix(command.Text, "import") {
		name, err = s.argument()
		name.Text = folder + "/" + name.Text
	}
	if err != nil {
		return err
	}
	for _, dir := range []string{r.base, filepath.Dir(command.At.File)} {
		for _, extension := range []string{".tex", ""} {
			if err := r.file(filepath.Join(dir, strings.Trim(name.Text, `"`)+extension)); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	// A preamble may load files of the TeX installation.
	if r.inPreamble {
		return nil
	}
	return command.At.errorf("there is no file %q to include", name.Text)
}

func (r *texReader) innermost() *environment { return r.open[len(r.open)-1] }

func (r *texReader) structure(s *scanner, command Word, argument string) error {
	inner := r.innermost()
	switch {
	case command.Text == "newtheorem":
		r.declared[argument] = true
	case command.Text == "label":
		inner.labels = append(inner.labels, textfile.OneLine(argument))
	case argument == "document":
		if r.inPreamble = false; command.Text == "end" {
			s.rest = ""
		}
	case command.Text == "end":
		if len(r.open) == 1 || inner.Kind != argument {
			return command.At.errorf("this `\\end{%s}` does not match the last `\\begin`", argument)
		}
		if r.open = r.open[:len(r.open)-1]; inner.isNode() {
			r.innermost().latest = inner
		} else if inner.Kind != "proof" {
			r.innermost().latest = cmp.Or(inner.latest, r.innermost().latest)
		}
	case slices.Contains(verbatimKinds, argument):
		if !s.skipPast(`\end{` + argument + `}`) {
			return command.At.errorf("this `\\begin{%s}` has no `\\end`", argument)
		}
	case len(r.open) > maxDepth:
		return command.At.errorf("environments are nested deeper than the limit of %d", maxDepth)
	default:
		begun := &environment{Node: Node{Kind: argument, At: command.At}}
		for _, outer := range r.open {
			begun.follows = cmp.Or(outer.latest, begun.follows)
		}
		r.open, r.all = append(r.open, begun), append(r.all, begun)
	}
	return nil
}

func (e *environment) isNode() bool {
	return e.Kind != "proof" && (e.isMarked || slices.Contains(standardKinds, e.Kind))
}

// owner returns the statement or proof that a mark belongs to. Outside any environment, a mark stands alone.
func (r *texReader) owner(at Place) *environment {
	for _, e := range slices.Backward(r.open) {
		if e.Kind == "proof" || e.isNode() || r.declared[e.Kind] {
			return e
		}
	}
	if len(r.open) > 1 {
		return r.innermost()
	}
	r.all = append(r.all, &environment{Node: Node{At: at}})
	return r.all[len(r.all)-1]
}

func (r *texReader) mark(command Word, words []Word) {
	if len(r.open) == 1 && command.Text != "lean" {
		return
	}
	e := r.owner(command.At)
	e.isMarked = true
	for i := range words {
		words[i].Text = textfile.OneLine(words[i].Text)
	}
	switch command.Text {
	case "lean":
		e.Names = append(e.Names, words...)
	case "uses":
		e.Uses = append(e.Uses, words...)
	case "proves":
		e.proves = cmp.Or(words...)
	case "leanok":
		e.leanOK = command.At
	case "mathlibok":
		e.ProofMark = command.At
	case "notready":
		e.NotReady = true
	}
}

// blueprint gives each proof to its statement, which may come later.
func (r *texReader) blueprint() *Blueprint {
	b := &Blueprint{Labels: map[string]*Node{}}
	for _, e := range r.all {
		if e.isNode() {
			e.Label, b.Nodes = cmp.Or(e.labels...), append(b.Nodes, &e.Node)
			for _, label := range e.labels {
				b.Labels[label] = &e.Node
			}
		}
	}
	for _, proof := range r.all {
		if proof.Kind != "proof" {
			continue
		}
		node := b.Labels[proof.proves.Text]
		if proof.proves.Text == "" && proof.follows != nil {
			node = &proof.follows.Node
		} else if proof.proves.Text != "" && node == nil {
			b.Strays = append(b.Strays, proof.proves)
		}
		if node == nil && len(proof.Names) > 0 {
			node = &Node{Kind: proof.Kind, At: proof.At}
			b.Nodes = append(b.Nodes, node)
		}
		if node != nil {
			node.Names, node.Uses = append(node.Names, proof.Names...), append(node.Uses, proof.Uses...)
			node.Proof, node.ProofMark = cmp.Or(node.Proof, proof.At), cmp.Or(proof.leanOK, proof.ProofMark, node.ProofMark)
		}
	}
	return b
}
