package lake

import (
	"regexp"
	"slices"
	"strings"
)

// A RefusedError says that a confined build failed at something that the sandbox forbids, and so says nothing of the package.
// A build can forge that, but only to turn its failure into no verdict.
type RefusedError struct {
	// Files are those that Lake itself could not write.
	Files []string
	Log   string
}

func (e *RefusedError) Error() string { return "the sandbox stopped the build:\n" + e.Log }

var (
	// refusal matches what Lean, Lake and common tools say when they are denied a file, a program or the network.
	refusal = regexp.MustCompile(`(?i)permission denied|operation not permitted|function not implemented|read-only file system|cross-device link|` +
		`could not execute external process|failed to execute|could not resolve|name resolution|network is unreachable|couldn't connect|failed to connect`)
	// refusedWrite is an error of Lake's own; one that a module causes starts with its place.
	refusedWrite = regexp.MustCompile(`(?m)^error: (?:[^:\n]+: )?permission denied.*\n\s*file: (.+)$`)
	toolFailed   = regexp.MustCompile(`(?m)^error: external command `)
)

// refused returns a *RefusedError if the sandbox may be why a job failed. A tool that a target runs need not say why it did.
func (w *Workspace) refused(log *buildLog) error {
	e := &RefusedError{}
	var logs []string
	for _, job := range log.failed {
		if text := strings.Join(log.errors[job], "\n"); log.denied[job] || toolFailed.MatchString(text) {
			logs = append(logs, text)
			for _, match := range refusedWrite.FindAllStringSubmatch(text, -1) {
				e.Files = append(e.Files, join(w.Root, match[1]))
			}
		}
	}
	if w.Confine == nil || len(logs) == 0 {
		return nil
	}
	slices.Sort(logs)
	e.Log = strings.Join(logs[:min(len(logs), 3)], "\n")
	return e
}
