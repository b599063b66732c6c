import Lean
import Formal.Wire
/-!
Elaborates each version of one file that arrives, as Lean's server does, and
says how its declarations reach axioms. The answer is read off the environment. Nothing is
added to the text, so there is no query for the text to swallow or redefine.
-/
open Lean Formal

def rangeJson (r : DeclarationRange) : Json := toJson #[r.pos.line, r.pos.column, r.endPos.line, r.endPos.column]

def isStandard (name : Name) : Bool := name == ``propext || name == ``Quot.sound || name == ``Classical.choice

def usesOf : ConstantInfo → Array Name
  | .inductInfo v => v.type.getUsedConstants ++ v.ctors
  | info => info.type.getUsedConstants ++ ((info.value? (allowOpaque := true)).elim #[] Expr.getUsedConstants)

/-- What outlives a version of the text. -/
structure Memory where
  importedAxioms : Std.HashMap Name (Array Name) := {}
  uses : Std.HashMap Name (ConstantInfo × Array Name) := {}

abbrev M := ReaderT Environment (StateRefT Memory IO)

instance : MonadEnv M := { getEnv := read, modifyEnv _ := pure () }

def importedAxioms (name : Name) : M (Array Name) := do
  if let some known := (← get).importedAxioms[name]? then return known
  let axioms ← collectAxioms name
  modify fun m => { m with importedAxioms := m.importedAxioms.insert name axioms }
  return axioms

/-- The uses worth following: the file's own, imports with an unusual axiom, and one import for each standard axiom. -/
def localUses (info : ConstantInfo) : M (Array Name) := do
  let mut kept := #[]
  let mut covered := #[]
  for use in usesOf info do
    if ((← read).getModuleIdxFor? use).isNone then
      kept := kept.push use
    else
      let axioms ← importedAxioms use
      if axioms.any fun a => !isStandard a || !covered.contains a then
        kept := kept.push use
        covered := covered ++ axioms
  return kept

/-- What an import uses on its way to unusual axioms, and the axioms that it reaches by ways not shown. -/
def importedUses (info : ConstantInfo) : M (Array Name × Array Name) := do
  let axioms := (← importedAxioms info.name).erase info.name
  if axioms.all isStandard then return (#[], axioms)
  let uses ← (usesOf info).filterM fun use => return !(← importedAxioms use).all isStandard
  let shown ← uses.flatMapM importedAxioms
  return (uses, axioms.filter (!shown.contains ·))

def author? : Name → M (Option (Name × DeclarationRanges))
  | .anonymous => pure none
  | name@(.str parent _) | name@(.num parent _) => do
    if let some ranges ← findDeclarationRangesCore? name then return (name, ranges)
    author? parent

def kindOf : ConstantInfo → String
  | .thmInfo _ => "theorem" | .axiomInfo _ => "axiom" | .opaqueInfo _ => "opaque" | .inductInfo _ => "inductive"
  | .ctorInfo _ => "constructor" | .recInfo _ => "recursor" | _ => "definition"

/-- The names that an axiom may have been made for. -/
def prefixes : Name → Array Name
  | .str parent _ | .num parent _ => (prefixes parent).push parent
  | .anonymous => #[]

/-- Where each `sorry` of a declaration is written. -/
def sites (info : ConstantInfo) : IO (Array Json) := do
  let found ← IO.mkRef #[]
  for term in info.type :: (info.value? (allowOpaque := true)).toList do
    term.forEach fun e => do
      if let some { module? := some place } := Meta.isLabeledSorry? e then
        found.modify (·.push (.mkObj [("module", toJson place.module), ("range", rangeJson place.range)]))
  found.get

unsafe def describe (info : ConstantInfo) : M (Json × Array Name) := do
  let env ← read
  let name := info.name
  let mut fields := #[("name", toJson name), ("projection", toJson (env.isProjectionFn name)), ("unsafe", toJson info.isUnsafe)]
  let mut kind := kindOf info
  let mut (uses, reaches) := (#[], #[])
  if let some index := env.getModuleIdxFor? name then
    (uses, reaches) ← importedUses info
    fields := fields.push ("module", toJson (env.header.modules[index.toNat]?.map (·.module)))
    -- The module system shows an import whose body it hides as an axiom.
    if kind == "axiom" && !(← importedAxioms name).contains name then kind := "theorem"
  else
    match (← get).uses[name]?.filter (ptrEq ·.1 info) with
    | some (_, known) => uses := known
    | none => uses ← localUses info
    modify fun m => { m with uses := m.uses.insert name (info, uses) }
    fields := fields.push ("module", toJson env.mainModule)
  if let some (author, ranges) ← author? name then
    fields := fields ++ #[("range", rangeJson ranges.range), ("selection", rangeJson ranges.selectionRange)]
    if author != name then fields := fields.push ("author", toJson author)
  if uses.contains ``sorryAx then fields := fields.push ("sites", .arr (← sites info))
  fields := fields ++ #[("kind", .str kind), ("uses", toJson uses), ("reaches", toJson reaches), ("isEquation", toJson info.type.isEq)]
  return (.mkObj fields.toList, uses ++ reaches ++ if kind == "axiom" then prefixes name else #[])

unsafe def graph : M (Array Json) := do
  let kernel := (← read).toKernelEnv
  modify fun m => { m with uses := m.uses.filter fun name _ => (kernel.find? name).isSome }
  let mut pending := kernel.constants.foldStage2 (fun names name _ => names.push name) #[]
  let mut seen : NameSet := {}
  let mut nodes := #[]
  while let some name := pending.back? do
    pending := pending.pop
    unless seen.contains name do
      seen := seen.insert name
      let some info := kernel.find? name | continue
      let (node, next) ← describe info
      nodes := nodes.push node
      pending := pending ++ next
  return nodes

/-- The imports that are not the toolchain's. -/
def imports (env : Environment) : IO (Array Json) := do
  let library := (← getLibDir (← getBuildDir)).toString
  let sources ← getSrcSearchPath
  env.header.moduleNames.filterMapM fun name => do
    let olean := (← findOLean name).toString
    if olean.startsWith library then return none
    return some <| .mkObj [("name", toJson name), ("olean", toJson olean), ("source", toJson (← sources.findModuleWithExt "lean" name))]

/-- As the server's `setupFile` does, whose result differs between releases. -/
def askLake (file : String) (header : ModuleHeader) : IO ModuleSetup := do
  let document := { (default : Server.DocumentMeta) with dependencyBuildMode := .never }
  let answer ← Server.FileWorker.runLakeSetupFile document (← determineLakePath) file header fun _ => pure ()
  if answer.exitCode != 0 then throw (.userError "its imports are not built")
  let setup : ModuleSetup ← IO.ofExcept (Json.parse answer.stdout >>= fromJson?)
  setup.dynlibs.forM loadDynlib
  return setup

def setUp (file : String) (headers : IO.Ref Nat) (header : Elab.HeaderSyntax) :
    Language.ProcessingT IO (Except Language.Lean.HeaderProcessedSnapshot Language.Lean.SetupImportsResult) := do
  if (← headers.modifyGet fun count => (count, count + 1)) > 0 then throw (.userError "a process imports once")
  let header := header.toModuleHeader
  let setup ← askLake file header
  let result : Language.Lean.SetupImportsResult := {
    mainModuleName := setup.name, isModule := setup.isModule || header.isModule
    imports := setup.imports?.getD header.imports, importArts := setup.importArts, plugins := setup.plugins
    opts := Elab.inServer.set (Elab.async.setIfNotSet setup.options.toOptions true) true
  }
  -- Lean 4.24 knows no packages.
  return .ok (by first | exact { result with package? := setup.package? } | exact result)

/-- The text's own code may print from any thread, so the answers go to a file of their own. -/
unsafe def main (args : List String) : IO Unit := do
  let [file, output] := args | throw (.userError "expected a file, and where to answer")
  let wire : Wire := { input := ← IO.getStdin, output := .ofHandle (← IO.FS.Handle.mk output .append) }
  enableInitializersExecution
  let headers ← IO.mkRef 0
  let process ← Language.mkIncrementalProcessor (Language.Lean.process (setUp file headers))
  let latest ← IO.mkRef 0
  let memory ← Std.Mutex.new ({} : Memory)
  wire.serve fun _ params => do
    let version ← latest.modifyGet fun version => (version + 1, version + 1)
    let snapshot ← process (Parser.mkInputContext (← field params "text") file)
    return .later do
      let state? := Language.Lean.waitForFinalCmdState? snapshot
      if state?.isNone && (← headers.get) > 1 then return .mkObj [("otherImports", true)]
      let some state := state? | throw (.userError "its imports are not built, or do not load")
      let env := state.env.setExporting false
      -- This waits for every proof. A version that was overtaken has a made-up environment.
      discard <| IO.wait env.checked
      if (← latest.get) != version then throw (.userError "a later text overtook it")
      memory.atomically do
        let (nodes, learnt) ← (graph.run env).run (← get)
        set learnt
        let imports ← if (← field params "listImports" : Bool) then imports env else pure #[]
        return .mkObj [("module", toJson env.mainModule), ("nodes", .arr nodes), ("imports", .arr imports)]
  IO.Process.exit 0
