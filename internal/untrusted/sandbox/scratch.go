package sandbox

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

// A scratch folder is removed by a janitor, a shell that waits for a pipe from
// this program to close. That covers SIGKILL and crashes too.
type scratch struct {
	dir        string
	janitor    *exec.Cmd
	pipe       io.Closer
	complaints bytes.Buffer
}

// A build may leave folders that cannot be entered, or be writing as it dies.
const janitorScript = `trap '' HUP INT TERM PIPE; read -r _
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
	if err := s.furnish(folders); err != nil {
		_ = os.RemoveAll(s.dir)
		return nil, fmt.Errorf("create a scratch folder: %w", err)
	}
	return s, nil
}

func (s *scratch) furnish(folders []string) (err error) {
	for _, folder := range folders {
		if err := os.Mkdir(filepath.Join(s.dir, folder), 0o700); err != nil {
			return err
		}
	}
	// Not through package proc: this is the one process that must outlive us.
	s.janitor = exec.Command("/bin/sh", "-c", janitorScript, "sh", s.dir)
	s.janitor.Dir, s.janitor.Env = "/", []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	s.janitor.Stderr, s.janitor.SysProcAttr = &s.complaints, detached()
	if s.pipe, err = s.janitor.StdinPipe(); err != nil {
		return err
	}
	return s.janitor.Start()
}

func (s *scratch) remove() error {
	_ = s.pipe.Close()
	if err := s.janitor.Wait(); err != nil {
		return fmt.Errorf("remove %s: %w\n%s", s.dir, err, bytes.TrimSpace(s.complaints.Bytes()))
	}
	return nil
}
