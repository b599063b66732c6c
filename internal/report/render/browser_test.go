//go:build frontends

package render

import (
	"context"
	"flag"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "save a picture of each page in this folder")

type tab struct {
	*testing.T
	ctx context.Context
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func (b tab) open(page string) {
	path := filepath.Join(b.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
		b.Fatal(err)
	}
	b.do(chromedp.EmulateViewport(1200, 900), chromedp.Navigate((&url.URL{Scheme: "file", Path: path}).String()))
}

func (b tab) eval(expression string) string {
	b.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		b.Fatal(err)
	}
	return got
}

func (b tab) expect(expression, want string) {
	b.Helper()
	if got := b.eval(expression); got != want {
		b.Errorf("%s is %q, want %q", expression, got, want)
	}
}

func (b tab) shoot(name string) {
	if *screenshots == "" {
		return
	}
	picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	if err == nil {
		err = os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o644)
	}
	if err != nil {
		b.Fatal(err)
	}
}

func TestPageInChromium(t *testing.T) {
	// Chromium's sandbox does not start as root, which is how containers run tests; the browser gets no network.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox, chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	// A query for an element that never comes would wait for ever.
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	defer stop()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()
	b, html := tab{t, ctx}, Options{Format: "html"}
	const shown, counted = `document.querySelectorAll("#list details").length`, `byId("count").textContent`

	b.open(render(t, Check, manyRows(10_000), html))
	t.Log("ms to load:", b.eval(`performance.getEntriesByType("navigation")[0].domComplete`))
	b.expect(counted, "10000 of 10000")
	b.expect(shown, "50")
	b.expect(`document.querySelectorAll("*").length < 2000`, "true")
	b.expect(`document.querySelector("ins").textContent.trim()`, "3 → n <")
	b.expect(`[...document.querySelectorAll("#findings .finding")].filter(f => f.textContent.includes("List.lemma_1 ")).map(f => /fails.* and 5 more/.test(f.textContent))`, "true")
	b.shoot("large")
	b.do(chromedp.Click(chromedp.CSS("#list > .more")))
	b.expect(shown, "100")
	b.do(chromedp.SendKeys(chromedp.CSS("#search"), "TAKE 9999"))
	b.expect(counted, "1 of 10000")
	t.Log("ms to search:", b.eval(`(start => (byId("search").value = "", listRows(), document.body.offsetHeight, performance.now() - start))(performance.now())`))
	b.eval(`[...document.querySelectorAll(".box")].find(box => box.textContent.includes("sorry in List.lemma_1 ")).onclick()`)
	b.expect(counted, "25 of 10000")

	b.open(render(t, Check, sampleCheck(hostile), html))
	b.expect(`document.title + document.querySelectorAll("img, b, a").length`, "formal check: failed0")
	if text := b.eval(`byId("list").textContent`); !strings.Contains(text, "a <b>&amp; `` ```\n</script><img") {
		t.Errorf("the statement is shown as %q", text)
	}

	b.open(render(t, blueprintByState, manyNodes(10_000, ""), html))
	t.Log("ms to load a blueprint:", b.eval(`performance.getEntriesByType("navigation")[0].domComplete`))
	b.expect(`document.querySelectorAll(".graph rect.fully_proved").length`, "1250")
	b.shoot("blueprint-large")
	b.open(render(t, blueprintByState, manyNodes(40, hostile), html))
	b.expect(`document.querySelectorAll(".graph rect").length + " " + document.querySelectorAll("img, b, a").length`, "40 0")
	b.shoot("blueprint")
	b.eval(`document.querySelector(".graph").onclick({target: document.querySelectorAll(".graph rect")[9]})`)
	b.expect(counted, "3 of 40")

	b.open(render(t, Scan, sampleScan(""), html))
	b.expect(`[...byId("verdict").options].map(option => option.text)`, "Every verdict,ProofHoleAssumption (7),baseline (2)")
	b.shoot("scan")

	b.open(render(t, Check, sampleCheck(""), html))
	b.shoot("check")
	b.do(chromedp.EmulateViewport(390, 800))
	b.expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
	b.shoot("narrow")
}
