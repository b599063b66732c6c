package daemon

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"formal/internal/engine/cache"
	"formal/internal/sys/stamp"

	"github.com/gofrs/flock"
)

// The shortest limit on a socket's path, among the systems, is 104 bytes with its terminator.
const maxSocketPath = 103

// ErrRunning says that the package has a daemon already.
var ErrRunning = errors.New("a daemon is already running for this package\n  see `formal serve --status`, or end it with `formal serve --stop`")

// socketPath returns where the daemon of the package at root listens.
func socketPath(root string) string {
	dir := filepath.Join(os.TempDir(), "formal-"+strconv.Itoa(os.Getuid()))
	if runtime := os.Getenv("XDG_RUNTIME_DIR"); filepath.IsAbs(runtime) {
		dir = filepath.Join(runtime, "formal")
	}
	return filepath.Join(dir, cache.Key(root)[:20]+".sock")
}

// checkPrivate refuses a folder in which another user could have put, or could reach, a socket.
func checkPrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err == nil && (!info.IsDir() || !isPrivate(info)) {
		return fmt.Errorf("%s is not a folder that you alone own and can open\n  remove it, or set XDG_RUNTIME_DIR to a folder of your own", dir)
	}
	return err
}

// The holder of a socket's lock is the one process that may create or remove it.
func lockOf(socket string) *flock.Flock { return flock.New(socket + ".lock") }

// A Socket is the place of a package's one daemon.
type Socket struct {
	Path     string
	listener net.Listener
	lock     *flock.Flock
	file     os.FileInfo
}

// Listen claims the socket of the package at root, or returns ErrRunning.
func Listen(root string) (*Socket, error) {
	path := socketPath(root)
	if len(path) > maxSocketPath {
		return nil, fmt.Errorf("%s is too long for a socket\n  set XDG_RUNTIME_DIR to a shorter folder", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if err := checkPrivate(filepath.Dir(path)); err != nil {
		return nil, err
	}
	s := &Socket{Path: path, lock: lockOf(path)}
	switch locked, err := s.lock.TryLock(); {
	case err != nil:
		return nil, err
	case !locked:
		return nil, ErrRunning
	}
	// The lock was free, so a socket here is that of a daemon that was killed.
	_ = os.Remove(path)
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	if err != nil {
		_ = s.lock.Close()
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	s.listener = listener
	s.file, _ = os.Stat(path)
	return s, nil
}

// exists is false once something, such as a cleaner of temporary files, has taken the socket away.
func (s *Socket) exists() bool {
	file, err := os.Stat(s.Path)
	return err == nil && os.SameFile(file, s.file)
}

// Close gives up the socket.
func (s *Socket) Close() {
	if s.exists() {
		_ = os.Remove(s.Path)
	}
	_ = s.listener.Close()
	_ = s.lock.Close()
}

// Run serves a socket's clients, then closes the daemon and the socket. It ends when the daemon is stopped,
// when the socket or the package is removed, or if idle is not 0, once there has been no client for that long.
func (d *Daemon) Run(s *Socket, idle time.Duration) {
	defer s.Close()
	defer d.Close()
	d.mu.Lock()
	d.socket = s.Path
	d.mu.Unlock()
	go func() {
		for {
			// A lack of file descriptors is temporary, so try again.
			if link, err := s.listener.Accept(); err == nil {
				go d.Serve(link)
			} else if !sleep(d.lifetime, watchInterval) {
				return
			}
		}
	}()
	for sleep(d.lifetime, 250*time.Millisecond) && s.exists() && (idle == 0 || d.idleFor() < idle) {
		if _, err := os.Stat(d.engine.Root()); err != nil {
			return
		}
	}
}

// Stop ends the daemon of the package at root, and waits until another could start.
func Stop(ctx context.Context, root string) error {
	c, err := Dial(ctx, root, Listeners{})
	if err != nil {
		return err
	}
	path := socketPath(root)
	socket := stamp.Of(path)
	err = c.callPromptly(ctx, methodStop, nil)
	c.Close()
	if err != nil && !errors.Is(err, ErrGone) {
		return err
	}
	lock := lockOf(path)
	defer lock.Close()
	for sleep(ctx, 10*time.Millisecond) {
		// An editor may start the next daemon before the lock is seen free.
		if now := stamp.Of(path); now.Exists() && now != socket {
			return nil
		}
		if free, err := lock.TryLock(); free || err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}
