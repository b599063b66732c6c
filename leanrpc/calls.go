package leanrpc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
)

type object = map[string]any

// Progress receives how much of a long request is done.
type Progress func(done, total int)

// callStream makes a request that is answered by one notification named reply for each of count items.
func callStream[T any](ctx context.Context, h *helper, method string, params any, reply string, count int, each func(int, T), progress Progress) error {
	seen, answered := make([]bool, count), 0
	err := h.call(ctx, method, params, nil, func(name string, params json.RawMessage) error {
		var message struct {
			Index       *int
			Item        T
			Done, Total int
		}
		if err := json.Unmarshal(params, &message); err != nil {
			return err
		}
		switch i := message.Index; {
		case name == "progress":
			progress(message.Done, message.Total)
		case name != reply || i == nil || *i < 0 || *i >= count || seen[*i]:
			return errors.New("it answers nothing that is still open")
		default:
			seen[*i] = true
			answered++
			each(*i, message.Item)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return complete(answered, count)
}

// callEach makes a request whose result has one element for each of the items, which it sends under key.
func callEach[T, Item any](ctx context.Context, h *helper, method, key string, items []Item) ([]T, error) {
	var results []T
	if err := h.call(ctx, method, object{key: items}, &results, nil); err != nil {
		return nil, err
	}
	return results, complete(len(results), len(items))
}

func complete(answered, asked int) error {
	if answered != asked {
		return &Failure{HelperCrashed, fmt.Sprintf("the helper answered %d of %d items", answered, asked)}
	}
	return nil
}
