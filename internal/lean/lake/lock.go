package lake

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Lock waits until no other run of ours is using root's build folder. Lake
// takes no lock itself, and two builds at once can fail or mix their outputs.
func Lock(ctx context.Context, root string) (unlock func(), err error) {
	return lockFile(ctx, root, "formal.lock")
}

// LockEdits waits until no other run of ours is editing root's inventory, lock or baseline. Take it before Lock.
func LockEdits(ctx context.Context, root string) (unlock func(), err error) {
	return lockFile(ctx, root, "formal-edit.lock")
}

func lockFile(ctx context.Context, root, name string) (unlock func(), err error) {
	dir := filepath.Join(root, ".lake")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, fmt.Errorf("the package must be writable, to be built: %w", err)
	}
	lock := flock.New(filepath.Join(dir, name), flock.SetPermissions(0o644))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock the build folder: %w", err)
	}
	return func() { _ = lock.Close() }, nil
}
