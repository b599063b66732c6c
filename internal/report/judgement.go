package report

// A Judgement is the result of holding one candidate solution to a challenge.
type Judgement struct {
	Candidate string `json:"candidate"`
	// Verdict is Accepted, Rejected, BuildFailed, TimedOut or Undetermined.
	Verdict string `json:"verdict"`
	// Targets has one entry for each hole and theorem, if the candidate got as far as to be compared.
	Targets  []Target  `json:"targets"`
	Findings []Finding `json:"findings"`
	Notes    []Note    `json:"notes"`
	Kernels  []string  `json:"kernels"`
	// Sandbox names what confined the build, or is NoSandbox.
	Sandbox string `json:"sandbox"`
}

// The verdicts on a candidate. Only the first is a pass.
const (
	Accepted     = "accepted"
	Rejected     = "rejected"
	BuildFailed  = "build-failed"
	TimedOut     = "timeout"
	Undetermined = "unknown"
)

// NoSandbox says that a candidate's build ran with all the rights of its judge.
const NoSandbox = "none"

// A Target is the result for one theorem or definition hole.
type Target struct {
	Name string `json:"name"`
	// Status is Proven, Disproven, Filled, Rejected or Undetermined.
	Status string   `json:"status"`
	Axioms []string `json:"axioms"`
	// Body is what fills a hole, with no notation. A person must read it, since it can restate the question.
	Body string `json:"body,omitempty"`
}

// The ways in which a target is met.
const (
	Proven    = "proved"
	Disproven = "disproved"
	Filled    = "filled"
)
