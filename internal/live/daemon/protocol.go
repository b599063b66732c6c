// Package daemon keeps one package's engine warm and serves it over JSON-RPC,
// as docs/daemon.md describes. It also holds the client.
//
// The engine takes one request at a time. In front of it, each answer is kept
// with the stamps of the files that it came from, and is given again, without
// waiting for the engine, for as long as those hold.
package daemon

import (
	"context"
	"encoding/json"
	"errors"

	"formal/internal/engine"
	"formal/internal/lean/lake"
	"formal/internal/live/rpc"
	"formal/internal/report"
	"formal/inventory"
	"formal/leanrpc"

	"github.com/sourcegraph/jsonrpc2"
)

const (
	// ProtocolVersion rises when a change would break a client.
	ProtocolVersion = 1
	// MaxRequestSize bounds one message to the daemon, in bytes.
	MaxRequestSize = 1 << 20
	maxAnswerSize  = 1 << 30
)

// The requests.
const (
	methodFootprint    = "formal/footprint"
	methodWhy          = "formal/why"
	methodCheck        = "formal/check"
	methodVerdicts     = "formal/verdicts"
	methodFile         = "formal/file"
	methodReferences   = "formal/references"
	methodDeclarations = "formal/declarations"
	methodAdd          = "formal/add"
	methodAccept       = "formal/accept"
	methodToolchain    = "formal/toolchain"
	methodStatus       = "formal/status"
	methodStop         = "formal/stop"
)

// The notifications.
const (
	methodVerdictsChanged = "formal/verdictsChanged"
	methodRefreshed       = "formal/refreshed"
	methodProgress        = "formal/progress"
)

// params holds the parameters of every request; each takes those that it needs.
type params struct {
	Name     string `json:"name,omitempty"`
	Module   string `json:"module,omitempty"`
	File     string `json:"file,omitempty"`
	Known    string `json:"known,omitempty"`
	Negative string `json:"negative,omitempty"`
	Update   bool   `json:"update,omitempty"`
	Pending  bool   `json:"pending,omitempty"`
	Progress bool   `json:"progress,omitempty"`
	// Watching says that the client wants the daemon's own check to go on if this request is cancelled.
	Watching bool `json:"watching,omitempty"`
}

// A Revised is a large answer. Value is left out for a client that says that it knows the revision.
type Revised[T any] struct {
	Revision string `json:"revision"`
	Value    T      `json:"value,omitzero"`
}

// Verdicts is what a check found wrong.
type Verdicts struct {
	// Findings are those of the whole package.
	Findings []report.Finding `json:"findings"`
	// Failing holds the rows whose verdict is not ok.
	Failing []report.Constant `json:"failing"`
}

// A VerdictChange is the new verdict of one row. A verdict is empty if there was, or is, none.
type VerdictChange struct {
	Name     string      `json:"name"`
	Previous report.Code `json:"previous"`
	Verdict  report.Code `json:"verdict"`
}

// VerdictsChanged is the notification that a check came out differently.
type VerdictsChanged struct {
	Changes  []VerdictChange  `json:"changes"`
	Findings []report.Finding `json:"findings"`
	// Error is set if the package could not be checked.
	Error *Error `json:"error,omitempty"`
}

// An Edit is the result of a request that writes the inventory or the lock.
type Edit struct {
	// Refused holds the findings for which nothing was written.
	Refused  []report.Finding `json:"refused"`
	Accepted []report.Finding `json:"accepted"`
}

type progress struct {
	Stage string `json:"stage"`
	Done  int    `json:"done"`
	Total int    `json:"total"`
}

// A Status describes a running daemon.
type Status struct {
	Protocol int      `json:"protocol"`
	Build    string   `json:"build"`
	Root     string   `json:"root"`
	Settings Settings `json:"settings"`
	Socket   string   `json:"socket,omitempty"`
	PID      int      `json:"pid"`
	Clients  int      `json:"clients"`
	Busy     bool     `json:"busy"`
	// Heap is the bytes that the daemon held at its last collection, its helpers aside.
	Heap uint64 `json:"heap"`
}

// Settings are the options of an engine that a command line or the repository decides.
type Settings struct {
	Top     string        `json:"top"`
	Replay  report.Replay `json:"replay"`
	Kernels []string      `json:"kernels"`
	Locked  bool          `json:"locked"`
	Shard   report.Shard  `json:"shard,omitzero"`
	NoCache bool          `json:"no_cache"`
	Jobs    int           `json:"jobs"`
	Memory  int64         `json:"memory"`
}

func settingsOf(e *engine.Engine) Settings {
	o := e.Options()
	s := Settings{Top: o.Top, Replay: o.Replay, Kernels: o.KernelNames(), Locked: o.Locked, NoCache: o.NoCache, Jobs: o.Jobs, Memory: o.Memory}
	if o.Shard != nil {
		s.Shard = *o.Shard
	}
	return s
}

type toolchain struct {
	Dir     string `json:"dir"`
	Version string `json:"version"`
	Commit  string `json:"commit"`
}

func toolchainOf(t *lake.Toolchain) toolchain { return toolchain{t.Dir, t.Version, t.Commit} }

// The codes of errors, besides a helper's failures and ModuleBuildFailed.
const (
	CodeUnknownName      = "UnknownName"
	CodeNoInventory      = "NoInventory"
	CodeInventoryInvalid = "InventoryInvalid"
	CodeCouldNotAudit    = "CouldNotAudit"
)

// An Error is a request's failure, with its typed code.
type Error struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	// Location is the place to fix, if one is known.
	Location report.Location `json:"location,omitzero"`
	// Report is that of a check that could not judge every row.
	Report *report.Report `json:"report,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// typed gives an engine's error its code.
func typed(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok || err == nil {
		return e
	}
	e := &Error{Code: CodeCouldNotAudit, Message: err.Error()}
	if failure, ok := errors.AsType[*leanrpc.Failure](err); ok {
		e.Code = failure.Code
	} else if failed, ok := errors.AsType[*report.ModuleBuildFailed](err); ok {
		e.Code, e.Location = string(failed.Code), failed.Location
	} else if _, ok := errors.AsType[*report.UnknownName](err); ok {
		e.Code = CodeUnknownName
	} else if errors.Is(err, engine.ErrNoInventory) || errors.Is(err, inventory.ErrNoRows) {
		e.Code = CodeNoInventory
	} else if fault, ok := errors.AsType[*inventory.Error](err); ok {
		e.Code, e.Location = CodeInventoryInvalid, report.Location{File: fault.File, Line: fault.Line}
	}
	return e
}

func toWire(err error) error {
	if err == nil {
		return nil
	}
	wire := &jsonrpc2.Error{Code: rpc.CodeFailed, Message: err.Error()}
	wire.SetError(typed(err))
	return wire
}

// ErrGone says that there is no daemon, or that it ended before it answered.
var ErrGone = errors.New("no daemon is running for this package\n  start one with `formal serve`")

func fromWire(ctx context.Context, err error) error {
	wire, answered := errors.AsType[*jsonrpc2.Error](err)
	switch {
	case err == nil || ctx.Err() != nil:
		return err
	case !answered || wire.Code == rpc.CodeCancelled:
		return ErrGone
	}
	e := &Error{Message: wire.Message}
	if wire.Data != nil {
		_ = json.Unmarshal(*wire.Data, e)
	}
	return e
}
