package lake

import (
	"bufio"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const maxLogLines = 40

var (
	jobLine       = regexp.MustCompile(`^(\S) \[(\d+)/(\d+)\] (?:\(Optional\) )?(\w+) (.+?)(?: \([\d.]+m?s\))?$`)
	unknownModule = regexp.MustCompile("(?m)^error: unknown module [`'](.+)[`']")
	errorPlace    = regexp.MustCompile(`(?m)^error: (.+?\.lean):(?:(\d+):(\d+):)?`)
)

// A buildLog is what `lake build --verbose` printed.
type buildLog struct {
	jobs []string
	// fresh leaves out the jobs that were skipped for a failed import.
	fresh    map[string]bool
	compiled map[string]bool
	failed   []string
	errors   map[string][]string
	// denied holds the failed jobs whose output speaks of a refusal.
	denied map[string]bool
	// otherLines holds the lines that belong to no job.
	otherLines strings.Builder
}

func parseLog(r io.Reader, progress func(done, total int)) *buildLog {
	log := &buildLog{fresh: map[string]bool{}, compiled: map[string]bool{}, denied: map[string]bool{}, errors: map[string][]string{}}
	failing := ""
	for lines := bufio.NewReader(r); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			return log
		}
		line = strings.TrimRight(line, "\r\n")
		if failing != "" && refusal.MatchString(line) {
			log.denied[failing] = true
		}
		switch job := jobLine.FindStringSubmatch(line); {
		case job != nil:
			done, _ := strconv.Atoi(job[2])
			total, _ := strconv.Atoi(job[3])
			progress(done, total)
			failing = log.addJob(job[1], job[4], job[5])
		case strings.HasPrefix(line, "Some required"):
			failing = ""
		case failing == "":
			if log.otherLines.Len() < 1<<16 {
				log.otherLines.WriteString(line + "\n")
			}
		case len(log.errors[failing]) < maxLogLines && (strings.HasPrefix(line, "error: ") || len(log.errors[failing]) > 0):
			log.errors[failing] = append(log.errors[failing], line)
		}
	}
}

// addJob records a finished job, and returns its name if it failed.
func (log *buildLog) addJob(mark, verb, caption string) (failing string) {
	switch {
	case mark == "✖":
		log.failed = append(log.failed, caption)
		log.errors[caption] = nil
		return caption
	case caption == "job computation" || strings.HasSuffix(caption, ":extraDep"):
	default:
		log.jobs = append(log.jobs, caption)
		// The roots of two programs may share a caption.
		log.fresh[caption], log.compiled[caption] = log.fresh[caption] || verb != "Ran", log.compiled[caption] || verb == "Built"
	}
	return ""
}

func (log *buildLog) failure(jobs []string) Failure {
	var lines []string
	for _, job := range slices.Sorted(slices.Values(jobs)) {
		lines = append(lines, log.errors[job]...)
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "error: Lean exited with code 1") })
	f := Failure{Reason: "does not build", Log: strings.Join(lines[:min(len(lines), maxLogLines)], "\n")}
	if place := errorPlace.FindStringSubmatch(f.Log); place != nil {
		f.File = place[1]
		f.Line, _ = strconv.Atoi(place[2])
		f.Column, _ = strconv.Atoi(place[3])
	}
	return f
}
