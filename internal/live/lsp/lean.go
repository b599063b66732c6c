package lsp

import (
	"context"
	"strings"

	"formal/internal/live/daemon"
	"formal/internal/report"
	"formal/internal/sys/lists"
	"formal/internal/text/markdown"
)

const provisionalNote = "*Provisional: from the text in the editor. Its statement and its proof are checked once it is saved and builds.*"

func (d *document) hoverInLean(ctx context.Context, t *text, p documentParams) (any, error) {
	v, err := d.viewOf(ctx, t)
	if err != nil {
		return nil, err
	}
	for _, f := range v.footprints {
		if f.Location.Line-1 > p.Position.Line || f.Location.EndLine-1 < p.Position.Line {
			continue
		}
		if name := t.span(f.Location); name.contains(p.Position) {
			return hoverOf(&f, name, v.provisional), nil
		}
	}
	if v.provisional {
		return nil, nil
	}
	return d.hoverOnUse(ctx, p.Position), nil
}

// hoverOnUse shows nothing where it fails: diagnostics say why, and Lean's own hover is there.
func (d *document) hoverOnUse(ctx context.Context, at position) *hover {
	references, _ := revise(ctx, d.project, &d.references, func(c *daemon.Client, last *daemon.Revised[[]report.Reference]) (*daemon.Revised[[]report.Reference], error) {
		return c.References(ctx, d.path, last)
	})
	for _, r := range references {
		for _, corners := range r.Ranges {
			if use := (span{position{corners[0], corners[1]}, position{corners[2], corners[3]}}); use.contains(at) {
				return hoverOf(d.footprint(ctx, r.Name, r.Module), use, false)
			}
		}
	}
	return nil
}

// footprint returns nil for a constant that cannot be found.
func (p *project) footprint(ctx context.Context, name, module string) *report.Footprint {
	f, err := ask(ctx, p, func(c *daemon.Client) (*report.Footprint, error) { return c.Footprint(ctx, name, module) })
	if err != nil {
		p.log("no footprint of "+name, err)
	}
	return f
}

func hoverOf(f *report.Footprint, at span, provisional bool) *hover {
	if f == nil {
		return nil
	}
	parts := []string{"**formal** " + markdown.Code(f.Name) + ": " + markdown.Text(verdictOf(f, provisional))}
	if f.Statement != "" {
		parts = append(parts, strings.TrimSpace(markdown.Block("lean", f.Statement)))
	}
	if f.StatementPlain != "" {
		parts = append(parts, "Without the package's notation:", strings.TrimSpace(markdown.Block("lean", f.StatementPlain)))
	}
	parts = append(parts, "Rests on "+axiomsOf(f, markdown.Code)+".")
	for _, found := range f.Findings {
		item := "- " + markdown.Code(string(found.Code)) + " " + markdown.Text(strings.ReplaceAll(found.Message, "`", ""))
		if len(found.Path) > 1 {
			item += ": " + markdown.Code(report.Chain(found.Path))
		}
		parts = append(parts, item)
	}
	if provisional {
		parts = append(parts, provisionalNote)
	}
	return &hover{markup{"markdown", strings.Join(parts, "\n\n")}, at}
}

// verdictOf never calls unsaved text ok, since only its footprint was judged.
func verdictOf(f *report.Footprint, provisional bool) string {
	verdict := string(f.Verdict)
	switch {
	case provisional && f.Verdict == report.OK:
		return "provisional"
	case provisional:
		return verdict + " (provisional)"
	case !f.Inventoried:
		return verdict + " (no row)"
	case f.Evidence == report.Pending && f.Verdict == report.OK:
		return "pending"
	case f.Pending && f.Verdict == report.OK:
		return "proved, and still pending"
	}
	return verdict
}

func axiomsOf(f *report.Footprint, spell func(string) string) string {
	if len(f.Assumptions) == 0 {
		return "no axiom"
	}
	return strings.Join(lists.Map(f.Assumptions, spell), ", ")
}

// A label is the short form of a footprint, at its theorem's name.
type label struct {
	at   span
	text string
}

func labelsOf(v *view) (labels []label) {
	for _, f := range v.footprints {
		if f.Kind == "theorem" || f.Inventoried {
			labels = append(labels, label{v.text.span(f.Location), verdictOf(&f, v.provisional) + " · " + axiomsOf(&f, strings.Clone)})
		}
	}
	return labels
}

func (d *document) lenses(ctx context.Context, t *text, _ documentParams) (any, error) {
	v, err := d.viewOf(ctx, t)
	if err != nil {
		return nil, err
	}
	return lists.Map(labelsOf(v), func(l label) codeLens { return codeLens{l.at, command{Title: l.text}} }), nil
}

func (d *document) hints(ctx context.Context, t *text, p documentParams) (any, error) {
	v, err := d.viewOf(ctx, t)
	if err != nil {
		return nil, err
	}
	hints := []inlayHint{}
	for _, l := range labelsOf(v) {
		if l.at.sharesLine(p.Range) {
			hints = append(hints, inlayHint{position{l.at.End.Line, width(t.line(l.at.End.Line))}, l.text, true})
		}
	}
	return hints, nil
}
