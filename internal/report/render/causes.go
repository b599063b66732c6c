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
	switch {
	case it.Unedited:
		return reason{text: acceptCommand(it)}
	case it.Constant != "" && (it.Cause != "" || it.Assumption != ""):
		return reason{it.Code, it.Location, it.Cause, it.Assumption, acceptCommand(it)}
	case it.Code == report.CodeTheoremConstantMissing && it.Detail != "":
		// An error of Lake's own has no place, and each row then gives its own line of the inventory.
		return reason{code: it.Code, at: report.Location{File: it.Location.File}, text: it.Detail}
	}
	return reason{it.Code, it.Location, it.Cause, it.Assumption, it.Message}
}

const acceptFlag = " --accept "

// acceptCommand returns a hint up to its --accept, if it has one. That tells apart the packages, and what was just accepted.
func acceptCommand(it item) string {
	if command, _, isAcceptable := strings.Cut(it.Hint, acceptFlag); isAcceptable {
		return command
	}
	return ""
}

// A rowKey is a row's acceptCommand and its name.
type rowKey struct{ command, name string }

// rootCauses makes one item of the rows that fail for one reason, and puts last what only follows from the others.
func rootCauses(items []item) []item {
	var groups [][]item
	index, changes := map[reason]int{}, map[rowKey][]report.Finding{}
	for _, it := range items {
		key, row := reasonOf(it), rowKey{acceptCommand(it), it.Constant}
		if _, seen := index[key]; !seen {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]], changes[row] = append(groups[index[key]], it), append(changes[row], it.Finding)
	}
	causes := lists.Map(groups, func(group []item) item { return joined(group, changes) })
	follows := func(it item) bool { return it.Code == report.CodeCriterionUncovered }
	return append(slices.DeleteFunc(slices.Clone(causes), follows), lists.Filter(causes, follows)...)
}

// joined tells a group's cause by its first row. changes holds each row's findings.
func joined(group []item, changes map[rowKey][]report.Finding) item {
	first, command := group[0], acceptCommand(group[0])
	if len(group) == 1 {
		return first
	}
	first.Rows = lists.SortedSet(lists.Map(group, func(it item) string { return it.Constant }))
	if first.Unedited {
		moved := lists.SortedSet(lists.Map(group, func(it item) string { return cmp.Or(it.Cause, it.Constant) }))
		first.Detail += "\nno source was edited for any of these: " + firstNames(moved)
	}
	if command == "" {
		return first
	}
	words := []string{uneditedFlag}
	if !first.Unedited {
		words = nil
		for _, row := range first.Rows {
			words = append(words, acceptWords(row, changes[rowKey{command, row}])...)
		}
	}
	first.Hint = command + acceptFlag + strings.Join(lists.SortedSet(words), " ") + "`"
	return first
}

const (
	uneditedFlag = "--unedited"
	// Past this many changed definitions, a row's own name is shorter; a check may also not have named them all.
	mostDefinitionsInHint = 5
)

// acceptWords returns what --accept needs to accept a row: its changed definitions if those are all, since other rows share them.
func acceptWords(row string, changes []report.Finding) (words []string) {
	for _, f := range changes {
		switch {
		case f.Left || f.Entered:
		case f.Unedited:
			words = append(words, uneditedFlag)
		case f.Code == report.CodeDefinitionDrift && f.Cause != "":
			words = append(words, report.ShellWord(f.Cause))
		default:
			return []string{report.ShellWord(row)}
		}
	}
	if words = lists.SortedSet(words); len(words) == 0 || len(words) > mostDefinitionsInHint {
		return []string{report.ShellWord(row)}
	}
	return words
}
