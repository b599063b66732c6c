package tomldoc

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/pelletier/go-toml/v2/unstable"
)

// MaxDepth limits how deeply keys and values nest.
const MaxDepth = 64

const tooDeep = `write a long dotted name as one quoted key: "A.b.c"`

// A scanner builds the tree of keys and their offsets, with no values.
type scanner struct {
	data []byte
	base int // the length of the byte-order mark
	// line is the line at offset; both only grow.
	offset, line int
	err          *Error
}

func scan(data []byte, base int) (*Node, *Error) {
	s := scanner{data: data, base: base, line: 1}
	root := &Node{}
	table, depth := root, 0
	var parser unstable.Parser
	parser.Reset(data)
	for s.err == nil && parser.NextExpression() {
		expr := parser.Expression()
		if expr.Kind == unstable.KeyValue {
			s.keyValue(table, expr, depth, false)
			continue
		}
		table, depth = s.descend(root, expr, 0)
		if expr.Kind == unstable.ArrayTable {
			item := &Node{Key: table.Key, Line: s.line, EndLine: s.line}
			table.list, table.Children = true, append(table.Children, item)
			table = item
		}
	}
	var syntax *unstable.ParserError
	if errors.As(parser.Error(), &syntax) {
		at := len(data)
		if len(syntax.Highlight) > 0 {
			at = int(parser.Range(syntax.Highlight).Offset)
		}
		// The decoder words syntax errors better, but only sees files that it can refuse quickly.
		s.err = &Error{s.lineAt(at), syntax.Message, syntaxHint}
		if unclosed := bytes.Count(data[:at], []byte("[")) + bytes.Count(data[:at], []byte("{")) -
			bytes.Count(data[:at], []byte("]")) - bytes.Count(data[:at], []byte("}")); unclosed > MaxDepth {
			s.checkDepth(unclosed)
		}
	}
	return root, s.err
}

func (s *scanner) lineAt(offset int) int {
	if offset > s.offset {
		s.line += bytes.Count(s.data[s.offset:offset], []byte("\n"))
		s.offset = offset
	}
	return s.line
}

func (s *scanner) checkDepth(depth int) bool {
	if depth > MaxDepth {
		s.err = &Error{s.line, fmt.Sprintf("keys or values nest more than %d deep", MaxDepth), tooDeep}
	}
	return depth <= MaxDepth
}

// descend follows the dotted key of expr from table, and places its last node there.
func (s *scanner) descend(table *Node, expr *unstable.Node, depth int) (*Node, int) {
	start := -1
	for key := expr.Key(); key.Next() && s.checkDepth(depth); depth++ {
		part := key.Node()
		at := int(part.Raw.Offset)
		if start < 0 {
			start = s.base + at
		}
		if table.list {
			table = table.Children[len(table.Children)-1]
		}
		child := table.Child(string(part.Data))
		if child == nil {
			child = table.add(string(part.Data))
		}
		if child.Line == 0 || key.IsLast() {
			line := s.lineAt(at)
			child.Line, child.EndLine, child.Start, child.KeyStart = line, line, start, s.base+at
		}
		table = child
	}
	return table, depth
}

func (n *Node) add(key string) *Node {
	// A row's few fields are found faster without a map.
	const indexFrom = 12
	child := &Node{Key: key}
	n.Children = append(n.Children, child)
	if n.index != nil {
		n.index[key] = child
	} else if len(n.Children) == indexFrom {
		n.index = map[string]*Node{}
		for _, c := range n.Children {
			n.index[c.Key] = c
		}
	}
	return child
}

func (s *scanner) keyValue(table *Node, expr *unstable.Node, depth int, inline bool) *Node {
	n, depth := s.descend(table, expr, depth)
	n.Inline, n.ValueStart = inline, s.base+int(expr.Value().Raw.Offset)
	s.value(n, expr.Value(), depth)
	end := int(expr.Raw.Offset + expr.Raw.Length)
	n.End, n.EndLine = s.base+end, s.lineAt(end)
	return n
}

func (s *scanner) value(n *Node, value *unstable.Node, depth int) {
	if !s.checkDepth(depth) {
		return
	}
	switch value.Kind {
	case unstable.InlineTable:
		n.Braced, n.LastEnd = true, n.ValueStart+len("{")
		for entry := value.Children(); entry.Next(); {
			n.LastEnd = s.keyValue(n, entry.Node(), depth, true).End
		}
	case unstable.Array:
		for item := value.Children(); item.Next(); {
			if kind := item.Node().Kind; kind != unstable.String {
				s.value(&Node{}, item.Node(), depth+1)
			}
		}
	}
}
