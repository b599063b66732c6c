package resolve

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"formal/internal/sys/atomicfile"
	"formal/internal/sys/git"
	"formal/internal/text/textfile"
	"formal/inventory"
)

const (
	// Where formal fails or is missing, git merges by lines and marks the conflicts, as it would have.
	driver     = "formal resolve --driver -- %P %O %A %B || git merge-file -L ours -L base -L theirs %A %O %B"
	attributes = inventory.FileName + " merge=formal\n" + inventory.LockFileName + " merge=formal\n"
)

// Install makes Drive the merge driver of the clone around dir. Git takes a driver's command from no committed file, so it changes none.
func Install(ctx context.Context, dir string) error {
	place, err := git.Run(ctx, dir, "rev-parse", "--path-format=absolute", "--git-path", "info/attributes")
	if err != nil {
		return err
	}
	if _, err := git.Run(ctx, dir, "config", "--local", "merge.formal.driver", driver); err != nil {
		return err
	}
	place = strings.TrimSuffix(place, "\n")
	old, err := os.ReadFile(place)
	if err != nil && !errors.Is(err, fs.ErrNotExist) || strings.Contains(textfile.Text(old), attributes) {
		return err
	}
	return atomicfile.Write(place, textfile.Append(old, attributes))
}
