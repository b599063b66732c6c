package render

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"formal/internal/report"
	"formal/internal/sys/lists"
)

// Blueprint writes the report on a blueprint. listNodes gives each node a line, and not each state.
func Blueprint(w io.Writer, r *report.BlueprintReport, listNodes bool, o Options) error {
	v := &view{Command: "blueprint", Passed: len(r.Findings) == 0, Items: itemsOf(r.Findings), Notes: r.Notes, blueprint: r, home: r.Nodes[0].Location}
	v.addFacts(r.Origin, "", nil, nil, r.Allowlist)
	labels := map[report.NodeState][]string{}
	nodes := table{Title: "nodes", Header: []string{"Node", "State", "Where"}, isWhole: true}
	for _, n := range r.Nodes {
		labels[n.State], nodes.Rows = append(labels[n.State], n.Label), append(nodes.Rows, []string{n.Label, string(n.State), n.Location.String()})
	}
	if !listNodes {
		nodes.Header, nodes.Rows = []string{"State", "Count", "Nodes"}, nil
		for _, state := range lists.Filter(report.NodeStates, func(state report.NodeState) bool { return labels[state] != nil }) {
			nodes.Rows = append(nodes.Rows, []string{string(state), strconv.Itoa(len(labels[state])), firstNames(labels[state])})
		}
	}
	// The page has its own list of the nodes.
	if o.Format != "html" {
		v.Tables = []table{nodes}
	}
	v.Summary = fmt.Sprintf("%d of %s fully proved or defined", len(labels[report.NodeFullyProved])+len(labels[report.NodeDefined]), report.Count(len(r.Nodes), "node"))
	if !v.Passed {
		v.Summary += "; " + report.Count(len(r.Findings), "finding")
	}
	return write(w, r, v, o)
}

func (d *pageData) addBlueprint(r *report.BlueprintReport) {
	d.Loose, d.States = len(d.Findings), report.NodeStates
	for _, n := range r.Nodes {
		row := pageRow{Name: n.Label, Kind: n.Kind, Where: n.Location.String(), Verdict: report.Code(n.State), Uses: n.Uses}
		row.Lean = strings.Join(lists.Map(n.Declarations, func(s report.Step) string { return s.Name }), ", ")
		d.Rows = append(d.Rows, row)
	}
}
