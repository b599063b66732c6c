package fileaccess_test

import (
	"os"
	"path/filepath"
	"testing"

	"formal/internal/sys/fileaccess"
)

func TestOnlyAFolderThatIsMovedBringsItsEntries(t *testing.T) {
	for kind, want := range map[fileaccess.Kind]bool{fileaccess.Adds: false, fileaccess.Replaces: true} {
		top, err := filepath.EvalSymlinks(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		folder, record := filepath.Join(top, "folder"), fileaccess.NewRecord()
		record.Add(fileaccess.Event{Path: folder, Kind: kind})
		entry := filepath.Join(folder, "entry")
		if err := os.MkdirAll(entry, 0o777); err != nil {
			t.Fatal(err)
		}
		left := record.Left()
		_, hasFolder := left[folder]
		if _, hasEntry := left[entry]; !hasFolder || hasEntry != want {
			t.Errorf("an access of kind %v has left %v", kind, left)
		}
	}
}
