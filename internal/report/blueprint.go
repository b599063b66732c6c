package report

// BlueprintSchema names the version of BlueprintReport's JSON form.
const BlueprintSchema = "formal-blueprint/1"

// A BlueprintReport says how far each node of a blueprint really is.
type BlueprintReport struct {
	Schema string `json:"schema"`
	Origin
	Allowlist []string  `json:"allowlist"`
	Nodes     []Node    `json:"nodes"`
	Findings  []Finding `json:"findings"`
	Notes     []Note    `json:"notes"`
}

// A Node is a definition or a theorem of a blueprint.
type Node struct {
	// Label is its first label, or else its first name, or else its place.
	Label    string    `json:"label"`
	Kind     string    `json:"kind,omitempty"`
	Location Location  `json:"location"`
	State    NodeState `json:"state"`
	// Declarations are those of its names that exist.
	Declarations []Step `json:"declarations"`
	// Uses index the report's nodes: those that the TeX lists, and those that the declarations really use.
	Uses []int `json:"uses"`
}

// A NodeState comes from the compiled files, whatever the TeX marks.
type NodeState string

// The states of a node. All but the first are named as in leanblueprint.
const (
	NodeMissing     NodeState = "missing"
	NodeNotReady    NodeState = "not_ready"
	NodeCanState    NodeState = "can_state"
	NodeStated      NodeState = "stated"
	NodeCanProve    NodeState = "can_prove"
	NodeProved      NodeState = "proved"
	NodeDefined     NodeState = "defined"
	NodeFullyProved NodeState = "fully_proved"
)

// NodeStates lists the states, the furthest first.
var NodeStates = []NodeState{NodeFullyProved, NodeDefined, NodeProved, NodeCanProve, NodeStated, NodeCanState, NodeNotReady, NodeMissing}
