import Lean.AddDecl
import Formal.Loader
/-!
Asks Lean's kernel about declarations again. No extension is loaded, so none of the package's code runs.

Each declaration is added under a new name to one environment that holds everything, so the checks run in
parallel. The client has shown that nothing is circular, and that each uses only what its module imports.
-/
namespace Formal.Kernel
open Lean

/-- Options under which the kernel has no limit of its own. -/
def unlimited : Options := (({} : Options).set `maxHeartbeats (0 : Nat)).set `maxRecDepth (0 : Nat)

private def freshSuffix := `_formal_replay

/-- The declaration under a name that nothing has, since the environment already holds its own. -/
def asFreshDeclaration (info : ConstantInfo) : Option Declaration :=
  let name := info.name ++ freshSuffix
  match info with
  | .thmInfo v => some (.thmDecl { v with name })
  | .defnInfo v => some (.defnDecl { v with name })
  | .opaqueInfo v => some (.opaqueDecl { v with name })
  | .axiomInfo v => some (.axiomDecl { v with name })
  | _ => none

private def submit (env : Lean.Kernel.Environment) (decl : Declaration) : ExceptT String IO Lean.Kernel.Environment :=
  match env.addDecl unlimited decl with
  | .ok env => pure env
  | .error reason => do throw ((← (reason.toMessageData {}).toString).replace s!".{freshSuffix}" "")

private def rename (names : Name → Name) (e : Expr) : Expr :=
  e.replace fun | .const name levels => some (.const (names name) levels) | _ => none

/-- Whether `stored`, with its names changed by `names`, is what the kernel generated. -/
private def sameGenerated (names : Name → Name) (stored generated : ConstantInfo) : Bool :=
  stored.levelParams == generated.levelParams && rename names stored.type == generated.type && stored.isUnsafe == generated.isUnsafe &&
  match stored, generated with
  | .inductInfo a, .inductInfo b => (a.numParams, a.numIndices, a.all.map names, a.ctors.map names, a.numNested, a.isRec, a.isReflexive) ==
      (b.numParams, b.numIndices, b.all, b.ctors, b.numNested, b.isRec, b.isReflexive)
  | .ctorInfo a, .ctorInfo b => (names a.induct, a.cidx, a.numParams, a.numFields) == (b.induct, b.cidx, b.numParams, b.numFields)
  | .recInfo a, .recInfo b =>
    (a.all.map names, a.numParams, a.numIndices, a.numMotives, a.numMinors, a.k) == (b.all, b.numParams, b.numIndices, b.numMotives, b.numMinors, b.k) &&
      (a.rules.map fun rule => (names rule.ctor, rule.nfields, rename names rule.rhs)) == b.rules.map fun rule => (rule.ctor, rule.nfields, rule.rhs)
  | _, _ => false

/-- Declares the family of `info` afresh. `info` must be exactly what the kernel generates for it. -/
private def replayFamily (env : Lean.Kernel.Environment) (own : Std.HashMap Name ConstantInfo) (info : ConstantInfo) : ExceptT String IO Unit := do
  let find (name : Name) : ExceptT String IO ConstantInfo := own[name]?.getDM (throw s!"`{name}` is not declared with the rest of its inductive type")
  let all := match ← (match info with | .ctorInfo ctor => find ctor.induct | other => pure other) with
    | .inductInfo type => type.all
    | .recInfo recursor => recursor.all
    | _ => []
  let types ← all.mapM fun name => do
    let .inductInfo type ← find name | throw s!"`{name}` is not an inductive type"
    pure type
  let first :: _ := types | throw "it belongs to no inductive type"
  let fresh (name : Name) := name ++ freshSuffix
  let nested (name : Name) := (List.range first.numNested).map fun i => (mkRecName name).appendIndexAfter (i + 1)
  let renamed := Std.HashMap.ofList <| (nested first.name).zip (nested (fresh first.name)) ++ types.flatMap fun type =>
    (mkRecName type.name, mkRecName (fresh type.name)) :: (type.name :: type.ctors).map fun name => (name, fresh name)
  let names (name : Name) := renamed.getD name name
  let declared ← types.mapM fun type => do
    let ctors ← type.ctors.mapM fun name => return { name := names name, type := rename names (← find name).type : Constructor }
    return { name := names type.name, type := rename names type.type, ctors : InductiveType }
  let replayed ← submit env (.inductDecl first.levelParams first.numParams declared false)
  unless renamed.contains info.name && (env.find? (names info.name)).isNone && (replayed.find? (names info.name)).any (sameGenerated names info) do
    throw s!"`{info.name}` is not what the kernel generates for this inductive type"

private def replay (env : Lean.Kernel.Environment) (own : Std.HashMap Name ConstantInfo) (name : Name) : ExceptT String IO Unit := do
  let some info := own[name]? | throw "its module does not declare it"
  -- The client lets only Lean's own library declare these.
  if info matches .quotInfo _ then return
  match asFreshDeclaration info with
  | some decl => discard (submit env decl)
  | none => replayFamily env own info

private unsafe def replayAll (loader : Loader) (wire : Wire) (params : Json) : IO Reply := do
  let roots : Array Name ← field params "roots"
  let env ← importModules (roots.map ({ module := · })) {} (leakEnv := true) (arts := ← loader.locate params)
  let own := Std.HashMap.ofList <| roots.toList.map fun root =>
    let constants := ((env.getModuleIdx? root).bind (env.header.moduleData[·.toNat]?)).elim #[] (·.constants)
    (root, Std.HashMap.ofList (constants.toList.map fun info => (info.name, info)))
  let targets ← (← field params "targets" : Array Json).mapIdxM fun index target =>
    return (index, own.getD (← field target "module") {}, (← field target "name" : Name))
  let kernel := env.toKernelEnv
  inParallel targets 24 (fun (_, own, name) => (replay kernel own name).run) fun (index, _) result =>
    wire.answer index [("refusal", match result with | .ok _ => "" | .error reason => s!"{reason} ")]
  return .now .null

unsafe def serve (loader : Loader) (wire : Wire) : IO Unit := wire.serve fun method params =>
  if method == "replay" then replayAll loader wire params else throw (.userError s!"the kernel has no method {method}")

end Formal.Kernel
