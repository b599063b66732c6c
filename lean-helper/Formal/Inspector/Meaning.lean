import Formal.Form
import Formal.Inspector.Describe
/-! What statements and definitions say, as forms, and what code stands behind them. -/
namespace Formal.Inspector
open Lean Meta

/-- Every name's first declaration. The elaborator's lookups ignore the kernel's persistent map. -/
def World.metaEnv (world : World) (empty : Kernel.Environment) : Environment :=
  .ofKernelEnv (Compat.withConstants empty { stage₁ := false, map₁ := world.constants.get })

/-- `shared`, corrected where `module` sees another declaration of a name than the first. -/
def World.metaEnvOf (world : World) (shared : Environment) (module : Module) : Environment :=
  let others := world.copies.fold (init := #[]) fun others first copies =>
    match copies.findRev? (module.canSee world.moduleOf[·]!) with
    | some node => if node == first || World.interchangeable (world.info first) (world.info node) then others else others.push node
    | none => others
  if others.isEmpty then shared else
    let map₁ := others.foldl (fun all node => all.insert (world.info node).name (world.info node)) shared.constants.map₁
    .ofKernelEnv (Compat.withConstants shared.toKernelEnv { stage₁ := false, map₁ })

/-- The inductive type of a constructor or recursor; any other declaration itself. -/
private def World.owner (world : World) (node : Nat) : Nat :=
  let type? := match world.info node with
    | .ctorInfo constructor => some constructor.induct
    | .recInfo recursor => some recursor.name.getPrefix
    | _ => none
  (type?.bind (world.declared? (world.home node))).getD node

/-- A form, with the declaration that gives each of its constants its meaning. -/
private def World.formJson (world : World) (module : Module) (form : Form) : List (String × Json) :=
  let uses := form.constants.map fun name => match (world.resolve module name).back? with
    | some node => Json.mkObj (world.reference (world.owner node))
    | none => .mkObj [("name", toJson name)]
  [("form", toJson form), ("uses", toJson uses)]

private def World.isWritten (world : World) (module : Module) (name : Name) : Bool :=
  (world.resolve module name).any fun node => Compat.isWritten (world.home node).data name

def World.statement (world : World) (node : Nat) : MetaM (List (String × Json)) :=
  return world.formJson (world.home node) (← Form.of (world.isWritten (world.home node)) #[(world.info node).type])

/-- The ways in which a declaration is not simply the total function that the logic sees. -/
unsafe def World.traits (world : World) (node : Nat) : List String :=
  let info := world.info node
  let module := world.home node
  let isOpaque := info matches .opaqueInfo _
  let isPartial := isOpaque && (world.declared? module (Compat.compiledTwin info.name)).isSome
  List.filterMap (fun (holds, trait) => if holds then some trait else none) [
    (isPartial, "partial"), (provesNothing info, "unsafe"), (isOpaque && !isPartial, "opaque"),
    (Compat.isExtern module.data info.name, "extern"),
    ((Compat.implementedBy? module.data info.name).isSome || Compat.isInitialized module.data info.name, "implemented_by"),
    -- Lean gives the twins that it generates no place in the source.
    ((Compat.ranges? module.data (Compat.compiledTwin info.name)).isSome, "implemented_by"),
    (Compat.isNoncomputable module.data info.name, "noncomputable")]

unsafe def World.definition (world : World) (node : Nat) : MetaM Json := do
  let info := world.info node
  let module := world.home node
  let own (names : List Name) := names.filterMap (world.declared? module)
  let formOf (terms : Array Expr) (header : String) := Form.of (world.isWritten module) terms header info.levelParams
  let form ← match info with
    | .inductInfo type =>
      -- Each constructor counts with its name, so that swapping two is a change.
      let ctors := own type.ctors |>.flatMap fun node =>
        [mkStrLit (privateToUserName (world.info node).name.eraseMacroScopes).toString, (world.info node).type]
      formOf (type.type :: ctors).toArray s!"inductive {type.numParams}"
    | .defnInfo { type, value, .. } => formOf #[type, value] "def"
    | .opaqueInfo { type, value, .. } => formOf #[type, value] "opaque"
    | _ => formOf #[info.type] "axiom"
  return world.describe node <| world.formJson module form ++ [("traits", toJson (world.traits node)),
    ("projection", toJson (Compat.isProjection module.data info.name)),
    ("family", toJson <| (own (world.family node)).map fun member => Json.mkObj (world.reference member))]

/-- The predicates that a value of `type` vouches for, through definitions, conjunctions and structures. -/
private partial def vouched (depth : Nat) (type : Expr) : StateRefT (Std.HashSet Expr × Array Name) MetaM Unit := do
  let type ← whnfCore type
  if depth == 0 || !type.hasFVar || (← get).1.size > 10000 || (← get).1.contains type then return
  -- A test that holds is a predicate too.
  let test := type.eq?.bind fun (_, test, result) => if result.isConstOf ``Bool.true then some test else none
  let .const name levels := (test.getD type).getAppFn | return
  let isPredicate ← isProp type
  modify fun (seen, names) => (seen.insert type, if isPredicate && !names.contains name then names.push name else names)
  if let some unfolded ← unfoldDefinition? type then return ← vouched (depth - 1) unfolded
  let .inductInfo { ctors := [constructor], isRec := false, numParams, .. } ← getConstInfo name | return
  let fields ← instantiateForall ((← getConstInfo constructor).instantiateTypeLevelParams levels) (type.getAppArgs.extract 0 numParams)
  forallTelescope fields fun fields _ => fields.forM fun field => do vouched (depth - 1) (← inferType field)

private def assumed : Nat → Expr → StateRefT (Std.HashSet Expr × Array Name) MetaM Unit
  | 0, _ => pure ()
  | depth + 1, statement => forallTelescopeReducing statement fun xs conclusion => do
    for x in xs do vouched 32 (← inferType x)
    if let some (left, right) := (← whnf conclusion).and? then assumed depth left *> assumed depth right

/-- The predicates that the statement, or a conjunct of it, assumes of its variables. -/
def World.hypotheses (world : World) (node : Nat) : MetaM Json := withTransparency .all do
  let (_, _, names) ← (assumed 16 (world.info node).type).run ({}, #[])
  return toJson <| names.filterMap (world.resolve (world.home node) · |>.back?) |>.map fun predicate =>
    Json.mkObj (("recursive", toJson (world.info predicate matches .inductInfo { isRec := true, .. })) :: world.reference predicate)

/-- Theorems `@f = @g` outside the toolchain, by `f`. A `local csimp` leaves no trace, so the shape has to do. -/
def World.rewrites (world : World) : Std.HashMap Name (Array (Nat × Name)) := Id.run do
  let mut rewrites := {}
  for module in world.modules do
    unless module.toolchain do
      for node in module.nodes do
        if let some (_, .const source _, .const target _) := (world.info node).type.eq? then
          rewrites := rewrites.alter source fun known => (known.getD #[]).push (node, target)
  return rewrites

/-- What evaluating a declaration's terms can run: the lemmas that may rewrite the code, and code that replaces definitions. -/
unsafe def Walk.code (walk : Walk) (root : Nat) : IO Json := do
  let world := walk.world
  let scope := world.home root
  let rewrites := world.rewrites
  let mut seen : Std.HashSet Nat := {root}
  let mut (pending, lemmas, replaced) := ([root], #[], #[])
  repeat
    let node :: rest := pending | break
    pending := rest
    let info := world.info node
    if node != root && info matches .thmInfo _ then continue
    let traits := (world.traits node).filter (["extern", "implemented_by"].contains ·)
    unless traits.isEmpty || (world.home node).toolchain do
      replaced := replaced.push (world.describe node [("traits", toJson traits)])
    let mut others := #[Compat.compiledTwin info.name] ++ (Compat.implementedBy? (world.home node).data info.name).toArray
    for (rewrite, target) in rewrites.getD info.name #[] do
      if scope.canSee world.moduleOf[rewrite]! then
        lemmas := lemmas.push (world.describe rewrite)
        others := others.push target
    for next in (← walk.edgesAt node) ++ others.flatMap (world.resolve scope) do
      unless seen.contains next do (seen, pending) := (seen.insert next, next :: pending)
  return .mkObj [("lemmas", toJson lemmas), ("replaced", toJson replaced)]

end Formal.Inspector
