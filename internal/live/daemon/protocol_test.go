package daemon

import (
	"errors"
	"fmt"
	"testing"

	"formal/internal/engine"
	"formal/internal/report"
	"formal/inventory"
	"formal/leanrpc"
)

func TestAnErrorKeepsItsCodeOverTheWire(t *testing.T) {
	for code, err := range map[string]error{
		CodeUnknownName:      &report.UnknownName{Kind: "constant", Name: "top"},
		CodeNoInventory:      fmt.Errorf("%w here", engine.ErrNoInventory),
		CodeInventoryInvalid: &inventory.Error{File: "inventory.toml", Line: 2},
		CodeCouldNotAudit:    errors.New("no toolchain"),
		leanrpc.HelperHung:   &leanrpc.Failure{Code: leanrpc.HelperHung},
		"ModuleBuildFailed":  &report.ModuleBuildFailed{Finding: report.Finding{Code: report.CodeModuleBuildFailed}},
	} {
		if got, ok := errors.AsType[*Error](fromWire(t.Context(), toWire(err))); !ok || got.Code != code || got.Message != err.Error() {
			t.Errorf("%v arrives as %+v; want %s", err, got, code)
		}
	}
}
