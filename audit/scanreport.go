package audit

// ScanSchema names the version of ScanReport's JSON form.
const ScanSchema = "formal-scan/1"

// A ScanReport is the result of a scan.
type ScanReport struct {
	Schema string `json:"schema"`
	Origin
	// Allowlist is the list that was applied.
	Allowlist []string `json:"allowlist"`
	Replay    Replay   `json:"replay"`
	// Baseline says that a baseline was applied.
	Baseline bool   `json:"baseline"`
	Shard    *Shard `json:"shard,omitempty"`
	// Scope is a digest of the list of all modules to scan; Modules are those that this report covers.
	Scope        string   `json:"scope"`
	Modules      []string `json:"modules"`
	Declarations int      `json:"declarations"`
	// Assumptions are all the axioms that the declarations reach.
	Assumptions []string `json:"assumptions"`
	// Causes are the root causes, the one that taints most first.
	Causes []Cause `json:"causes"`
	// Findings are those that taint no declaration, such as a failed build.
	Findings []Finding `json:"findings"`
	Notes    []Note    `json:"notes"`
}

// A Cause is a hole, an axiom or a rejected declaration, with all that rests on it.
// Its Path is that of one tainted declaration.
type Cause struct {
	Finding
	// What is the cause as a phrase, and Module the one that declares it.
	What    string    `json:"what"`
	Module  string    `json:"module"`
	Tainted []Tainted `json:"tainted"`
	// Known says that the baseline lists every tainted declaration, so the cause fails nothing.
	Known bool `json:"known"`
}

// Tainted is a declaration that rests on a Cause.
type Tainted struct {
	Step
	// Kind is "theorem", "definition", "axiom", "opaque", "inductive", "constructor" or "recursor".
	Kind string `json:"kind"`
	// Author is the written declaration that Lean generated this one for.
	Author string `json:"author,omitempty"`
	Known  bool   `json:"known,omitempty"`
}

// AllFindings returns what fails the scan.
func (r *ScanReport) AllFindings() []Finding {
	all := append([]Finding(nil), r.Findings...)
	for _, c := range r.Causes {
		if !c.Known {
			all = append(all, c.Finding)
		}
	}
	return all
}

// Err returns every finding as a typed error, or nil if there is none.
func (r *ScanReport) Err() error { return Join(r.AllFindings()) }
