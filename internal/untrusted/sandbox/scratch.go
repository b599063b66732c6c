package sandbox

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

// A scratch folder is removed by a shell that waits for a pipe from
// this program to close. That covers SIGKILL and crashes too.
type scratch struct {
	dir     string
	cleaner *exec.Cmd
	pipe    io.Closer
	stderr  bytes.Buffer
}

// A build may leave folders that cannot be entered, or be writing as it dies.
const cleanupScript = `trap '' HUP INT TERM PIPE; read -r _
rm -rf "$1" 2>/dev/null || { sleep 1; chmod -R u+rwx "$1"; rm -rf "$1"; }`

func newScratch(folders ...string) (*scratch, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err == nil {
		parent, err = filepath.EvalSymlinks(parent)
	}
	s := &scratch{}
	if err == nil {
		s.dir, err = os.MkdirTemp(parent, "formal-recheck-")
	}
	if err != nil {
		return nil, fmt.Errorf("create a scratch folder: %w\n  set TMPDIR to a folder that you can write to", err)
	}
	if err := s.setUp(folders); err != nil {
		_ = os.RemoveAll(s.dir)
		return nil, fmt.Errorf("create a scratch folder: %w", err)
	}
	return s, nil
}

func (s *scratch) setUp(folders []string) (err error) {
	for _, folder := range folders {
		if err := os.Mkdir(filepath.Join(s.dir, folder), 0o700); err != nil {
			return err
		}
	}
	// Not through package proc: this is the one process that must outlive us.
	s.cleaner = exec.Command("/bin/sh", "-c", cleanupScript, "sh", s.dir)
	s.cleaner.Dir, s.cleaner.Env = "/", []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	s.cleaner.Stderr, s.cleaner.SysProcAttr = &s.stderr, detached()
	if s.pipe, err = s.cleaner.StdinPipe(); err != nil {
		return err
	}
	return s.cleaner.Start()
}

func (s *scratch) remove() error {
	_ = s.pipe.Close()
	if err := s.cleaner.Wait(); err != nil {
		return fmt.Errorf("remove %s: %w\n%s", s.dir, err, bytes.TrimSpace(s.stderr.Bytes()))
	}
	return nil
}
