package unsaved

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"formal/internal/lean/lake"
	"formal/internal/lean/leanname"
	"formal/internal/live/watch"
	"formal/internal/sys/proc"
	"formal/internal/sys/stamp"
)

const (
	// restartStatus is as in Elaborate.lean.
	restartStatus = 75
	maxReplySize  = 256 << 20
)

var errOtherImports = errors.New("its imports keep changing")

// A reply is one line from the worker: its imports, or the answer for one version.
type reply struct {
	Imports []imported
	Version int
	Error   string
	Module  leanname.Name
	Nodes   []*node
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

// A worker is one process.
type worker struct {
	cancel context.CancelFunc
	// next holds the newest text that it has not been given.
	next    chan []any
	replies chan *reply
	imports atomic.Pointer[imports]
	// err is set when ended is closed.
	ended chan struct{}
	err   error
}

func startWorker(f *File) *worker {
	ctx, cancel := context.WithCancel(context.Background())
	w := &worker{cancel: cancel, next: make(chan []any, 1), replies: make(chan *reply, 1), ended: make(chan struct{})}
	go func() {
		defer close(w.ended)
		defer cancel()
		w.err = w.run(ctx, f)
	}()
	return w
}

func (w *worker) stop() {
	w.cancel()
	<-w.ended
}

// usable reports whether the process lives, and what it imported is still what is on disk.
func (w *worker) usable() bool {
	select {
	case <-w.ended:
		return false
	default:
		loaded := w.imports.Load()
		return loaded == nil || loaded.settled && loaded.files.Holds()
	}
}

func (w *worker) send(version int, text string) {
	select {
	case <-w.next:
	default:
	}
	w.next <- []any{version, text}
}

func (w *worker) run(ctx context.Context, f *File) error {
	// The tag tells the worker's lines from whatever the text's own code prints.
	tag := rand.Text()
	cmd, err := command(ctx, f.engine, f.path, tag)
	if err != nil {
		return err
	}
	input, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	output, childOutput := io.Pipe()
	defer childOutput.Close()
	var stderr proc.Tail
	cmd.Stdout, cmd.Stderr = childOutput, &stderr
	go w.listen(output, tag, f, time.Now())
	process, err := proc.Start(ctx, cmd)
	if err != nil {
		return err
	}
	go w.feed(ctx, input)
	limit := f.engine.Options().Memory
	for {
		select {
		case <-time.After(time.Second):
			if limit > 0 && process.Allocated() > limit {
				process.Kill()
				return fmt.Errorf("elaborating it took more than %d MB", limit>>20)
			}
		case <-process.Done():
			if exit, ok := errors.AsType[*exec.ExitError](process.Wait()); ok && exit.ExitCode() == restartStatus {
				return errOtherImports
			}
			return errors.New(strings.TrimSpace("Lean ended while it elaborated the text\n" + stderr.String()))
		}
	}
}

func (w *worker) feed(ctx context.Context, input io.Writer) {
	for {
		select {
		case <-ctx.Done():
			return
		case message := <-w.next:
			_ = json.NewEncoder(input).Encode(message)
		}
	}
}

func (w *worker) listen(output io.ReadCloser, tag string, f *File, began time.Time) {
	defer w.cancel()
	defer output.Close()
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxReplySize)
	newest := 0
	for lines.Scan() {
		said := &reply{}
		if line, ours := strings.CutPrefix(lines.Text(), tag); !ours || json.Unmarshal([]byte(line), said) != nil {
			continue
		}
		if said.Imports != nil {
			w.imports.Store(f.stamped(said.Imports, began))
		} else if said.Version > newest {
			newest = said.Version
			select {
			case <-w.replies:
			default:
			}
			w.replies <- said
		}
	}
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
