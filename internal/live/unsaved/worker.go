package unsaved

import (
	"context"
	"errors"
	"time"

	"formal/internal/engine"
	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/live/watch"
	"formal/internal/sys/stamp"
	"formal/leanrpc"
)

var errOtherImports = errors.New("its imports keep changing")

// A reply is the helper's answer for one text.
type reply struct {
	// OtherImports says that the text needs another process.
	OtherImports bool
	Imports      []imported
	Module       leanname.Name
	Nodes        []*node
}

type imported struct {
	Name          leanname.Name
	Olean, Source string
}

// imports are what a worker has loaded, for good.
type imports struct {
	modules []imported
	files   *watch.Set
	settled bool
}

func (i *imports) sources() map[leanname.Name]string {
	sources := map[leanname.Name]string{}
	for _, module := range i.modules {
		sources[module.Name] = module.Source
	}
	return sources
}

// A worker is one process. It starts in the background, so that a text which is overtaken does not end it.
type worker struct {
	cancel context.CancelFunc
	began  time.Time
	// The next three are set when started is closed.
	started chan struct{}
	helpers leanrpc.Supervisor
	helper  *leanrpc.Elaborator
	err     error
	imports *imports
}

func startWorker(f *File) *worker {
	ctx, cancel := context.WithCancel(context.Background())
	w := &worker{cancel: cancel, began: time.Now(), started: make(chan struct{})}
	go func() {
		defer close(w.started)
		w.err = w.start(ctx, f.engine, f.path)
	}()
	return w
}

func (w *worker) start(ctx context.Context, e *engine.Engine, path string) (err error) {
	w.helpers.Limits = leanrpc.Limits{Silence: e.Options().Timeout, Memory: e.Options().Memory}
	if w.helpers.Toolchain, err = e.Toolchain(ctx); err != nil {
		return err
	}
	variables, err := (&lake.Workspace{Root: e.Root(), Toolchain: w.helpers.Toolchain}).Variables(ctx)
	if err == nil {
		w.helper, err = w.helpers.Elaborator(ctx, e.Root(), path, variables)
	}
	return err
}

func (w *worker) stop() {
	w.cancel()
	if <-w.started; w.helper != nil {
		w.helper.Close()
	}
	w.helpers.Close()
}

// usable reports whether the process lives, and what it imported is still what is on disk.
func (w *worker) usable() bool {
	select {
	case <-w.started:
		return w.err == nil && w.helper.Alive() && (w.imports == nil || w.imports.settled && w.imports.files.Holds())
	default:
		return true
	}
}

func (w *worker) elaborate(ctx context.Context, f *File, text string) (*reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, f.engine.Options().Timeout, errors.New("the text took too long to elaborate"))
	defer cancel()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-w.started:
	}
	if w.err != nil {
		return nil, w.err
	}
	said := &reply{}
	if err := w.helper.Elaborate(ctx, text, w.imports == nil, said); err != nil {
		return nil, err
	}
	if w.imports == nil {
		w.imports = f.stamped(said.Imports, w.began)
	}
	if said.OtherImports || !w.usable() {
		return nil, errOtherImports
	}
	return said, nil
}

// stamped covers the toolchain's pin and the lakefile too, since a process keeps what they said.
func (f *File) stamped(modules []imported, began time.Time) *imports {
	root := f.engine.Root()
	files := append((&lake.Workspace{Root: root}).ConfigFiles(&lake.Layout{}), lake.PinFiles(root)...)
	for _, module := range modules {
		files = append(files, module.Source, module.Olean, module.Olean+".private")
	}
	stamps := stamp.All(files)
	return &imports{modules, f.watcher.Watch(stamps), stamp.SettledBy(stamps, began)}
}
