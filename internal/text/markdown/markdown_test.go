package markdown

import (
	"bytes"
	"html"
	"testing"

	"github.com/yuin/goldmark"
)

func TestUsersTextRendersAsItself(t *testing.T) {
	for _, text := range []string{"plain", "*a* _b_ [c](d) ![e](f)", "<b>&amp;</b>", "`a` ``` b``", `back\slash \*`} {
		escaped := html.EscapeString(text)
		for source, want := range map[string]string{
			"x " + Text(text):   "<p>x " + escaped + "</p>\n",
			Code(text):          "<p><code>" + escaped + "</code></p>\n",
			Block("lean", text): `<pre><code class="language-lean">` + escaped + "\n</code></pre>\n",
		} {
			var got bytes.Buffer
			if err := goldmark.Convert([]byte(source), &got); err != nil || got.String() != want {
				t.Errorf("%q renders as %q, %v; want %q", source, &got, err, want)
			}
		}
	}
}

func TestLineEndsCannotStartABlock(t *testing.T) {
	got := Text("a\n\nb") + Code("c\n\nd") + Code(" ") + Block("", "```\ne")
	if want := "a  b`c d`````\n```\ne\n````\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
