package blueprint

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// outline reads files, of which the first is the main one, and describes each node on a line.
func outline(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	b, err := Read(filepath.Join(dir, files[0]), dir)
	if err != nil {
		return strings.ReplaceAll(err.Error(), dir+string(filepath.Separator), "")
	}
	var lines []string
	for _, n := range b.Nodes {
		line := n.Kind + " " + n.Label
		for _, name := range n.Names {
			line += fmt.Sprintf(" %s@%s:%d:%d-%d", name.Text, filepath.Base(name.At.File), name.At.Line, name.At.Column, name.At.EndColumn)
		}
		for _, use := range n.Uses {
			line += " <" + use.Text
		}
		if !n.ProofMark.IsZero() {
			line += fmt.Sprint(" ok@", n.ProofMark.Line)
		}
		lines = append(lines, line)
	}
	for _, stray := range b.Strays {
		lines = append(lines, "stray "+stray.Text)
	}
	return strings.Join(lines, "\n")
}

const chapter = `\begin{proof}\proves{b}\leanok\end{proof}
\begin{lemma}[50\% of it]\begin{equation}\label{eq}\end{equation}\label{a}
  é \lean{A.one\_two, % no, not this
    «x,y»}\leanok
\end{lemma}
\begin{remark}No node.\end{remark}
\begin{proof}\uses{b,
  c}\begin{itemize}\item\leanok\end{itemize}\end{proof}
\begin{theorem}\label{b}\end{theorem}
\begin{claim}\label{c}\begin{center}\lean{C}\end{center}\mathlibok\end{claim}
\begin{proof}\proves{eq}\end{proof}
\lean{Loose}\\% \lean{Comment}
\iffalse \ifx a\iff\fi \lean{False} \else \fi \verb|\lean{Verb}| \url{a%b}
\begin{comment}\lean{Hidden}\end{comment}\input{web}
\endinput
\lean{After}`

func TestTeX(t *testing.T) {
	const main = `\documentclass{report}\input{installed}\newtheorem{claim}{Claim}
\newcommand{\lean}[1]{}\newcommand\both[1][{x}]{\lean{#1}\begin{x}}\def\leanok{}\let\uses\relax
\begin{document}\input chapter \end{document}\lean{After}`
	const want = `lemma a A.one_two@chapter.tex:3:10-20 «x,y»@chapter.tex:4:4-9 <b <c ok@8
theorem b ok@1
claim c C@chapter.tex:10:42-43 ok@10
  Loose@chapter.tex:12:6-11
stray eq`
	for _, text := range []string{chapter, "\ufeff" + strings.ReplaceAll(chapter, "\n", "\r\n"), strings.ReplaceAll(chapter, "\n", "\r")} {
		if got := outline(t, "web.tex", main, "chapter.tex", text); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestList(t *testing.T) {
	if got, want := outline(t, "lean_decls", "a\r\n\r\nb.c\na"), " a a@lean_decls:1:0-1\n b.c b.c@lean_decls:3:0-3"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBadTeX(t *testing.T) {
	for text, want := range map[string]string{
		"\n\\lean{a":                       "web.tex:2: this `{` is never closed",
		`\input{gone}`:                     `web.tex:1: there is no file "gone" to include`,
		`\begin{lemma}`:                    "web.tex:1: this `\\begin{lemma}` has no `\\end`",
		`\begin{lemma}\end{proof}`:         "web.tex:1: this `\\end{proof}` does not match",
		`\iffalse`:                         "web.tex:1: this `\\iffalse` has no",
		`\begin{comment}`:                  "web.tex:1: this `\\begin{comment}` has no",
		"% \\lean{a}":                      "web.tex has no definition",
		"\\\x00l\x00":                      "web.tex is not saved as UTF-8",
		`\input{..}`:                       "lies outside the repository",
		strings.Repeat(`\begin{a}`, 1_000): "nested deeper than the limit",
	} {
		if got := outline(t, "web.tex", text); !strings.Contains(got, want) {
			t.Errorf("%.40q gives %q, want %q", text, got, want)
		}
	}
}
