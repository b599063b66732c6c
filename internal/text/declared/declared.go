// Package declared decides whether a source file, in any language, declares a
// name. It knows the shapes that declarations take, not grammars: a call, a
// comment, a string or a part of a longer word declares nothing.
package declared

import (
	"slices"
	"strings"
)

// In reports whether source, the text of the file at path, declares item. An
// item such as `Type::method` or `Type.method` must be declared in or on Type.
func In(path, source, item string) bool {
	syntax := syntaxOf(path)
	f := newFile(syntax.tokens(source), syntax.equations)
	names := Names(item)
	for i, t := range f.tokens {
		switch {
		case t.kind == literal && t.text == item && f.namesTest(i):
			return true
		case t.kind == word && len(names) > 0 && t.text == names[len(names)-1] && f.declares(i) && f.within(i, names[:len(names)-1]):
			return true
		}
	}
	return false
}

// Names splits an item into its enclosing names and its own, however a language joins them.
func Names(item string) []string {
	return strings.FieldsFunc(strings.ReplaceAll(item, "::", "."), func(r rune) bool { return strings.ContainsRune(".#(*)", r) })
}

// The words are kept between spaces, so that no table is built at start-up.
const (
	declaringWords = " fn func fun function def defp defn defn- defun define defmacro defmodule deftest sub proc procedure method" +
		" class struct enum union trait interface protocol object record type typealias newtype data mod module namespace contract" +
		" const static let var val rec macro macro_rules! theorem lemma abbrev instance inductive structure opaque axiom predicate" +
		" message service rpc table view trigger policy fixpoint definition "
	// These start or join expressions, so a name after them is used and not declared.
	usingWords = " return if else elif while for switch match case when new await yield throw raise go defer in not and or" +
		" assert do then import use from extends implements impl with range select "
	testWords   = " test it describe Run TEST_CASE SCENARIO specify context "
	scopeWords  = " namespace package module mod "
	importWords = " import use using from export "
)

// maxDistance bounds how many tokens around a name are looked at, which keeps the work linear.
const maxDistance = 48

func isOneOf(words string, t token) bool {
	return t.kind == word && strings.Contains(words, " "+t.text+" ")
}

type file struct {
	tokens    []token
	equations bool
	// partner pairs round brackets; line holds the start of each token's line, and
	// outer that of the nearest less indented line above it. Each is -1 for none.
	partner, line, outer []int
	// scopes says where each namespace without braces is first opened.
	scopes map[string]int
}

func newFile(tokens []token, equations bool) *file {
	n := len(tokens)
	f := &file{tokens, equations, slices.Repeat([]int{-1}, n), make([]int, n), make([]int, n), map[string]int{}}
	var brackets []int
	line, outer := -1, -1
	for i, t := range tokens {
		if t.first {
			// A brace or a label on a line of its own belongs to the line above.
			isLabel := isOneOf(" public private protected ", t) && f.is(i+1, ":")
			if line < 0 || !f.is(i, "{") && !isOneOf(" where ", t) && !isLabel {
				for outer = line; outer >= 0 && tokens[outer].indent >= t.indent; {
					outer = f.outer[outer]
				}
				line = i
			}
		}
		f.line[i], f.outer[i] = line, outer
		if _, seen := f.scopes[t.text]; !seen && isOneOf(scopeWords, f.at(line)) && t.kind == word && !f.is(i+1, "{") {
			f.scopes[t.text] = i
		}
		if f.is(i, "(") {
			brackets = append(brackets, i)
		} else if last := len(brackets) - 1; f.is(i, ")") && last >= 0 {
			f.partner[i], f.partner[brackets[last]], brackets = brackets[last], i, brackets[:last]
		}
	}
	return f
}

func (f *file) at(i int) token {
	if i < 0 || i >= len(f.tokens) {
		return token{first: true}
	}
	return f.tokens[i]
}

// is reports whether token i is one of the symbols.
func (f *file) is(i int, symbols string) bool {
	t := f.at(i)
	return t.kind == symbol && t.text != "" && strings.Contains(symbols, t.text)
}

// namesTest recognises `it("name", …)` and `test "name"`.
func (f *file) namesTest(i int) bool {
	if f.is(i-1, "(") {
		return isOneOf(testWords, f.at(i-2)) && (f.at(i-2).text == "Run" || !f.is(i-3, "."))
	}
	return isOneOf(testWords, f.at(i-1)) && f.at(i-1).first
}

// qualified returns where the name that ends at i starts: `Type::name`, `Ns.name`.
func (f *file) qualified(i int) int {
	for range maxDistance {
		switch {
		case f.is(i-1, ".") && f.at(i-2).kind == word:
			i -= 2
		case f.is(i-1, ":") && f.is(i-2, ":") && f.at(i-3).kind == word:
			i -= 3
		default:
			return i
		}
	}
	return i
}

func (f *file) declares(i int) bool {
	// What follows a dot is the name: `def Ns.name` does not declare Ns.
	if f.is(i+1, ".") && f.at(i+2).kind == word && !f.at(i+2).first {
		return false
	}
	start := f.qualified(i)
	before, head := f.at(start-1), f.at(f.line[i])
	before.text = strings.ToLower(before.text)
	switch {
	case isOneOf(importWords, head) && head.text != "export":
		return false
	case isOneOf(declaringWords, before) && !f.at(start).first:
		// In C, `struct name variable` and `const name variable` only use the name.
		return !isOneOf(" struct enum union const static ", before) || f.at(i+1).first || isOneOf(" where ", f.at(i+1)) ||
			f.at(i+1).kind != word && !f.is(i+1, "*&[") && (!f.is(i+1, "<") || isOneOf(" struct enum union ", before))
	case f.is(start-1, ")") && f.at(f.partner[start-1]-1).text == "func" && f.at(f.partner[start-1]-1).first:
		return f.is(i+1, "([") // a Go method
	case f.is(i-1, "(,") && f.outer[i] < 0 && strings.HasPrefix(head.text, "TEST") && f.is(i+1, ")"):
		return true // TEST(Suite, name)
	case f.at(start).first && f.assigns(i):
		return true
	}
	return f.hasBody(start, i)
}

// assigns recognises `name = …` at the margin or in a group of constants, and equations.
func (f *file) assigns(i int) bool {
	if outer := f.outer[i]; outer >= 0 {
		return isOneOf(" const var type ", f.at(outer)) && f.is(outer+1, "(") && f.at(i).first
	}
	if f.equations {
		return f.at(i).indent == 0 && f.at(i).first
	}
	return f.is(i+1, "=") && !f.is(i+2, "=") || f.is(i+1, ":") && !f.is(i+2, ":") || f.is(i+1, "<") && f.is(i+2, "-")
}

// hasBody recognises `Type name(…) {` and a method's `name(…) {`.
func (f *file) hasBody(start, i int) bool {
	if !f.is(i+1, "(") || f.partner[i+1] < 0 {
		return false
	}
	for j := start; !f.at(j).first && !f.is(j-1, "{};"); j-- {
		if t := f.at(j - 1); start-j > maxDistance || isOneOf(usingWords, t) || t.kind != word && !f.is(j-1, "*&<>[],:@?~") {
			return false
		}
	}
	end := f.partner[i+1]
	for j := end + 1; j <= end+maxDistance; j++ {
		switch t := f.at(j); {
		case f.is(j, "{") || f.is(j, "=") && f.is(j+1, ">") && f.at(start-1).kind == word && !f.at(start).first:
			return !isOneOf(usingWords, f.at(i))
		case t.first && !isOneOf(" throws const noexcept where ", t) || isOneOf(usingWords, t) || t.kind != word && !f.is(j, ":-><[],|&*?"):
			return false
		}
	}
	return false
}

// within reports whether each owner is named on the declaration's own line, on
// a line that encloses it, or by an earlier `namespace` or `package`.
func (f *file) within(i int, owners []string) bool {
	return !slices.ContainsFunc(owners, func(owner string) bool {
		isOwner := func(t token) bool { return t.kind == word && t.text == owner }
		if opened, ok := f.scopes[owner]; ok && opened < i || slices.ContainsFunc(f.tokens[max(f.line[i], i-maxDistance):i], isOwner) {
			return false
		}
		for line, depth := f.outer[i], 0; line >= 0 && depth < maxDistance; line, depth = f.outer[line], depth+1 {
			for j := line; f.line[j] == line && j < line+maxDistance; j++ {
				if isOwner(f.tokens[j]) {
					return false
				}
			}
		}
		return true
	})
}
