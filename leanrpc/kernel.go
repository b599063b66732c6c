package leanrpc

import (
	"context"
	"strings"
)

// A Kernel is the helper in the role that asks Lean's kernel. It runs none of the package's code.
type Kernel struct{ *helper }

// Replay imports roots, once in the process's life, and checks each target, which one of the roots must declare.
// The refusal is empty for a target that the kernel accepts.
func (k *Kernel) Replay(ctx context.Context, library string, roots []Name, modules []Imported, targets []Ref, each func(i int, refusal string)) error {
	type verdict struct{ Refusal *string }
	params := object{"library": library, "roots": roots, "modules": modules, "targets": targets}
	return callStream(ctx, k.helper, "replay", params, len(targets), func(i int, v verdict) {
		switch {
		case v.Refusal == nil:
			each(i, "it gave no verdict")
		case *v.Refusal == "":
			each(i, "")
		default:
			each(i, "Lean's kernel says: "+strings.TrimSpace(*v.Refusal))
		}
	})
}
