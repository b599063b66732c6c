package judge

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"formal/internal/text/textfile"
)

// MaxSourceSize bounds the text of one module of a solution.
const MaxSourceSize = 16 << 20

// A Candidate is one solution to judge.
type Candidate struct {
	// ID names it in the result.
	ID string
	// Source stands in for one module. If it is nil, the solution is the package's files as they are.
	Source *string
	// Err says why it could not be read. It is then not judged, but the others are.
	Err error
}

func readSource(path string) (string, error) {
	info, err := os.Stat(path)
	if err == nil && (!info.Mode().IsRegular() || info.Size() > MaxSourceSize) {
		return "", fmt.Errorf("%s is no plain file of at most %d MB", path, MaxSourceSize>>20)
	}
	data, err := os.ReadFile(path)
	return textfile.Text(data), err
}

// Files lists the given files, and the Lean files under the given folders.
func Files(paths []string) (files []string, err error) {
	for _, path := range paths {
		before := len(files)
		if info, err := os.Stat(path); err != nil {
			return nil, err
		} else if !info.IsDir() {
			files = append(files, path)
			continue
		}
		// The separator makes a link to a folder count as the folder.
		err := filepath.WalkDir(path+string(filepath.Separator), func(file string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && entry.Name() == ".lake" {
				return filepath.SkipDir
			}
			if err == nil && !entry.IsDir() && strings.HasSuffix(file, ".lean") {
				files = append(files, file)
			}
			return err
		})
		if err != nil {
			return nil, err
		} else if len(files) == before {
			return nil, fmt.Errorf("%s holds no .lean file", path)
		}
	}
	return files, nil
}

// FromFiles reads each file when its turn comes.
func FromFiles(files []string) iter.Seq[Candidate] {
	return func(yield func(Candidate) bool) {
		for _, file := range files {
			source, err := readSource(file)
			if !yield(Candidate{file, &source, err}) {
				return
			}
		}
	}
}

// FromLines reads one JSON object {"id": …, "code": …} from each line that is not blank.
func FromLines(in io.Reader) iter.Seq[Candidate] {
	return func(yield func(Candidate) bool) {
		lines := bufio.NewReader(in)
		for number := 1; ; number++ {
			line, tooLong, err := readLine(lines)
			c := Candidate{ID: fmt.Sprint("line ", number)}
			switch {
			case err != nil && !errors.Is(err, io.EOF):
				c.Err = err
			case tooLong:
				c.Err = fmt.Errorf("the line is longer than %d MB", 2*MaxSourceSize>>20)
			case len(bytes.TrimSpace(line)) > 0:
				c = parseLine(c, line)
			}
			if (c.Source != nil || c.Err != nil) && !yield(c) || err != nil {
				return
			}
		}
	}
}

// readLine skips what is left of a line that is too long, so that the next can still be read.
func readLine(lines *bufio.Reader) (line []byte, tooLong bool, err error) {
	for more := true; more && err == nil; {
		var part []byte
		if part, more, err = lines.ReadLine(); len(line) <= 2*MaxSourceSize {
			line = append(line, part...)
		}
	}
	return line, len(line) > 2*MaxSourceSize, err
}

func parseLine(c Candidate, line []byte) Candidate {
	var object struct {
		ID   json.RawMessage
		Code *string
	}
	err := json.Unmarshal([]byte(textfile.Text(line)), &object)
	// An id that is no string is kept as it was written.
	if len(object.ID) > 0 && json.Unmarshal(object.ID, &c.ID) != nil {
		c.ID = string(object.ID)
	}
	if err != nil || object.Code == nil {
		c.Err = errors.New(`the line is not a JSON object with a string "code"`)
	} else {
		c.Source = new(textfile.Text([]byte(*object.Code)))
	}
	return c
}
