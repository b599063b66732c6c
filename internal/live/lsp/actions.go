package lsp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/live/daemon"
	"formal/internal/live/rpc"
	"formal/internal/report"
	"formal/internal/sys/atomicfile"
	"formal/internal/text/textfile"
	"formal/inventory"
)

const (
	quickFix = "quickfix"

	commandAdd        = "formal.addRow"
	commandAddPending = "formal.addPendingRow"
	commandUpdate     = "formal.acceptDrift"
	commandAccept     = "formal.acceptEdit"
)

var commands = []string{commandAdd, commandAddPending, commandUpdate, commandAccept}

// A target is the one argument of each command.
type target struct {
	Root   string `json:"root"`
	Name   string `json:"name"`
	Module string `json:"module,omitempty"`
}

func (p *project) command(name, title, constant, module string) *command {
	return &command{fmt.Sprintf(title, constant), name, []target{{p.engine.Root(), constant, module}}}
}

// fixOf returns the command that accepts a finding, if one does.
func (p *project) fixOf(of subject, f report.Finding) *command {
	switch {
	case f.Code == report.CodeTheoremStatementDrift || f.Code == report.CodeDefinitionDrift:
		return p.command(commandUpdate, "Accept the drift of `%s`", of.name, of.module)
	case f.Code == report.CodeInventorySealBroken && f.Cause != "":
		return p.command(commandAccept, "Seal the change to `%s`", f.Cause, "")
	}
	return nil
}

// actions are offered on saved text alone, since they act on what is on disk.
func (d *document) actions(_ context.Context, t *text, p documentParams) (any, error) {
	actions := []codeAction{}
	if !t.isSaved(d.path) {
		return actions, nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, found := range d.published[d.uri].Diagnostics {
		if found.fix != nil && found.Range.sharesLine(p.Range) && !slices.ContainsFunc(actions, func(a codeAction) bool { return a.Title == found.fix.Title }) {
			actions = append(actions, codeAction{found.fix.Title, quickFix, []*diagnostic{found}, found.fix})
		}
	}
	if d.saved == nil || d.saved.text != t {
		return actions, nil
	}
	for _, f := range d.saved.footprints {
		if action := d.rowAction(f); action != nil && t.span(f.Location).sharesLine(p.Range) {
			actions = append(actions, codeAction{Title: action.Title, Kind: quickFix, Command: action})
		}
	}
	return actions, nil
}

// rowAction returns the command that gives a theorem a row or promotes its row, if one does.
func (p *project) rowAction(f report.Footprint) *command {
	switch {
	case f.Pending && f.Verdict == report.OK && f.Evidence != report.Pending:
		return p.command(commandAccept, "Promote the row of `%s`, which is proved", f.Name, "")
	case f.Inventoried || f.Kind != "theorem":
		return nil
	case f.Verdict == report.CodeProofHoleAssumption:
		return p.command(commandAddPending, "Add a pending row for `%s` to "+inventory.FileName, f.Name, f.Module)
	}
	return p.command(commandAdd, "Add a row for `%s` to "+inventory.FileName, f.Name, f.Module)
}

func (s *server) execute(c command) (any, error) {
	if len(c.Arguments) != 1 || !slices.Contains(commands, c.Command) {
		return nil, rpc.BadParams("there is no command %.80q with %d arguments", c.Command, len(c.Arguments))
	}
	on := c.Arguments[0]
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.projects[on.Root]
	if p == nil {
		return nil, rpc.BadParams("no file of a package at %.200q is open", on.Root)
	}
	if rows := p.opened[p.inventoryPath()]; rows != nil && !rows.text.isSaved(rows.path) {
		return nil, errors.New("save " + inventory.FileName + " first, since this edits it")
	}
	return rpc.Later(func(ctx context.Context) (any, error) { return nil, p.run(ctx, c.Command, on) }), nil
}

func (p *project) run(ctx context.Context, command string, on target) error {
	defer p.stale.raise()
	edit, err := ask(ctx, p, func(c *daemon.Client) (*daemon.Edit, error) {
		switch command {
		case commandAccept:
			return c.Accept(ctx, on.Name)
		case commandAddPending:
			return c.AddPending(ctx, on.Name, on.Module)
		}
		return c.Add(ctx, on.Name, on.Module, command == commandUpdate)
	})
	switch {
	case err != nil:
		return err
	case len(edit.Refused) == 0:
		p.showMessage(severityInfo, fmt.Sprintf("sealed `%s`", on.Name))
		return nil
	case (command == commandAdd || command == commandAddPending) && len(edit.Refused) == 1 && edit.Refused[0].Code == report.CodeTheoremWithoutNegativeSpace:
		return p.draftRow(ctx, on, command == commandAddPending)
	}
	return fmt.Errorf("nothing was changed: %s", explain(edit.Refused[0]))
}

// draftRow writes an unsealed row whose `negative` is left to fill in, since the protocol has no way to ask for text.
func (p *project) draftRow(ctx context.Context, on target, pending bool) error {
	f, err := ask(ctx, p, func(c *daemon.Client) (*report.Footprint, error) { return c.Footprint(ctx, on.Name, on.Module) })
	if err != nil {
		return err
	}
	module, err := leanname.Parse(f.Module)
	if err != nil {
		return err
	}
	unlock, err := lake.LockEdits(ctx, p.engine.Root())
	if err != nil {
		return err
	}
	defer unlock()
	data, err := textfile.Read(p.inventoryPath(), inventory.MaxFileSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if data, err = inventory.AddRows(data, []inventory.Row{{Key: f.Name, Module: module, Statement: f.Statement, Pending: pending}}); err != nil {
		return err
	}
	if err := atomicfile.Write(p.inventoryPath(), data); err != nil {
		return err
	}
	p.showMessage(severityInfo, fmt.Sprintf("added a row for `%s` to %s; say in its `negative` what the theorem leaves open", f.Name, inventory.FileName))
	if p.editorCapabilities.Window.ShowDocument.Support {
		var last position
		if inv, err := inventory.Parse(inventory.FileName, data); err == nil {
			row := inv.Rows[slices.IndexFunc(inv.Rows, func(row inventory.Row) bool { return row.Key == f.Name })]
			last.Line = row.LineOf("negative") - 1
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.request("window/showDocument", object{"uri": p.uriOf(p.inventoryPath()), "takeFocus": true, "selection": span{last, last}})
	}
	return nil
}
