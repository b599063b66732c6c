package audit

import (
	"formal/internal/engine"
	"formal/internal/engine/edit"
	"formal/internal/report"
	"formal/leanrpc"
)

// What requests take and return. docs/schema describes the fields of the reports.
type (
	AddOptions  = edit.AddOptions
	AddResult   = edit.AddResult
	SealOptions = edit.SealOptions
	SealResult  = edit.SealResult

	Report      = report.Report
	Constant    = report.Constant
	Admission   = report.Admission
	Claim       = report.Claim
	Coverage    = report.Coverage
	Criterion   = report.Criterion
	TrustedCode = report.TrustedCode
	ScanReport  = report.ScanReport
	Cause       = report.Cause
	Tainted     = report.Tainted
	Explanation = report.Explanation
	Footprint   = report.Footprint
	Route       = report.Route
	Reading     = report.Reading
	Finding     = report.Finding
	Code        = report.Code
	Location    = report.Location
	Step        = report.Step
	Change      = report.Change
	Span        = report.Span
	Op          = report.Op
	Note        = report.Note
	Origin      = report.Origin
	Toolchain   = report.Toolchain
	Evidence    = report.Evidence
	Replay      = report.Replay
	Shard       = report.Shard
)

// The verdict of a row that passes, the strengths of evidence, and the extents of kernel replay.
const (
	OK = report.OK

	Proved            = report.Proved
	ProvedConditional = report.ProvedConditional
	Defined           = report.Defined
	Pending           = report.Pending
	Assumed           = report.Assumed
	NotProved         = report.NotProved
	Unknown           = report.Unknown

	ReplayNone         = report.ReplayNone
	ReplayPackage      = report.ReplayPackage
	ReplayDependencies = report.ReplayDependencies
	ReplayAll          = report.ReplayAll
)

// Each finding is an error of the type that its Code names; errors.As finds a pointer to it.
type (
	TheoremConstantMissing          = report.TheoremConstantMissing
	UnsafeDeclaration               = report.UnsafeDeclaration
	KernelRejectedDeclaration       = report.KernelRejectedDeclaration
	TheoremStatementDrift           = report.TheoremStatementDrift
	DefinitionDrift                 = report.DefinitionDrift
	ProofHoleAssumption             = report.ProofHoleAssumption
	NativeEvaluationAssumption      = report.NativeEvaluationAssumption
	AssumptionOutsideAllowlist      = report.AssumptionOutsideAllowlist
	TheoremWithoutNegativeSpace     = report.TheoremWithoutNegativeSpace
	MediationClaimedFromComposition = report.MediationClaimedFromComposition
	TheoremNotAsOffered             = report.TheoremNotAsOffered
	ProofTargetUnbound              = report.ProofTargetUnbound
	TrustedDependencyUnnamed        = report.TrustedDependencyUnnamed
	ProofToolchainDrift             = report.ProofToolchainDrift
	InventorySealBroken             = report.InventorySealBroken
	ClaimBeyondNamedDecisions       = report.ClaimBeyondNamedDecisions
	CriterionUncovered              = report.CriterionUncovered
	ModelDefinitionNotTotal         = report.ModelDefinitionNotTotal
	FormalPackageDependency         = report.FormalPackageDependency
	ModuleBuildFailed               = report.ModuleBuildFailed
	SelfReportContradicted          = report.SelfReportContradicted
	BlueprintProofUnfinished        = report.BlueprintProofUnfinished
	BlueprintNameMissing            = report.BlueprintNameMissing
	CandidateNotJudged              = report.CandidateNotJudged
	RecheckReportMismatch           = report.RecheckReportMismatch
	RecheckEnvironmentCredentialed  = report.RecheckEnvironmentCredentialed
	ReferenceModelDrift             = report.ReferenceModelDrift
	ProtocolConformanceDrift        = report.ProtocolConformanceDrift
	CounterexampleDiscarded         = report.CounterexampleDiscarded
	DeciderFailed                   = report.DeciderFailed
	ProtocolInvariantViolated       = report.ProtocolInvariantViolated
)

type (
	// An UnknownName is the error for a constant or a module that does not exist.
	UnknownName = report.UnknownName
	// A HelperFailure is the error for a helper that crashed, hung or outgrew its memory. The next request starts another.
	HelperFailure = leanrpc.Failure
)

// ErrNoInventory says that the package has no inventory.
var ErrNoInventory = engine.ErrNoInventory

// Chain writes a path as "top → mid → sorryAx".
func Chain(path []Step) string { return report.Chain(path) }
