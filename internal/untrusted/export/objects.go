package export

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"formal/internal/sys/proc"
)

// maxListingSize limits a commit object and the listing of one folder.
const maxListingSize = 64 << 20

// objects reads from one `git cat-file --batch`.
type objects struct {
	ctx      context.Context
	repo     *Repository
	requests io.Writer
	replies  *bufio.Reader
	close    func()
}

func (r *Repository) objects(ctx context.Context) (*objects, error) {
	cmd := r.command("cat-file", "--batch")
	replies, stdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdout.Close()
	cmd.Stdout = stdout
	requests, err := cmd.StdinPipe()
	var process *proc.Process
	if err == nil {
		process, err = proc.Start(ctx, cmd)
	}
	if err != nil {
		return nil, errors.Join(err, replies.Close())
	}
	return &objects{ctx: ctx, repo: r, requests: requests, replies: bufio.NewReaderSize(replies, 64<<10), close: func() {
		process.Kill()
		_, _ = process.Wait(), replies.Close()
	}}, nil
}

// copy writes the content of an object of the given kind to w.
func (o *objects) copy(w io.Writer, kind, id string, limit int64) (size int64, err error) {
	_, _ = fmt.Fprintln(o.requests, id) // a failure shows in the reply
	header, _ := o.replies.ReadString('\n')
	if o.ctx.Err() != nil {
		return 0, context.Cause(o.ctx)
	}
	if _, err := fmt.Sscanf(header, id+" "+kind+" %d\n", &size); err != nil {
		return 0, fmt.Errorf("%s %s of %s: %w", kind, id, o.repo.Dir, ErrAbsent)
	}
	if size > limit {
		return 0, errTooLarge
	}
	sum := newHash(kind, size, id)
	if _, err := io.CopyN(io.MultiWriter(w, sum), o.replies, size); err != nil {
		return 0, fmt.Errorf("copy %s %s: %w", kind, id, err)
	}
	if hex.EncodeToString(sum.Sum(nil)) != id {
		return 0, fmt.Errorf("%s %s of %s does not match its hash\n  the repository is damaged or forged; clone it again", kind, id, o.repo.Dir)
	}
	_, err = o.replies.Discard(len("\n"))
	return size, err
}

func (o *objects) read(kind, id string, limit int64) ([]byte, error) {
	var content bytes.Buffer
	_, err := o.copy(&content, kind, id, limit)
	return content.Bytes(), err
}

// newHash begins the hash of an object, with the same function as sampleID, a hash from its repository.
func newHash(kind string, size int64, sampleID string) hash.Hash {
	sum := sha1.New()
	if len(sampleID) == 2*sha256.Size {
		sum = sha256.New()
	}
	fmt.Fprintf(sum, "%s %d\x00", kind, size)
	return sum
}

func (o *objects) treeOf(commit string) (string, error) {
	content, err := o.read("commit", commit, maxListingSize)
	if err != nil {
		return "", err
	}
	first, _, _ := strings.Cut(string(content), "\n")
	if tree := strings.TrimPrefix(first, "tree "); IsHash(tree) {
		return tree, nil
	}
	return "", fmt.Errorf("commit %s names no tree", commit)
}

// An entry is one line of a tree.
type entry struct{ mode, name, id string }

const (
	folderMode     = "40000"
	executableMode = "100755"
	linkMode       = "120000"
	submoduleMode  = "160000"
)

func (o *objects) entries(tree string) ([]entry, error) {
	content, err := o.read("tree", tree, maxListingSize)
	if err != nil {
		return nil, err
	}
	var entries []entry
	for idSize := len(tree) / 2; len(content) > 0; {
		head, rest, _ := bytes.Cut(content, []byte{0})
		mode, name, _ := strings.Cut(string(head), " ")
		if len(rest) < idSize || name == "" || name == "." || name == ".." || strings.EqualFold(name, ".git") || strings.Contains(name, "/") {
			return nil, fmt.Errorf("tree %s has the entry %q, which git would not check out", tree, name)
		}
		entries = append(entries, entry{strings.TrimLeft(mode, "0"), name, hex.EncodeToString(rest[:idSize])})
		content = rest[idSize:]
	}
	return entries, nil
}

// submodules returns the paths that the .gitmodules of a commit's tree lists.
func (o *objects) submodules(tree string) (map[string]bool, error) {
	entries, err := o.entries(tree)
	at := slices.IndexFunc(entries, func(e entry) bool { return e.name == ".gitmodules" && strings.HasPrefix(e.mode, "100") })
	if at < 0 {
		return nil, err
	}
	// Git does not verify the blob, so its hash is checked first.
	if _, err := o.copy(io.Discard, "blob", entries[at].id, maxListingSize); err != nil {
		return nil, err
	}
	settings, err := o.repo.output(o.ctx, "config", "--no-includes", "--null", "--list", "--blob", entries[at].id)
	paths := map[string]bool{}
	for setting := range strings.SplitSeq(settings, "\x00") {
		if key, value, _ := strings.Cut(setting, "\n"); strings.HasPrefix(key, "submodule.") && strings.HasSuffix(key, ".path") {
			paths[path.Clean(value)] = true
		}
	}
	return paths, err
}
