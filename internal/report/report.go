// Package report holds what an audit says: findings, their codes, and the reports
// of a check and a scan, which can be merged from shards.
package report

// ReportSchema names the version of Report's JSON form.
const ReportSchema = "formal-report/1"

// A Report is the result of a check. Equal inputs give equal reports.
type Report struct {
	Schema string `json:"schema"`
	Origin
	Allowlist []string `json:"allowlist"`
	// Admissions are the entries by which the inventory extends the allowlist.
	Admissions []Admission `json:"admissions"`
	// InventoryRevision is a digest of the inventory's content, whatever its layout.
	InventoryRevision string `json:"inventory_revision"`
	// Sealed says that a lock exists and was enforced.
	Sealed bool   `json:"sealed"`
	Replay Replay `json:"replay"`
	// Kernels are those that checked declarations again.
	Kernels []string `json:"kernels"`
	// Helper is the build of the Lean helper that read the rows, "fast" or "portable". It is empty if none was read.
	Helper string `json:"helper,omitempty"`
	// Shard is set on a report that holds only a part of the rows.
	Shard    *Shard    `json:"shard,omitempty"`
	Claim    *Claim    `json:"claim"`
	Coverage *Coverage `json:"coverage,omitempty"`
	// Evidence counts the rows of each strength.
	Evidence  map[Evidence]int `json:"evidence"`
	Constants []Constant       `json:"constants"`
	// Findings are those of the whole package.
	Findings []Finding `json:"findings"`
	Notes    []Note    `json:"notes"`
}

// An Admission is an assumption that a record admits for the whole package.
type Admission struct {
	Assumption string   `json:"assumption"`
	Record     string   `json:"record"`
	Location   Location `json:"location"`
}

// An Origin says what was audited, and with which Lean.
type Origin struct {
	// Commit is empty outside a repository, and before its first commit.
	Commit        string    `json:"commit"`
	WorktreeClean bool      `json:"worktree_clean"`
	Toolchain     Toolchain `json:"toolchain"`
}

// A Toolchain is the Lean that the package asks for and the one that it got.
type Toolchain struct {
	Pinned   string `json:"pinned"`
	Resolved string `json:"resolved"`
	Commit   string `json:"commit"`
}

// A Constant is the judgement of one row.
type Constant struct {
	Name    string `json:"name"`
	Module  string `json:"module"`
	Present bool   `json:"present"`
	// Location is the constant's name in its source; Row is its row in the inventory.
	Location            Location `json:"location,omitzero"`
	Row                 Location `json:"row,omitzero"`
	StatementExpected   string   `json:"statement_expected"`
	StatementElaborated string   `json:"statement_elaborated"`
	StatementMatch      bool     `json:"statement_match"`
	// StatementPlain is the statement as printed without the package's notation, where that took part in StatementElaborated.
	StatementPlain string `json:"statement_plain,omitempty"`
	// StatementReads says that the row's text reads as a term, and was not only compared with the printed type.
	StatementReads bool `json:"statement_reads"`
	// StatementDigest covers the statement's term; MeaningDigest also the definitions and axioms under it.
	StatementDigest string   `json:"statement_digest,omitempty"`
	MeaningDigest   string   `json:"meaning_digest,omitempty"`
	Assumptions     []string `json:"assumptions"`
	Admitted        []string `json:"admitted"`
	// AdmissionsUsed are those of Admitted that it really needs.
	AdmissionsUsed []string `json:"admissions_used"`
	Negative       string   `json:"negative"`
	Binding        string   `json:"binding,omitempty"`
	OfferedAs      string   `json:"offered_as,omitempty"`
	// Pending says that the row tolerates a hole. Its Evidence says whether there still is one.
	Pending  bool     `json:"pending,omitempty"`
	Evidence Evidence `json:"evidence"`
	// Hollow completes "the statement …" where that plainly says nothing.
	Hollow string `json:"hollow,omitempty"`
	// Conditions are the admitted assumptions, beyond Lean's standard three, that it really reaches.
	Conditions  []string      `json:"conditions,omitempty"`
	TrustedBase []TrustedCode `json:"trusted_base,omitempty"`
	Verdict     Code          `json:"verdict"`
	Findings    []Finding     `json:"findings"`
}

// HollowNotes returns a note if the statement plainly says nothing.
func (c *Constant) HollowNotes() []Note {
	if c.Hollow == "" {
		return nil
	}
	return []Note{{hollowStatement, "the statement of `" + c.Name + "` " + c.Hollow + ", so it may promise nothing", c.Location}}
}

// CanBePromoted reports whether a pending row's proof is finished.
func (c *Constant) CanBePromoted() bool { return c.Pending && c.Verdict == OK && c.Evidence != Pending }

// Evidence is how strongly a statement is supported. Strengths are never pooled.
type Evidence string

// The strengths of evidence.
const (
	Proved            Evidence = "PROVED"
	ProvedConditional Evidence = "PROVED-CONDITIONAL"
	Assumed           Evidence = "ASSUMED"
	Defined           Evidence = "DEFINED"
	Pending           Evidence = "PENDING"
	NotProved         Evidence = "NOT-PROVED"
	Unknown           Evidence = "UNKNOWN"
	// NotRefuted is for tests and bounded checks; no row has it.
	NotRefuted Evidence = "NOT-REFUTED"
)

// CanCarry reports whether a passing row of this strength can cover a criterion, or be a target of the claim.
func (e Evidence) CanCarry() bool { return e != Defined && e != Pending }

// Unfinished is the verdict of a row of Unknown evidence against which nothing
// was found before the audit stopped. It is never a pass.
const Unfinished Code = "unknown"

// TrustedCode is a definition in whose place other code runs.
type TrustedCode struct {
	Step
	// Reason is "implemented_by", "extern", "partial", "opaque" or "csimp".
	Reason string `json:"reason"`
	// For "csimp", Replacement runs in its place by Lemma, which has a hole or an axiom that is not admitted.
	Replacement string `json:"replacement,omitempty"`
	Lemma       string `json:"lemma,omitempty"`
}

// A Claim is what the inventory's [claim] amounts to.
type Claim struct {
	Sentence string   `json:"sentence"`
	Holds    bool     `json:"holds"`
	Targets  []string `json:"targets"`
	Verified []string `json:"verified"`
	Trusted  []string `json:"trusted"`
	RestsOn  []string `json:"rests_on"`
	// Assumptions are the axioms that the targets reach.
	Assumptions []string `json:"assumptions"`
	Location    Location `json:"location"`
}

// Coverage links requirements to rows.
type Coverage struct {
	// Caveat says what a link does not show.
	Caveat   string      `json:"caveat"`
	Criteria []Criterion `json:"criteria"`
}

// A Criterion is one requirement and the rows that claim it.
type Criterion struct {
	ID   string   `json:"id"`
	Says string   `json:"says"`
	Rows []string `json:"rows"`
	// Status is "covered", "waived" or "uncovered"; in a shard, also "undecided".
	Status       string   `json:"status"`
	WaiverKind   string   `json:"waiver_kind,omitempty"`
	WaiverReason string   `json:"waiver_reason,omitempty"`
	Location     Location `json:"location"`
}

// A Note is worth knowing but fails nothing.
type Note struct {
	// Kind is "UnusedAdmission", "RowNotSealed", "SameNamedTwins", "BaselineNotWritten" or "BaselineEntryFixed".
	// A recheck adds "TrustedPrebuilt", "CredentialOutOfReach" and "LinkOmitted".
	Kind     string   `json:"kind"`
	Message  string   `json:"message"`
	Location Location `json:"location,omitzero"`
}

// A Shard is part Index, from 1, of Count.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// The kernels that have a name. Any other is a command.
const (
	BuiltInKernel = "formal"
	LeanKernel    = "lean"
)

// The kinds of Note about kernels.
const (
	NoteKernelHasKnownBugs = "KernelHasKnownBugs"
	NoteKernelUndecided    = "KernelUndecided"
	NoteLeftToLean         = "LeftToLeansKernel"
)

// Replay says how much of what a constant reaches the kernel checks again.
type Replay string

// The extents of replay.
const (
	ReplayNone         Replay = "none" // for Scan alone
	ReplayPackage      Replay = "package"
	ReplayDependencies Replay = "dependencies" // the default
	ReplayAll          Replay = "all"
)

// AllFindings returns the package's findings, then each row's.
func (r *Report) AllFindings() []Finding {
	all := append([]Finding(nil), r.Findings...)
	for _, c := range r.Constants {
		all = append(all, c.Findings...)
	}
	return all
}

// Err returns every finding as a typed error, or nil if there is none.
func (r *Report) Err() error { return Join(r.AllFindings()) }
