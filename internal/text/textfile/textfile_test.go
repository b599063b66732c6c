package textfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReadWithin(t *testing.T) {
	inside, outside := t.TempDir(), t.TempDir()
	file, other, link := filepath.Join(inside, "file"), filepath.Join(outside, "file"), filepath.Join(inside, "link")
	if err := errors.Join(os.WriteFile(file, []byte("four"), 0o644), os.WriteFile(other, nil, 0o644), os.Symlink(other, link)); err != nil {
		t.Fatal(err)
	}
	if data, err := ReadWithin(file, 4, outside, inside); string(data) != "four" || err != nil {
		t.Errorf("a file at the limit gave %q, %v", data, err)
	}
	for path, want := range map[string]string{
		file: "larger than the limit", inside: "not a regular file", other: ErrOutside.Error(), link: ErrOutside.Error(),
	} {
		if _, err := ReadWithin(path, 3, inside); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", path, err, want)
		}
	}
	if _, err := ReadWithin(file+"s", 3, inside); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestAppendKeepsTheFilesLineEnds(t *testing.T) {
	for file, want := range map[string]string{
		"": "x\n", BOM: BOM + "x\n", "a": "a\n\nx\n", "a\n": "a\n\nx\n", "a\n\n": "a\n\nx\n", "a\r\nb": "a\r\nb\r\n\r\nx\r\n",
	} {
		if got := string(Append([]byte(file), "x\n")); got != want {
			t.Errorf("%q became %q, want %q", file, got, want)
		}
	}
}

func TestText(t *testing.T) {
	if got := Text([]byte(BOM + "a\r\nb\n")); got != "a\nb\n" {
		t.Errorf("got %q", got)
	}
}
