package lsp

// These are the parts of the Language Server Protocol 3.17 that the server uses.

const (
	codeNotInitialized  = -32002
	codeContentModified = -32801

	syncFull = 1

	// Severities of diagnostics; those of messages have the same numbers.
	severityError   = 1
	severityWarning = 2
	severityInfo    = 3

	itemModule   = 9
	itemConstant = 21
)

type object = map[string]any

// A position counts lines, and UTF-16 units in a line, from 0.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type span struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

func (p position) before(q position) bool {
	return p.Line < q.Line || p.Line == q.Line && p.Character < q.Character
}

func (s span) contains(p position) bool { return !p.before(s.Start) && !s.End.before(p) }

func (s span) sharesLine(t span) bool {
	return s.Start.Line <= t.End.Line && t.Start.Line <= s.End.Line
}

type location struct {
	URI   string `json:"uri"`
	Range span   `json:"range"`
}

type refreshable struct{ RefreshSupport bool }

type capabilities struct {
	TextDocument struct{ CodeLens *struct{} }
	Workspace    struct{ CodeLens, InlayHint refreshable }
	Window       struct{ ShowDocument struct{ Support bool } }
}

// documentParams holds the parameters of every message about a document.
type documentParams struct {
	TextDocument struct {
		URI, Text string
		Version   int
	}
	ContentChanges []struct{ Text string }
	Position       position
	Range          span
}

type diagnostic struct {
	Range    span      `json:"range"`
	Severity int       `json:"severity"`
	Code     string    `json:"code"`
	Source   string    `json:"source"`
	Message  string    `json:"message"`
	Related  []related `json:"relatedInformation,omitempty"`

	fix *command
}

type related struct {
	Location location `json:"location"`
	Message  string   `json:"message"`
}

type publication struct {
	URI         string        `json:"uri"`
	Version     *int          `json:"version,omitempty"`
	Diagnostics []*diagnostic `json:"diagnostics"`
}

type command struct {
	Title     string   `json:"title"`
	Command   string   `json:"command"`
	Arguments []target `json:"arguments,omitempty"`
}

type codeAction struct {
	Title       string        `json:"title"`
	Kind        string        `json:"kind"`
	Diagnostics []*diagnostic `json:"diagnostics,omitempty"`
	Command     *command      `json:"command"`
}

type codeLens struct {
	Range   span    `json:"range"`
	Command command `json:"command"`
}

type inlayHint struct {
	Position    position `json:"position"`
	Label       string   `json:"label"`
	PaddingLeft bool     `json:"paddingLeft"`
}

type hover struct {
	Contents markup `json:"contents"`
	Range    span   `json:"range"`
}

type markup struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

type completionList struct {
	IsIncomplete bool             `json:"isIncomplete"`
	Items        []completionItem `json:"items"`
}

type completionItem struct {
	Label      string   `json:"label"`
	Kind       int      `json:"kind"`
	Detail     string   `json:"detail,omitempty"`
	FilterText string   `json:"filterText"`
	TextEdit   textEdit `json:"textEdit"`
}

type textEdit struct {
	Range   span   `json:"range"`
	NewText string `json:"newText"`
}
