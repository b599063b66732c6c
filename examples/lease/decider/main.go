// Command decider puts the lease store behind the stateful line protocol of
// `formal differential`.
package main

import (
	"encoding/json"

	"formal/examples/internal/jsonline"
	"formal/examples/lease/store"
)

const nodes = 3

func main() {
	s := store.New(nodes)
	jsonline.Serve(func(step *jsonline.Value) (string, bool) {
		if step.Word() == "reset" {
			s = store.New(nodes)
		} else if !apply(s, step) {
			return "", false
		}
		state, err := json.Marshal(s)
		return string(state), err == nil
	})
}

// apply takes the step, and reports whether it is one.
func apply(s *store.Store, step *jsonline.Value) bool {
	op := step.Field("op").Word()
	node, hasNode := jsonline.Uint(step.Field("node"))
	index, hasIndex := jsonline.Uint(step.Field("index"))
	path := store.Path(step.Field("path").Word())
	hasPath := hasNode && (path == store.Pointer || path == store.Log)
	switch {
	case op == "expire":
		s.Expire()
	case op == "deliver" && hasIndex:
		s.Deliver(index)
	case op == "grant" && hasNode:
		s.Grant(node)
	case op == "renew" && hasNode:
		s.Renew(node)
	case op == "release" && hasNode:
		s.Release(node)
	case (op == "pause" || op == "resume") && hasNode:
		s.SetPaused(node, op == "pause")
	case op == "crash" && hasNode:
		s.Crash(node)
	case op == "raise" && hasPath:
		s.Raise(node, path)
	case op == "commit" && hasPath:
		s.Commit(node, path)
	case op == "send" && hasPath:
		s.Send(node, path)
	default:
		return false
	}
	return true
}
