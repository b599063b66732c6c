// Package resolve merges inventories and locks by their entries, where git's merge by lines conflicts.
// It needs git, but no build and no Lean.
//
// Git's own `merge=union` will not do: it brings back an admission that one branch withdrew next to one that the other added.
package resolve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"formal/internal/sys/atomicfile"
	"formal/internal/sys/git"
	"formal/internal/text/textfile"
	"formal/internal/text/tomldoc"
	"formal/inventory"
)

// A File says what became of a conflicted file.
type File struct {
	// Path counts from the repository's top.
	Path string
	// Err says why the file was left as it was.
	Err error
	// Contested are the entries of a lock that both branches changed. The file is merged, but not staged.
	Contested []string
}

// Conflicts merges and stages each inventory and lock that holds a conflict, in the repository at top.
func Conflicts(ctx context.Context, top string) (files []File, err error) {
	listing, err := git.Run(ctx, top, "ls-files", "--unmerged", "-z", "--", ":(glob)**/"+inventory.FileName, ":(glob)**/"+inventory.LockFileName)
	if err != nil {
		return nil, err
	}
	var paths []string
	stages := map[string]map[string]string{}
	for entry := range strings.FieldsFuncSeq(listing, func(r rune) bool { return r == 0 }) {
		info, name, _ := strings.Cut(entry, "\t")
		if stages[name] == nil {
			paths, stages[name] = append(paths, name), map[string]string{}
		}
		fields := strings.Fields(info) // mode, object, stage
		stages[name][fields[2]] = fields[1]
	}
	for _, name := range paths {
		file := File{Path: name}
		file.Contested, file.Err = resolveFile(ctx, top, name, stages[name])
		files = append(files, file)
	}
	return files, ctx.Err()
}

// resolveFile takes the file's object at each stage of the index: 1 for the base, 2 for ours and 3 for theirs.
func resolveFile(ctx context.Context, top, name string, objects map[string]string) (contested []string, err error) {
	if objects["2"] == "" || objects["3"] == "" {
		return nil, errors.New("one branch deleted it")
	}
	place := filepath.Join(top, name)
	current, err := textfile.Read(place, inventory.MaxFileSize)
	if err != nil {
		return nil, err
	} else if !tomldoc.HasConflict(current) {
		return nil, errors.New("it has no conflict markers, so it may hold your edits")
	}
	blob := func(stage string) []byte {
		var text string
		if err == nil && objects[stage] != "" {
			text, err = git.Run(ctx, top, "cat-file", "blob", objects[stage])
		}
		return []byte(text)
	}
	sides := inventory.Sides[[]byte]{Base: blob("1"), Ours: blob("2"), Theirs: blob("3")}
	if err != nil {
		return nil, err
	}
	merged, contested, err := merge(ctx, name, sides)
	if err == nil {
		err = atomicfile.Write(place, savedLike(current, merged))
	}
	if err == nil && len(contested) == 0 {
		_, err = git.Run(ctx, top, "add", "--", ":(literal)"+name)
	}
	return contested, err
}

// Drive is git's merge driver. It puts the merge of three files in ours, or fails and changes nothing.
func Drive(ctx context.Context, name string, paths inventory.Sides[string]) (err error) {
	read := func(path string) []byte {
		data, fault := textfile.Read(path, inventory.MaxFileSize)
		err = cmp.Or(err, fault)
		return data
	}
	sides := inventory.Sides[[]byte]{Base: read(paths.Base), Ours: read(paths.Ours), Theirs: read(paths.Theirs)}
	if err != nil {
		return err
	}
	merged, contested, err := merge(ctx, name, sides)
	if len(contested) > 0 {
		err = fmt.Errorf("both branches changed %s\n  run `formal resolve`", strings.Join(contested, ", "))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return atomicfile.Write(paths.Ours, savedLike(sides.Ours, merged))
}

func merge(ctx context.Context, name string, sides inventory.Sides[[]byte]) (merged []byte, contested []string, err error) {
	if path.Base(name) != inventory.LockFileName {
		merged, err = mergeInventories(ctx, sides)
		return merged, nil, err
	}
	parse := func(data []byte) *inventory.Lock {
		lock, fault := inventory.ParseLock(inventory.LockFileName, data)
		err = cmp.Or(err, fault)
		return lock
	}
	locks := inventory.Sides[*inventory.Lock]{Base: &inventory.Lock{}, Ours: parse(sides.Ours), Theirs: parse(sides.Theirs)}
	if len(sides.Base) > 0 {
		locks.Base = parse(sides.Base)
	}
	if err != nil {
		return nil, nil, err
	}
	lock, contested := inventory.MergeLocks(locks)
	return lock.Bytes(), contested, nil
}

func mergeInventories(ctx context.Context, sides inventory.Sides[[]byte]) ([]byte, error) {
	byLines := func(texts inventory.Sides[string]) (string, error) { return mergeLines(ctx, texts) }
	// A merge by lines also keeps both branches' reordering.
	if text, err := byLines(inventory.Sides[string]{Base: textfile.Text(sides.Base), Ours: textfile.Text(sides.Ours), Theirs: textfile.Text(sides.Theirs)}); err == nil {
		if _, err := inventory.ParseDraft(inventory.FileName, []byte(text)); err == nil {
			return []byte(text), nil
		}
	}
	return inventory.Merge(sides, byLines)
}

func mergeLines(ctx context.Context, texts inventory.Sides[string]) (string, error) {
	dir, err := os.MkdirTemp("", "formal-merge-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	for name, text := range map[string]string{"base": texts.Base, "ours": texts.Ours, "theirs": texts.Theirs} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return "", err
		}
	}
	return git.Run(ctx, dir, "merge-file", "--stdout", "ours", "base", "theirs")
}

// savedLike gives merged the line ends and the byte-order mark of file.
func savedLike(file, merged []byte) []byte {
	text := textfile.EndLinesLike(file, string(merged))
	if strings.HasPrefix(string(file), textfile.BOM) {
		text = textfile.BOM + text
	}
	return []byte(text)
}
