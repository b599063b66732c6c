import Formal.Inspector.Meaning
import Formal.Inspector.Settled
/-! The inspector's methods. It reads compiled modules as data and runs none of their code. -/
namespace Formal.Inspector
open Lean

structure Selection extends Walk where
  metaEnv : Thunk Environment
  tables : IO.Ref (Std.HashMap Name Environment)
  /-- How many declarations of each module the client knows to be settled. -/
  reported : IO.Ref (Std.HashMap Name Nat)

structure Session where
  wire : Wire
  files : IO.Ref (Std.HashMap String ModuleData)
  world : IO.Ref World
  selection : IO.Ref (Option Selection)

private unsafe def Session.read (session : Session) (path : String) : IO ModuleData := do
  if let some data := (← session.files.get)[path]? then return data
  let data ← Compat.readModule path
  session.files.modify (·.insert path data)
  return data

/-- Reads the roots and all that they import, and lists them, each after its imports. -/
private unsafe def Session.load (session : Session) (params : Json) : IO Json := do
  let library : String ← field params "library"
  let paths := Std.HashMap.ofList (← field params "files" : List (Name × String))
  let state ← IO.mkRef (({} : Std.HashMap Name Nat), (#[] : Array Json))
  let rec visit (importers : List Name) (name : Name) : IO Nat := do
    if let some id := (← state.get).1[name]? then return id
    let path := paths[name]?.getD (modToFilePath library name "olean").toString
    let fields : List (String × Json) ← try
      if importers.contains name then throw (.userError "it imports itself")
      let data ← session.read path
      pure [("isModule", toJson data.isModule), ("imports", toJson (← data.imports.mapM (visit (name :: importers) ·.module)))]
    catch error => pure [("error", toJson (toString error))]
    state.modifyGet fun (ids, modules) => (modules.size, ids.insert name modules.size, modules.push (.mkObj (("name", toJson name) :: fields)))
  (← field params "roots" : Array Name).forM (discard <| visit [] ·)
  return toJson (← state.get).2

private unsafe def Session.outline (session : Session) (params : Json) : IO Json := do
  let jobs ← (← field params "files" : Array (String × String)).mapM fun (source, target) => return (← session.read source, target)
  inParallel jobs 4 (fun (data, target) => Compat.saveOutline data target) fun _ _ => pure ()
  return .null

private unsafe def Session.index (session : Session) (params : Json) : IO World := do
  let modules ← (← field params "modules" : Array Json).mapM fun module => do
    let path ← field module "path"
    return { name := ← field module "name", path, data := ← session.read path, toolchain := ← field module "toolchain", replay := ← field module "replay" }
  let world ← World.of modules (← session.world.get)
  session.world.set world
  if (← field params "withTerms" : Bool) then discard (IO.mkRef world.constants.get)
  return world

private unsafe def Session.earlier (session : Session) (world : World) (params : Json) : IO Earlier := do
  (← field params "modules" : Array Json).foldlM (init := {}) fun all module => do
    let .ok earlier := module.getObjVal? "earlier" | return all
    let accepted ← try Walk.accepted (← session.read (← field earlier "path")) (earlier.getObjValD "settled") catch _ => pure {}
    return all.insert world.moduleIds[(← field module "name" : Name)]! accepted

private unsafe def Session.select (session : Session) (params : Json) : IO Json := do
  let world ← session.index params
  let walk := { ← Walk.new world with earlier := ← session.earlier world params }
  let mut reported := {}
  for json in (← field params "modules" : Array Json) do
    if let .ok settled := json.getObjVal? "settled" then
      let module ← walk.world.module (← field json "name")
      walk.restore module settled
      reported := reported.insert module.name (← walk.settled module).1
  let empty ← Compat.emptyKernelEnv
  session.selection.set <| some { walk with
    metaEnv := persistentThunk fun _ => walk.world.metaEnv empty
    tables := ← IO.mkRef {}, reported := ← IO.mkRef reported }
  return .null

namespace Selection

private def find? (s : Selection) (target : Json) : IO (Option Nat) :=
  return s.world.find? (← s.world.module (← field target "module")) (← field target "name")

private def find (s : Selection) (target : Json) : IO Nat := do
  (← s.find? target).getDM (throw (.userError s!"no declaration {target.compress}"))

private unsafe def table (s : Selection) (module : Module) : IO Environment := do
  if let some env := (← s.tables.get)[module.name]? then return env
  let env ← Compat.axiomTableEnv module.data
  s.tables.modify (·.insert module.name env)
  return env

/-- Runs `action` for each node, in parallel, in the environment of the node's module. -/
private def mapMeta {α} (s : Selection) (nodes : Array Nat) (action : Nat → MetaM α) : IO (Array α) := do
  let mut envs : Std.HashMap Nat Environment := {}
  let mut jobs := #[]
  for node in nodes do
    let env := envs[s.world.moduleOf[node]!]?.getD (s.world.metaEnvOf s.metaEnv.get (s.world.home node))
    envs := envs.insert s.world.moduleOf[node]! env
    jobs := jobs.push (node, env)
  let results ← IO.mkRef #[]
  inParallel jobs 16 (fun (node, env) => runMeta env (action node)) fun _ result => results.modify (·.push result)
  results.get

private def progress (wire : Wire) (done total : Nat) : IO Unit := wire.notify "progress" [("done", done), ("total", total)]

private unsafe def inspect (s : Selection) (wire : Wire) (params : Json) : IO Json := do
  let mut found := #[]
  for target in (← field params "targets" : Array Json), index in 0...* do
    match ← s.find? target with
    | some node => found := found.push (index, node, (← field target "quiet" : Array Name))
    | none => wire.answer "constant" index []
  let roots := found.map (·.2.1)
  let statements ← s.mapMeta roots s.world.statement
  s.settle roots (progress := progress wire) fun i => do
    let (index, node, quiet) := found[i]!
    let causes ← (← s.causesWithTable (← s.table (s.world.home node)) node).mapM fun cause =>
      s.describeCause cause (if s.world.isQuiet quiet cause then none else some node)
    wire.answer "constant" index <| statements[i]! ++ [("decl", s.world.describe node),
      ("unsafe", toJson (provesNothing (s.world.info node))), ("causes", toJson causes)]
  return .null

private unsafe def scanModule (s : Selection) (quiet : Array Name) (module : Module) (nodes : Array Nat) : IO (List (String × Json)) := do
  let table ← Compat.axiomTableEnv module.data
  let mut tainted : Std.HashMap Cause (Array Nat) := {}
  for node in nodes do
    for cause in ← s.causesWithTable table node do
      tainted := tainted.alter cause fun known => if s.world.isQuiet quiet cause then some #[] else (known.getD #[]).push node
  let causes ← tainted.toArray.mapM fun (cause, nodes) => do
    let written (node : Nat) := node != cause.node && (Compat.ranges? module.data (s.world.info node).name).isSome
    return (← s.describeCause cause (nodes.find? written <|> nodes[0]?)).setObjVal! "tainted" (toJson (nodes.map (s.world.describe ·)))
  return [("declarations", nodes.size), ("causes", toJson causes)]

private unsafe def scan (s : Selection) (wire : Wire) (params : Json) : IO Json := do
  let quiet ← field params "quiet"
  let modules ← (← field params "modules" : Array Name).mapM s.world.module
  let usable := modules.map (·.nodes.filter fun node => !provesNothing (s.world.info node))
  s.settle usable.flatten (fun _ => pure ()) (progress wire)
  for module in modules, nodes in usable, index in [:modules.size] do wire.answer "module" index (← s.scanModule quiet module nodes)
  return .null

/-- Written theorems and axioms that share their name, where one copy is in the modules given. -/
private unsafe def twins (s : Selection) (params : Json) : IO Json := do
  let modules := Std.HashSet.ofArray (← field params "modules" : Array Name)
  return toJson <| s.world.copies.valuesArray.filterMap fun copies => do
    guard (copies.any (modules.contains <| s.world.home · |>.name))
    let written := copies.filter fun node =>
      s.world.info node matches .thmInfo _ | .axiomInfo _ && (Compat.ranges? (s.world.home node).data (s.world.info node).name).isSome
    guard (written.size > 1)
    return written.map (s.world.describe ·)

/-- The declarations of a module that have a place of their own in its source. -/
private unsafe def declarations (s : Selection) (name : Name) : IO Json := do
  let module ← s.world.module name
  return toJson <| module.nodes.filterMap fun node => do
    let name := (s.world.info node).name
    guard (Compat.ranges? module.data name).isSome
    return s.world.describe node [("traits", toJson (s.world.traits node)), ("doc", toJson (Compat.docString? module.data name)),
      ("projection", toJson (Compat.isProjection module.data name))]

/-- Every declaration of the name, public or private, in any selected module. -/
private unsafe def locate (s : Selection) (name : Name) : Json :=
  toJson <| s.world.modules.filterMap fun module => (s.world.find? module name).map (s.world.describe ·)

/-- Modules of which more is settled than the client knows. -/
private def newlySettled (s : Selection) : IO Json := do
  toJson <$> s.world.modules.filterMapM fun module => do
    if module.toolchain && !module.replay then return none
    let (count, settled) ← s.settled module
    if count ≤ (← s.reported.get).getD module.name 0 then return none
    s.reported.modify (·.insert module.name count)
    return some (Json.mkObj [("module", toJson module.name), ("settled", settled)])

end Selection

private unsafe def Session.handle (session : Session) (method : String) (params : Json) : IO Json := do
  let selected : IO Selection := do (← session.selection.get).getDM (throw (.userError "nothing is selected"))
  let targets (s : Selection) : IO (Array Nat) := do (← field params "targets" : Array Json).mapM s.find
  match method with
  | "hash" => toJson <$> (← field params "paths" : Array String).mapM fun path => Compat.lakeHash <$> IO.FS.readBinFile ⟨path⟩
  | "load" => session.load params
  | "outline" => session.outline params
  | "index" => session.index params *> pure .null
  | "select" => session.select params
  | "inspect" => (← selected).inspect session.wire params
  | "scan" => (← selected).scan session.wire params
  | "twins" => (← selected).twins params
  | "declarations" => toJson <$> (← field params "modules" : Array Name).mapM (← selected).declarations
  | "locate" => return toJson ((← field params "names" : Array Name).map (← selected).locate)
  | "definitions" => let s ← selected; toJson <$> s.mapMeta (← targets s) s.world.definition
  | "hypotheses" => let s ← selected; toJson <$> s.mapMeta (← targets s) s.world.hypotheses
  | "code" => let s ← selected; toJson <$> (← targets s).mapM s.code
  | "settled" => (← selected).newlySettled
  | _ => throw (.userError s!"the inspector has no method {method}")

unsafe def serve (wire : Wire) : IO Unit := do
  wire.serve (Session.handle { wire, files := ← IO.mkRef {}, world := ← IO.mkRef {}, selection := ← IO.mkRef none })

end Formal.Inspector
