package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"formal/internal/lean/lake"
	"formal/internal/model/config"
	"formal/internal/untrusted/warrant"
	"formal/inventory"

	"github.com/spf13/pflag"
)

// bindOutput declares a flag that names a file to write.
func bindOutput(flags *pflag.FlagSet, name, usage string) *string {
	var path string
	flags.Func(name, usage, func(text string) error {
		path = text
		return mayReplace(path)
	})
	return &path
}

// mayReplace keeps a slip of the hand from costing the user a file.
func mayReplace(path string) error {
	// Even a new file of such a name would be read as a part of the package.
	inputs := append([]string{inventory.FileName, inventory.LockFileName, inventory.BaselineFileName, config.FileName, lake.ManifestFile, "lean-toolchain"}, lake.Lakefiles...)
	switch name := strings.ToLower(filepath.Base(path)); {
	case slices.Contains(inputs, name) || filepath.Ext(name) == ".lean":
		return errors.New("a file of that name is a part of a package\n  choose another name")
	case filepath.Ext(name) == ".json" && !strings.HasSuffix(name, ".schema.json"):
		// It may be a report that was damaged or reformatted.
		return nil
	}
	// Whatever keeps a file from being seen shows when it is written.
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !isStream(info) && !isReport(path) && !warrant.IsAt(path) {
		return errors.New("that file is not an earlier report or warrant, so it is not replaced\n  choose another name, or remove it")
	}
	return nil
}

// isStream reports whether a file is where standard output or error leads, as /dev/stdout may.
func isStream(file os.FileInfo) bool {
	return slices.ContainsFunc([]*os.File{os.Stdout, os.Stderr}, func(stream *os.File) bool {
		info, err := stream.Stat()
		return err == nil && os.SameFile(file, info)
	})
}
