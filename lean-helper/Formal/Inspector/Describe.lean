import Formal.Inspector.Walk
/-! Declarations and causes, as the wire carries them. -/
namespace Formal.Inspector
open Lean

private def kindOf : ConstantInfo → String
  | .thmInfo _ => "theorem" | .defnInfo _ | .quotInfo _ => "definition" | .axiomInfo _ => "axiom" | .opaqueInfo _ => "opaque"
  | .inductInfo _ => "inductive" | .ctorInfo _ => "constructor" | .recInfo _ => "recursor"

def World.reference (world : World) (node : Nat) : List (String × Json) :=
  [("name", toJson (world.info node).name), ("module", toJson (world.home node).name)]

/-- The declaration itself if someone wrote it, else the nearest one that it was generated for. -/
unsafe def World.author? (world : World) (module : Module) : Name → Option (Name × DeclarationRanges)
  | .anonymous => none
  | name =>
    let written (name : Name) := (Compat.ranges? module.data name).map (name, ·)
    let user := privateToUserName name
    written name <|> written user <|> written (mkPrivateNameCore module.name user) <|> world.author? module name.getPrefix

private def rangeJson (range : DeclarationRange) : Json :=
  toJson #[range.pos.line, range.pos.column, range.endPos.line, range.endPos.column]

unsafe def World.describe (world : World) (node : Nat) (more : List (String × Json) := []) : Json :=
  let info := world.info node
  let module := world.home node
  let place := match if module.toolchain && !module.replay then none else world.author? module info.name with
    | some (author, ranges) => [("range", rangeJson ranges.range), ("selection", rangeJson ranges.selectionRange)] ++
        if author == info.name then [] else [("author", toJson author)]
    | none => []
  .mkObj (world.reference node ++ ("kind", Json.str (kindOf info)) :: place ++ more)

/-- For an axiom shaped `e = true` and named `X._native.tactic.ax_N`: the declaration `X`, and `e`. -/
def World.minted? (world : World) (node : Nat) : Option (Nat × Expr) := do
  let .axiomInfo info := world.info node | none
  let .str (.str (.str minter "_native") _) last := privateToUserName info.name.eraseMacroScopes | none
  let some (.const ``Bool [], claim, .const ``Bool.true []) := info.type.eq? | none
  guard (last.startsWith "ax")
  let module := world.home node
  let minter ← world.find? module minter <|>
    module.nodes.find? fun other => privateToUserName (world.info other).name.eraseMacroScopes == minter
  return (minter, claim)

/-- The footprint with one refusal in place of any two different declarations of one name. -/
def Walk.causesOf (walk : Walk) (node : Nat) : IO (Array Cause) := do
  let (contested, causes) := (← walk.footprint node).partition (·.kind == .contested)
  let info (cause : Cause) := walk.world.info cause.node
  return causes ++ contested.filter fun a => contested.any fun b =>
    b < a && (info a).name == (info b).name && !World.interchangeable (info a) (info b)

/-- Whether the client asked to hear no more of this axiom of the toolchain than its name. -/
def World.isQuiet (world : World) (quiet : Array Name) (cause : Cause) : Bool :=
  cause.kind == .axiom && (world.home cause.node).toolchain && quiet.contains (world.info cause.node).name

/-- A cause, with a shortest path to it from `root` if one is given. -/
unsafe def Walk.describeCause (walk : Walk) (cause : Cause) (root : Option Nat) : IO Json := do
  let world := walk.world
  let path ← root.elim (pure []) (walk.path · cause)
  let (kind, more) : String × List (String × Json) ← match cause.kind with
    | .axiom => pure ("axiom", (world.minted? cause.node).toList.map fun (minter, _) => ("minter", world.describe minter))
    | .hole => pure ("hole", [])
    | .evaluates => pure ("evaluates", [])
    | .rejected => pure ("rejected", [("reason", toJson (← walk.rejections.get)[cause.node]?)])
    | .contested => pure ("rejected", [("reason", "another, different declaration of this name is in reach as well")])
  return .mkObj <| [("kind", .str kind), ("decl", world.describe cause.node), ("path", toJson (path.map (world.describe ·)))] ++ more

/-- The walk's causes, joined with the axioms that `collectAxioms` reads from the module's own table. -/
unsafe def Walk.causesWithTable (walk : Walk) (table : Environment) (node : Nat) : IO (Array Cause) := do
  let world := walk.world
  let _ : MonadEnv Id := { getEnv := table, modifyEnv _ := () }
  let mut causes ← walk.causesOf node
  for name in Id.run (collectAxioms (world.info node).name) do
    unless causes.any fun cause => cause.kind == .axiom && (world.info cause.node).name == name do
      let copies := world.resolve (world.home node) name
      if copies.isEmpty then
        walk.reject node s!"`collectAxioms` says that it rests on `{name}`, which its module's imports do not declare"
        causes := causes.push (.of node .rejected)
      causes := causes ++ copies.map (Cause.of · .axiom)
  return causes

end Formal.Inspector
