package daemon

import (
	"context"
	"errors"
	"fmt"
	"net"

	"formal/internal/engine"
	"formal/internal/engine/cache"
	"formal/internal/engine/snapshot"
	"formal/internal/report"
	"formal/internal/sys/version"

	"go.uber.org/zap"
)

// DialMatching connects to a daemon only if it would answer as the engine does.
func DialMatching(ctx context.Context, e *engine.Engine, listeners Listeners) (*Client, error) {
	c, err := Dial(ctx, e.Root(), listeners)
	if err != nil {
		return nil, err
	}
	if err := c.matches(ctx, e); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Client) matches(ctx context.Context, e *engine.Engine) error {
	switch status, err := c.Status(ctx); {
	case err != nil:
		return err
	case status.Build != version.Build() || status.Root != e.Root():
		return fmt.Errorf("the daemon is of another build, %s", status.Build)
	case status.Settings != settingsOf(e):
		return fmt.Errorf("the daemon has other options, %+v", status.Settings)
	}
	var store *cache.Store
	if !e.Options().NoCache {
		store = cache.Open(version.Build())
	}
	ours, err := snapshot.FindToolchain(ctx, e.Root(), store)
	if err != nil {
		return err
	}
	theirs, err := ask[toolchain](ctx, c, methodToolchain, params{})
	if err == nil && *theirs != toolchainOf(ours) {
		return fmt.Errorf("the daemon has another toolchain, %s", theirs.Dir)
	}
	return err
}

// An Auditor is an engine, or a client of a daemon.
type Auditor interface {
	Check(ctx context.Context) (*report.Report, error)
	Why(ctx context.Context, name, module string) (*report.Explanation, error)
}

// Ask puts a request to a running daemon that has the engine's settings, and otherwise to the engine.
func Ask[T any](ctx context.Context, e *engine.Engine, request func(Auditor) (T, error)) (T, error) {
	options := e.Options()
	c, err := DialMatching(ctx, e, Listeners{Progress: options.Progress})
	if err == nil {
		defer c.Close()
		options.Log.Debug("asking the daemon")
		var result T
		if result, err = request(c); !errors.Is(err, ErrGone) {
			return result, err
		}
	}
	options.Log.Debug("working without a daemon", zap.String("reason", err.Error()))
	return request(e)
}

// Attach connects to a running daemon that has the engine's settings. Otherwise it runs one in this
// process until the client is closed, and shares it on the package's socket if that is free.
func Attach(ctx context.Context, e *engine.Engine, listeners Listeners) (*Client, error) {
	if c, err := DialMatching(ctx, e, listeners); err == nil {
		return c, nil
	}
	d, err := Start(ctx, e.Options())
	if err != nil {
		return nil, err
	}
	ours, theirs := net.Pipe()
	go d.Serve(theirs)
	c := NewClient(ours, listeners)
	c.release = d.Close
	if socket, err := Listen(e.Root()); err == nil {
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			d.Run(socket, 0)
		}()
		c.release = func() {
			d.stop()
			<-ended
		}
	}
	return c, nil
}
