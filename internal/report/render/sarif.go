package render

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"strings"

	"formal/internal/report"
	"formal/internal/sys/version"
)

// maxSARIFResults is the most that GitHub accepts in one run.
const maxSARIFResults = 25000

// An object is a JSON object; encoding/json writes its keys in order.
type object = map[string]any

func sarifLog(v *view, o Options) object {
	rules, results := []object{}, []object{}
	ruleIndex := map[string]int{}
	result := func(id, summary, level, text string, at report.Location) object {
		if _, ok := ruleIndex[id]; !ok {
			ruleIndex[id] = len(rules)
			rules = append(rules, object{"id": id, "shortDescription": object{"text": cmp.Or(summary, id)}})
		}
		// Code scanning drops a result that has no place.
		if at.File == "" {
			at = v.home
		}
		r := object{"ruleId": id, "ruleIndex": ruleIndex[id], "level": level, "message": sarifMessage(text), "locations": []object{sarifLocation(at, o)}}
		results = append(results, r)
		return r
	}
	// GitHub ignores suppressions, so a cause in the baseline is no result at all.
	items, notes, left, level := withOtherSites(v.failures()), v.Notes, 0, "note"
	if room := maxSARIFResults - 1; len(items)+len(notes) > maxSARIFResults {
		if left = len(items) + len(notes) - room; len(items) > room {
			items, level = items[:room], "error"
		}
		notes = notes[:room-len(items)]
	}
	copies := map[string]int{}
	for _, it := range items {
		summary := ""
		if i := it.Code.Rank(); i >= 0 {
			summary = report.Codes[i].Summary
		}
		r := result(string(it.Code), summary, "error", it.Message+"\n"+details(it), it.Location)
		// The further sites of one hole are told apart by their order.
		id := fingerprint(v, it)
		if copies[id]++; copies[id] > 1 {
			id += fmt.Sprint(":", copies[id])
		}
		r["partialFingerprints"] = object{"formalFinding/v1": id}
		if len(it.Path) > 1 {
			r["codeFlows"] = []object{sarifFlow(it.Path, cmp.Or(it.Location, v.home), o)}
		}
	}
	for _, n := range notes {
		result(n.Kind, "", "note", n.Message, n.Location)
	}
	if left > 0 {
		result("ResultsLeftOut", "", level, fmt.Sprintf("%d more results are left out, since GitHub takes %d at most; `--format json` has them all", left, maxSARIFResults), v.home)
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "formal", "version": version.Release, "rules": rules}},
			"invocations": []object{{"executionSuccessful": v.unfinished == 0}},
			"columnKind":  "unicodeCodePoints",
			"results":     results,
			"properties":  v,
		}},
	}
}

// fingerprint follows a finding from commit to commit, as its lines move and its counts change.
func fingerprint(v *view, it item) string {
	identity := []string{v.Command, string(it.Code), it.Cause, it.Assumption, it.Location.File}
	if v.scan == nil {
		identity = append(identity, it.Constant)
	}
	if it.Cause == "" && it.Assumption == "" {
		identity = append(identity, it.Message)
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", identity)))
}

// sarifMessage keeps text from being read as a {0} placeholder or as a [link](target).
func sarifMessage(text string) object {
	for _, pair := range [][2]string{{"{", "{{"}, {"}", "}}"}, {"](", "] ("}} {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return object{"text": strings.TrimSpace(visible(text))}
}

func sarifLocation(at report.Location, o Options) object {
	path, inside := o.fromTop(at.File)
	artifact := object{"uri": (&url.URL{Path: path}).String(), "uriBaseId": "%SRCROOT%"}
	if !inside {
		artifact = object{"uri": (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}).String()}
	}
	region := object{"startLine": 1}
	if at.Line > 0 {
		region = object{"startLine": at.Line, "startColumn": at.Column + 1}
		if at.EndLine >= at.Line {
			region["endLine"], region["endColumn"] = at.EndLine, at.EndColumn+1
		}
	}
	return object{"physicalLocation": object{"artifactLocation": artifact, "region": region}}
}

// sarifFlow shows a step of the toolchain, which has no place, where the step before it is.
func sarifFlow(path []report.Step, at report.Location, o Options) object {
	steps := make([]object, len(path))
	for i, step := range path {
		at = cmp.Or(step.Location, at)
		location := sarifLocation(at, o)
		location["message"] = sarifMessage(step.Name)
		location["logicalLocations"] = []object{{"fullyQualifiedName": step.Name}}
		steps[i] = object{"location": location}
	}
	return object{"threadFlows": []object{{"locations": steps}}}
}
