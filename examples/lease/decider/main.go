// Command decider puts the lease store behind the stateful line protocol of
// `formal differential`.
package main

import (
	"formal/examples/internal/jsonline"
	"formal/examples/lease/store"
)

const nodes = 3

func main() {
	s := store.New(nodes)
	jsonline.Serve(func(step any) (any, bool) {
		if step == "reset" {
			s = store.New(nodes)
			return s, true
		}
		return s, apply(s, step)
	})
}

// apply takes the step, and reports whether it is one.
func apply(s *store.Store, step any) bool {
	op, _ := jsonline.String(jsonline.Field(step, "op"))
	node, hasNode := jsonline.Uint(jsonline.Field(step, "node"))
	index, hasIndex := jsonline.Uint(jsonline.Field(step, "index"))
	name, _ := jsonline.String(jsonline.Field(step, "path"))
	path := store.Path(name)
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
