package lake

import (
	"bytes"
	"os"
	"slices"
	"strings"
)

// IsTargetOf reports whether a job that is no module's belongs to one of the dependencies that isFixed picks.
func (w *Workspace) IsTargetOf(layout *Layout, isFixed func(Dependency) bool, job string) bool {
	edited, fixed := lakefilesIn(w.Root), []string{}
	for _, d := range layout.Dependencies {
		if !isFixed(d) || d.Overridden {
			edited = append(edited, d.Lakefiles...)
			continue
		}
		if caption := plainName(job); strings.HasPrefix(caption, d.Name+"/") || strings.HasPrefix(caption, d.Name+":") {
			return true
		}
		fixed = append(fixed, d.Lakefiles...)
	}
	// The job of an input_file or an input_dir bears only the target's name.
	mentions := func(lakefile string) bool {
		text, _ := os.ReadFile(lakefile)
		return bytes.Contains(text, []byte(plainName(job[strings.LastIndex(job, ".")+1:])))
	}
	return !strings.ContainsAny(job, "/:") && !slices.ContainsFunc(edited, mentions) && slices.ContainsFunc(fixed, mentions)
}
