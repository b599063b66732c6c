package render

import (
	"cmp"
	"slices"
	"strings"

	"formal/internal/report"
	"formal/internal/sys/lists"
)

// A reason is what the findings of one root cause share.
type reason struct {
	code                    report.Code
	at                      report.Location
	cause, assumption, text string
}

func reasonOf(it item) reason {
	switch command, _, _ := strings.Cut(it.Hint, acceptFlag); {
	case it.Unedited:
		// The command names the package, where there are several.
		return reason{text: command}
	case it.Constant != "" && (it.Cause != "" || it.Assumption != ""):
		return reason{code: it.Code, at: it.Location, cause: it.Cause, assumption: it.Assumption}
	case it.Code == report.CodeTheoremConstantMissing && it.Detail != "":
		return reason{code: it.Code, at: it.Location, text: it.Detail}
	}
	return reason{it.Code, it.Location, it.Cause, it.Assumption, it.Message}
}

// rootCauses makes one item of the rows that fail for one reason, and puts last what only follows from the others.
func rootCauses(items []item) []item {
	var groups [][]item
	index, changes := map[reason]int{}, map[string]int{}
	for _, it := range items {
		key := reasonOf(it)
		if _, seen := index[key]; !seen {
			index[key], groups = len(groups), append(groups, nil)
		}
		if groups[index[key]] = append(groups[index[key]], it); !it.Left {
			changes[it.Constant]++
		}
	}
	causes := lists.Map(groups, func(group []item) item { return joined(group, changes) })
	follows := func(it item) bool { return it.Code == report.CodeCriterionUncovered }
	return append(slices.DeleteFunc(slices.Clone(causes), follows), lists.Filter(causes, follows)...)
}

const acceptFlag = " --accept "

// joined tells a group's cause by its first row. changes counts each row's findings.
func joined(group []item, changes map[string]int) item {
	first := group[0]
	if len(group) == 1 {
		return first
	}
	first.Rows = lists.SortedSet(lists.Map(group, func(it item) string { return it.Constant }))
	command, _, isAcceptable := strings.Cut(first.Hint, acceptFlag)
	if !isAcceptable {
		return first
	}
	names := lists.Map(first.Rows, report.ShellWord)
	if first.Unedited {
		names = []string{"--unedited"}
		moved := lists.SortedSet(lists.Map(group, func(it item) string { return cmp.Or(it.Cause, it.Constant) }))
		first.Detail += "\nno source was edited for any of these: " + firstNames(moved)
	} else if !first.Left && !slices.ContainsFunc(first.Rows, func(row string) bool { return changes[row] > 1 }) {
		names = []string{report.ShellWord(first.Cause)}
	}
	first.Hint = command + acceptFlag + strings.Join(names, " ") + "`"
	return first
}
