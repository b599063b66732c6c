package report

import (
	"errors"
	"slices"
)

// A Code is the stable name of a kind of finding. Each has an error type of the same name.
type Code string

// OK is the verdict of a row with no finding.
const OK Code = "ok"

// The codes. Codes lists what each means.
const (
	CodeTheoremConstantMissing          Code = "TheoremConstantMissing"
	CodeUnsafeDeclaration               Code = "UnsafeDeclaration"
	CodeKernelRejectedDeclaration       Code = "KernelRejectedDeclaration"
	CodeTheoremStatementDrift           Code = "TheoremStatementDrift"
	CodeDefinitionDrift                 Code = "DefinitionDrift"
	CodeProofHoleAssumption             Code = "ProofHoleAssumption"
	CodeNativeEvaluationAssumption      Code = "NativeEvaluationAssumption"
	CodeAssumptionOutsideAllowlist      Code = "AssumptionOutsideAllowlist"
	CodeTheoremWithoutNegativeSpace     Code = "TheoremWithoutNegativeSpace"
	CodeMediationClaimedFromComposition Code = "MediationClaimedFromComposition"
	CodeTheoremNotAsOffered             Code = "TheoremNotAsOffered"
	CodeProofTargetUnbound              Code = "ProofTargetUnbound"
	CodeTrustedDependencyUnnamed        Code = "TrustedDependencyUnnamed"
	CodeProofToolchainDrift             Code = "ProofToolchainDrift"
	CodeInventorySealBroken             Code = "InventorySealBroken"
	CodeClaimBeyondNamedDecisions       Code = "ClaimBeyondNamedDecisions"
	CodeCriterionUncovered              Code = "CriterionUncovered"
	CodeModelDefinitionNotTotal         Code = "ModelDefinitionNotTotal"
	CodeFormalPackageDependency         Code = "FormalPackageDependency"
	CodeModuleBuildFailed               Code = "ModuleBuildFailed"
	CodeBlueprintNameMissing            Code = "BlueprintNameMissing"
	CodeBlueprintProofUnfinished        Code = "BlueprintProofUnfinished"
	CodeSelfReportContradicted          Code = "SelfReportContradicted"
	CodeRecheckReportMismatch           Code = "RecheckReportMismatch"
	CodeRecheckEnvironmentCredentialed  Code = "RecheckEnvironmentCredentialed"
	CodeCandidateNotJudged              Code = "CandidateNotJudged"
	CodeReferenceModelDrift             Code = "ReferenceModelDrift"
	CodeProtocolConformanceDrift        Code = "ProtocolConformanceDrift"
	CodeCounterexampleDiscarded         Code = "CounterexampleDiscarded"
	CodeDeciderFailed                   Code = "DeciderFailed"
	CodeProtocolInvariantViolated       Code = "ProtocolInvariantViolated"
)

// Each finding is also an error of one of these types; errors.As finds a pointer to it.
type (
	TheoremConstantMissing          struct{ Finding }
	UnsafeDeclaration               struct{ Finding }
	KernelRejectedDeclaration       struct{ Finding }
	TheoremStatementDrift           struct{ Finding }
	DefinitionDrift                 struct{ Finding }
	ProofHoleAssumption             struct{ Finding }
	NativeEvaluationAssumption      struct{ Finding }
	AssumptionOutsideAllowlist      struct{ Finding }
	TheoremWithoutNegativeSpace     struct{ Finding }
	MediationClaimedFromComposition struct{ Finding }
	TheoremNotAsOffered             struct{ Finding }
	ProofTargetUnbound              struct{ Finding }
	TrustedDependencyUnnamed        struct{ Finding }
	ProofToolchainDrift             struct{ Finding }
	InventorySealBroken             struct{ Finding }
	ClaimBeyondNamedDecisions       struct{ Finding }
	CriterionUncovered              struct{ Finding }
	ModelDefinitionNotTotal         struct{ Finding }
	FormalPackageDependency         struct{ Finding }
	ModuleBuildFailed               struct{ Finding }
	BlueprintNameMissing            struct{ Finding }
	BlueprintProofUnfinished        struct{ Finding }
	SelfReportContradicted          struct{ Finding }
	RecheckReportMismatch           struct{ Finding }
	RecheckEnvironmentCredentialed  struct{ Finding }
	CandidateNotJudged              struct{ Finding }
	ReferenceModelDrift             struct{ Finding }
	ProtocolConformanceDrift        struct{ Finding }
	CounterexampleDiscarded         struct{ Finding }
	DeciderFailed                   struct{ Finding }
	ProtocolInvariantViolated       struct{ Finding }
)

// A CodeInfo says when a code is raised.
type CodeInfo struct {
	Code    Code
	Summary string
	typed   func(Finding) error
}

// Codes lists every code. A row's verdict is its first finding in this order.
var Codes = []CodeInfo{
	{CodeTheoremConstantMissing, "the row's module, built from today's source, does not declare the constant", typed[TheoremConstantMissing]},
	{CodeUnsafeDeclaration, "the constant is unsafe, so it proves nothing", typed[UnsafeDeclaration]},
	{CodeKernelRejectedDeclaration, "the kernel refuses something that the constant reaches, or it is circular", typed[KernelRejectedDeclaration]},
	{CodeTheoremStatementDrift, "the statement differs from the row's text or from the sealed term", typed[TheoremStatementDrift]},
	{CodeDefinitionDrift, "a definition under the statement, or an admitted axiom, changed since the seal", typed[DefinitionDrift]},
	{CodeProofHoleAssumption, "the constant rests on a sorry", typed[ProofHoleAssumption]},
	{CodeNativeEvaluationAssumption, "the constant rests on native evaluation that is not admitted", typed[NativeEvaluationAssumption]},
	{CodeAssumptionOutsideAllowlist, "the constant rests on an axiom that is not admitted, or one is admitted without a record", typed[AssumptionOutsideAllowlist]},
	{CodeTheoremWithoutNegativeSpace, "the row does not say what its theorem leaves open", typed[TheoremWithoutNegativeSpace]},
	{CodeMediationClaimedFromComposition, "a theorem offered as mediation does not range over reachable states", typed[MediationClaimedFromComposition]},
	{CodeTheoremNotAsOffered, "a statement breaks the rule of the kind that it is offered as", typed[TheoremNotAsOffered]},
	{CodeProofTargetUnbound, "a target of the claim has no row, or no binding that resolves", typed[ProofTargetUnbound]},
	{CodeTrustedDependencyUnnamed, "the claim rests on something that its trusted list omits", typed[TrustedDependencyUnnamed]},
	{CodeProofToolchainDrift, "the resolved Lean is not the pinned one, or the pin moves", typed[ProofToolchainDrift]},
	{CodeInventorySealBroken, "the inventory or a record changed since the seal, or a required lock is absent", typed[InventorySealBroken]},
	{CodeClaimBeyondNamedDecisions, "the claim calls something verified that no target is bound to", typed[ClaimBeyondNamedDecisions]},
	{CodeCriterionUncovered, "a criterion has neither a passing row nor a waiver", typed[CriterionUncovered]},
	{CodeModelDefinitionNotTotal, "a definition of the model is partial, unsafe, opaque or noncomputable", typed[ModelDefinitionNotTotal]},
	{CodeFormalPackageDependency, "the package requires something that the model does not allow", typed[FormalPackageDependency]},
	{CodeModuleBuildFailed, "a module to scan, or of a candidate, does not build", typed[ModuleBuildFailed]},
	{CodeBlueprintNameMissing, "a blueprint names a declaration, or proves a label, that does not exist", typed[BlueprintNameMissing]},
	{CodeBlueprintProofUnfinished, "a proof that a blueprint marks as done has a hole of its own", typed[BlueprintProofUnfinished]},
	{CodeSelfReportContradicted, "formalization.yaml reports fewer holes or axioms than there are", typed[SelfReportContradicted]},
	{CodeRecheckReportMismatch, "a constant differs between the two phases of a recheck", typed[RecheckReportMismatch]},
	{CodeRecheckEnvironmentCredentialed, "the caller's environment exposes a credential", typed[RecheckEnvironmentCredentialed]},
	{CodeCandidateNotJudged, "a candidate ran out of time, or something kept the judge from deciding", typed[CandidateNotJudged]},
	{CodeReferenceModelDrift, "two deciders disagree on a case", typed[ReferenceModelDrift]},
	{CodeProtocolConformanceDrift, "two deciders reach different states on a sequence of steps", typed[ProtocolConformanceDrift]},
	{CodeCounterexampleDiscarded, "a counterexample could not be saved", typed[CounterexampleDiscarded]},
	{CodeDeciderFailed, "a decider crashed, hung or printed something other than a decision", typed[DeciderFailed]},
	{CodeProtocolInvariantViolated, "an explored state breaks an invariant", typed[ProtocolInvariantViolated]},
}

func typed[T ~struct{ Finding }, P interface {
	*T
	error
}](f Finding) error {
	return P(&T{f})
}

// Rank is the place of a code in Codes, or -1.
func (c Code) Rank() int {
	return slices.IndexFunc(Codes, func(info CodeInfo) bool { return info.Code == c })
}

// Join returns the findings as typed errors, joined, or nil if there are none.
func Join(findings []Finding) error {
	errs := make([]error, len(findings))
	for i, f := range findings {
		errs[i] = f
		// A report from a later release may hold a code that this one lacks.
		if rank := f.Code.Rank(); rank >= 0 {
			errs[i] = Codes[rank].typed(f)
		}
	}
	return errors.Join(errs...)
}
