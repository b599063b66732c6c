package leanrpc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
)

type object = map[string]any

// onlyProgress listens to a request that streams no answers.
func onlyProgress(name string, _ json.RawMessage) error {
	if name != "progress" {
		return errUnasked
	}
	return nil
}

var errUnasked = errors.New("nothing asked for it")

// callStream makes a request that is answered by one notification for each of count items.
func callStream[T any](ctx context.Context, h *helper, method string, params any, count int, each func(int, T)) error {
	seen, answered := make([]bool, count), 0
	err := h.call(ctx, method, params, nil, func(name string, params json.RawMessage) error {
		var message struct {
			Index *int
			Item  T
		}
		if err := json.Unmarshal(params, &message); err != nil {
			return err
		}
		switch i := message.Index; {
		case name == "progress":
		case name != "answer" || i == nil || *i < 0 || *i >= count || seen[*i]:
			return errors.New("it answers nothing that is still open")
		default:
			seen[*i] = true
			answered++
			each(*i, message.Item)
		}
		return nil
	})
	if err == nil && answered != count {
		return &Failure{HelperCrashed, fmt.Sprintf("the helper answered %d of %d items", answered, count)}
	}
	return err
}
