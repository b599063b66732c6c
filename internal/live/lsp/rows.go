package lsp

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"formal/internal/live/daemon"
	"formal/internal/report"
	"formal/internal/text/tomldoc"
)

const maxCompletions = 200

var (
	headerStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*\[\s*constant\s*\.\s*(["']?)([^"\]]*)$`) })
	keyStart    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(?:(\w+)\s*=|\[)`) })
	// constantKeys are those whose values name constants.
	constantKeys = []string{"targets", "trusted", "must_mention", "must_not_mention", "reachability"}
)

// A partialName is a name that is being typed in an inventory, which need not parse.
type partialName struct {
	// key is "constant" in a row's header.
	key string
	// quote is the opening quote, if any; typed is what lies between it and the cursor, and rest what follows.
	quote, typed, rest string
	// whole covers the name with its quotes.
	whole span
}

func partialNameAt(t *text, at position) (s partialName, ok bool) {
	before, after := t.split(at)
	if header := headerStart().FindStringSubmatch(before); header != nil {
		s = partialName{key: "constant", quote: header[1], typed: header[2]}
	} else if strings.Count(before, `"`)%2 == 1 {
		s = partialName{quote: `"`, typed: before[strings.LastIndex(before, `"`)+1:]}
		for line := at.Line; line >= 0; line-- {
			if start := keyStart().FindStringSubmatch(t.line(line)); start != nil {
				s.key = start[1]
				break
			}
		}
	}
	closing := ""
	if end := strings.IndexAny(after, s.quote+"],"); end >= 0 {
		if s.rest = strings.TrimRight(after[:end], " "); s.quote != "" && strings.HasPrefix(after[end:], s.quote) {
			closing = s.quote
		}
	}
	s.whole = span{position{at.Line, width(before) - width(s.quote+s.typed)}, position{at.Line, width(before + s.rest + closing)}}
	return s, s.key == "constant" || s.key == "module" || slices.Contains(constantKeys, s.key)
}

func (d *document) complete(ctx context.Context, t *text, p documentParams) (any, error) {
	s, ok := partialNameAt(t, p.Position)
	if !ok {
		return nil, nil
	}
	declarations, err := revise(ctx, d.project, &d.declarations, func(c *daemon.Client, last *daemon.Revised[[]report.Declaration]) (*daemon.Revised[[]report.Declaration], error) {
		return c.Declarations(ctx, last)
	})
	if err != nil {
		return nil, err
	}
	var first, others []completionItem
	typed, seen := strings.ToLower(s.typed), map[string]bool{}
	for _, decl := range declarations {
		item := completionItem{Label: decl.Name, Kind: itemConstant, Detail: decl.Kind + " in " + decl.Module}
		if s.key == "module" {
			item = completionItem{Label: decl.Module, Kind: itemModule}
		}
		at := strings.Index(strings.ToLower(item.Label), typed)
		if at < 0 || seen[item.Label] {
			continue
		}
		seen[item.Label], item.FilterText, item.TextEdit = true, s.quote+item.Label, textEdit{s.whole, tomldoc.Quote(item.Label)}
		if at == 0 {
			first = append(first, item)
		} else {
			others = append(others, item)
		}
	}
	items := slices.Concat(first, others)
	return completionList{len(items) > maxCompletions, append([]completionItem{}, items[:min(len(items), maxCompletions)]...)}, nil
}

// constantAt finds the constant that an inventory names at a position, or whose row is there.
func (d *document) constantAt(ctx context.Context, t *text, at position) (f *report.Footprint, where span) {
	s, inName := partialNameAt(t, at)
	if inv, err := t.rows(); err == nil {
		if row, _ := inv.At(at.Line + 1); row != nil {
			return d.footprint(ctx, row.Key, row.Module.String()), t.span(report.Location{Line: at.Line + 1})
		}
	}
	if inName && s.key != "module" && s.typed+s.rest != "" {
		return d.footprint(ctx, s.typed+s.rest, ""), s.whole
	}
	return nil, where
}

func (d *document) hoverInInventory(ctx context.Context, t *text, p documentParams) (any, error) {
	f, where := d.constantAt(ctx, t, p.Position)
	return hoverOf(f, where, false), nil
}

func (d *document) define(ctx context.Context, t *text, p documentParams) (any, error) {
	f, _ := d.constantAt(ctx, t, p.Position)
	if f == nil || f.Location.File == "" {
		return nil, nil
	}
	path := d.pathOf(f.Location)
	where := readText(path).span(f.Location)
	d.mu.Lock()
	defer d.mu.Unlock()
	// Unsaved edits may have moved it.
	if home := d.opened[path]; home != nil && home.shown() != nil {
		v := home.shown()
		if at := slices.IndexFunc(v.footprints, func(g report.Footprint) bool { return g.Name == f.Name }); at >= 0 {
			where = v.text.span(v.footprints[at].Location)
		}
	}
	return location{d.uriOf(path), where}, nil
}
