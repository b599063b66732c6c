import Lean.Elab.SyntheticMVars
import Lean.Elab.Command
import Formal.Reader.Import
import Formal.Reader.NameIndex
import Formal.Reader.Problem
/-! The notation and instances of one module, built over a shared import. -/
namespace Formal.Reader
open Lean Elab Meta

/-- Runs `action` on its own, so that nothing it does reaches a later one. -/
def runMeta {α} (env : Environment) (action : MetaM α) (options : Options := {}) (maxHeartbeats := 0) : IO α := do
  let context := { fileName := "statement", fileMap := default, options, maxHeartbeats, maxRecDepth := 100000 }
  return (← (action.run'.toIO context { env })).1

/-- Runs `action`, keeping only its answer or the text of its error. -/
def attempt {α} (action : MetaM α) : MetaM (Except String α) := do
  let saved ← Meta.saveState
  try
    resetCache
    tryCatchRuntimeEx (.ok <$> action) fun error => .error <$> error.toMessageData.toString
  finally saved.restore *> resetCache

/-- The same, with a limit of heartbeats of its own. -/
def attemptAlone {α} (action : MetaM α) : MetaM (Except String α) := withCurrHeartbeats (attempt action)

/-- Where a text is read. -/
structure Scope where
  «namespace» : Name := .anonymous
  opens : Array Name := #[]
  /-- The namespaces whose scoped notation and instances are open, in order. -/
  activated : Array Name := #[]
  /-- The namespace of the row's constant. A name of the imports there comes before a namesake of the package at the root. -/
  home : Name := .anonymous
  /-- What else the `open`s could mean there. -/
  homeOpens : Array Name := #[]
  /-- Enclosing namespaces that give names, but none of their scoped notation. -/
  dormant : Array Name := #[]
  unknownOpen : Option Name := none

def Scope.atHome (scope : Scope) : Scope := { scope with «namespace» := scope.home, opens := scope.opens ++ scope.homeOpens.filter (!scope.opens.contains ·) }

def Scope.openDecls (scope : Scope) : List OpenDecl := scope.opens.toList.map (.simple · [])

/-- The namespace and those around it, the outermost first. -/
def Scope.enclosing (scope : Scope) : Array Name :=
  scope.namespace.components.foldl (fun names part => names.push (names.back?.getD .anonymous ++ part)) #[]

/-- Those of them that give their scoped notation and hints. -/
def Scope.activeEnclosing (scope : Scope) : Array Name := scope.enclosing.filter (!scope.dormant.contains ·)

structure View where
  /-- With all that the module and its imports give, made ready for reading. -/
  env : Environment
  /-- The same, for other work. -/
  unprepared : Environment
  /-- With only what the foreign imports give. -/
  imported : Environment
  /-- Those that these environments have. The package's initializers may register more later. -/
  scopedExtensions : Array (ScopedEnvExtension EnvExtensionEntry EnvExtensionEntry EnvExtensionState)
  /-- Whether the package declares this constant. -/
  declares : Name → Bool
  ownInstances : NameSet
  /-- The same, by their roles. -/
  outwardInstances : Array Name
  decisionInstances : Array Name
  ownCoercions : Array (Name × Role)
  hasOwnHints : Bool
  /-- The declarations of the package, in any module, that Lean would take for parts of imported ones, and the imported ones that it would take for the package's. -/
  impostors : Array Name
  names : NameIndex
  /-- By constant, the names under which the package exports it. -/
  ownAliases : Std.HashMap Name (List Name)
  /-- Whether the package has notation, loaded or not. -/
  hasOwnNotation : Bool
  /-- The package's parsers, where they are loaded. -/
  ownParsers : Array (ScopedEnvExtension.Entry Parser.ParserExtension.Entry)
  /-- By module: whether it is this one, or among its imports. -/
  sees : Array Bool
  /-- This module, and those whose private names `import all` gives it. -/
  importedAll : Std.HashSet Nat
  /-- The private constants of those. -/
  privateNames : Array Name
  /-- Is told of a name that the package captures, since that ends a reading whichever attempt meets it. -/
  noteCapture : String → BaseIO Unit := fun _ => pure ()
  /-- Is told of a reading that was refused because the package changes a part of it. -/
  noteChange : String → BaseIO Unit := fun _ => pure ()
  /-- Is told of a reading that was refused because a later one may give a word another meaning. -/
  noteAmbiguity : String → BaseIO Unit := fun _ => pure ()
  /-- Is told that an attempt met a constant that is only imported for other rows. -/
  noteUnimported : BaseIO Unit := pure ()
  /-- Is told of each overload that is given the package's meaning. -/
  noteOverload : Syntax → BaseIO Unit := fun _ => pure ()

/-- The package chooses the namespace of a constant, so that one brings only the package's own instances. -/
private def View.envIn (view : View) (scope : Scope) : Environment :=
  let activate (withInstances : Bool) (env : Environment) (name : Name) := view.scopedExtensions.foldl (init := env) fun env extension =>
    if withInstances || extension.ext.name != instanceExtension.ext.name then extension.activateScoped env name else env
  let around := (scope.enclosing.filter (!scope.activated.contains ·)).flatMap fun name =>
    ((instanceExtension.ext.getState view.env).scopedEntries.map.find? name).elim #[] (·.toArray.filter (·.globalName?.any view.ownInstances.contains))
  let enclosed := scope.activeEnclosing.foldl (activate false) view.env
  scope.activated.foldl (activate true) (around.foldl instanceExtension.addLocalEntry enclosed)

/-- Whether the imports have entries of this kind that are scoped to a namespace. -/
def View.hasScoped {α β σ} (view : View) (extension : ScopedEnvExtension α β σ) (space : Name) : Bool :=
  (extension.ext.getState view.imported).scopedEntries.map.contains space

def withNamesOf {α} (scope : Scope) (action : MetaM α) : MetaM α :=
  withTheReader Core.Context ({ · with currNamespace := scope.namespace, openDecls := scope.openDecls }) action

/-- Puts the imports' own unification hints under those in force, as an outer section has them. Their order is that of the `open`s. -/
private def View.withImportedHints (view : View) (scope : Scope) (env : Environment) : Environment :=
  if !view.hasOwnHints then env else
  let imported := (scope.activeEnclosing ++ scope.activated).foldl unificationHintExtension.activateScoped view.imported
  unificationHintExtension.ext.modifyState env fun hints =>
    { hints with stateStack := hints.stateStack.take 1 ++ (unificationHintExtension.ext.getState imported).stateStack.take 1 }

def inScope {α} (scope : Scope) (view : View) (action : MetaM α) : MetaM α :=
  withEnv (view.withImportedHints scope (view.envIn scope)) (withNamesOf scope action)

/-- Whether the constant is from a module that is only imported for other rows. -/
def View.isUnimported (view : View) (name : Name) : Bool := (view.env.getModuleIdxFor? name).any (!view.sees[·.toNat]!)

/-- Builds views. Modules mostly import the same things in the same order, so each list of imports extends a remembered prefix. -/
structure Viewer where
  base : Environment
  guarded : Bool
  scopedExtensions : Array (ScopedEnvExtension EnvExtensionEntry EnvExtensionEntry EnvExtensionState)
  moduleIds : Std.HashMap Name Nat
  own : Array Bool
  /-- The theorems of foreign modules that an earlier module of the package repeats. -/
  repeated : NameSet
  /-- By module: its imports that are loaded, and whether it is the package's and has notation. -/
  imports : Array (Array (Nat × Import))
  hasOwnNotation : Array Bool
  /-- As in a view, but for all modules. -/
  impostors : Array Name
  names : NameIndex
  /-- The package's instances in all modules, and the constants whose reducibility some module changes. -/
  ownInstances : Array Name
  retagged : Array Name
  /-- By instance and class. -/
  roles : IO.Ref (Std.HashMap (Name × Name) Role)
  /-- Evaluated entries, by extension and module. -/
  entries : IO.Ref (Std.HashMap (Name × Nat) (Array (ScopedEnvExtension.Entry EnvExtensionEntry)))
  /-- By the number of a prefix and the next modules: the longer prefix's number and environment. -/
  prefixes : IO.Ref (Std.HashMap (Nat × Array Nat) (Nat × Environment))
  views : IO.Ref (Std.HashMap Name View)
  /-- Is called between the steps of building a view, which may have thousands of modules. -/
  progress : IO Unit

def entryValue {α} : ScopedEnvExtension.Entry α → α
  | .global value | .scoped _ value => value

/-- The declarations that Lean looks this name up for: to unfold one, or to fill in a field. Neither leaves a mark in a term. -/
private def hostsOf (name : Name) : List Name :=
  let parts := extractMacroScopes name
  List.flatMap (fun name => [name, { parts with name }.review]) <| match parts.name with
  | .str host "_sunfold" => [host]
  | .str field "_default" | .str field "_inherited_default" => [field, field.getPrefix]
  | _ => []

def Viewer.new (base : Environment) (own : NameSet) (guarded : Bool) (progress : IO Unit) : IO Viewer :=
  let moduleIds : Std.HashMap Name Nat := .ofList base.header.moduleNames.toList.zipIdx
  let own := base.header.moduleNames.map own.contains
  let isImported (name : Name) := (base.getModuleIdxFor? name).any (!own[·.toNat]!)
  let ownNames := (own.zip base.header.moduleData).flatMap fun (own, data) => if own then data.constNames else #[]
  -- The first module that lists a name gets it, even if only among its compiler's declarations.
  let (repeated, claimed) := Array.partition ownNames.contains <| ((own.zip base.header.moduleData).extract (own.idxOf true)).flatMap fun (own, data) =>
    if own then #[] else data.constNames.filter (!isImported ·)
  let ownEntries {α β σ} (extension : ScopedEnvExtension α β σ) : Array α :=
    own.zipIdx.flatMap fun (own, id) => if own then ((extension.ext.toEnvExtension.getState base).importedEntries[id]!).map entryValue else #[]
  return { ownInstances := (ownEntries instanceExtension).filterMap (·.val.constName?), retagged := (ownEntries reducibilityExtraExt).map (·.1)
           repeated := repeated.foldl (·.insert ·) {}, names := .new base own
           base, guarded, progress, moduleIds, own, impostors := ownNames.filter (hostsOf · |>.any isImported) ++ claimed, roles := ← IO.mkRef {}
           imports := base.header.moduleData.map (·.imports.filterMap fun line => moduleIds[line.module]?.map (·, line))
           hasOwnNotation := (own.zip base.header.moduleData).map fun (own, data) =>
             own && data.entries.any fun (extension, entries) => !entries.isEmpty && notationViews.contains extension
           scopedExtensions := ← scopedEnvExtensionsRef.get, entries := ← IO.mkRef {}, prefixes := ← IO.mkRef {}, views := ← IO.mkRef {} }

/-- By Lean's own functions, since from 4.36 on some extensions must log each write. -/
def addEntry {α β σ} (extension : ScopedEnvExtension α β σ) (env : Environment) : ScopedEnvExtension.Entry β → Environment
  | .global value => extension.addEntry env value
  | .scoped scope value => extension.addScopedEntry env scope value

namespace Viewer

def isOwn (viewer : Viewer) (id : Nat) : Bool := viewer.own[id]!

def declares (viewer : Viewer) (name : Name) : Bool := (viewer.base.getModuleIdxFor? name).any (viewer.isOwn ·.toNat) && !viewer.repeated.contains name

/-- Adds the entries that some modules have for one extension, but of the package's only those that `keeps` allows, and as `adapt` makes them. -/
private unsafe def load {α β σ} (viewer : Viewer) (ids : Array Nat) (extension : ScopedEnvExtension α β σ) (keeps : α → Bool) (env : Environment)
    (adapt : β → β := id) : IO Environment := do
  let name := extension.ext.name
  let mut env := env
  let all := (extension.ext.toEnvExtension.getState viewer.base).importedEntries
  for id in ids do
    let stored := all[id]!
    let isKept (entry : ScopedEnvExtension.Entry α) := !viewer.isOwn id || keeps (entryValue entry)
    unless stored.any isKept do continue
    if let some entries := (← viewer.entries.get)[(name, id)]? then
      for entry in (unsafeCast entries : Array (ScopedEnvExtension.Entry β)), original in stored do
        if isKept original then env := addEntry extension env entry
      continue
    let mut entries : Array (ScopedEnvExtension.Entry β) := #[]
    for original in stored do
      let top :: _ := (extension.ext.getState env).stateStack | throw (.userError s!"{name} has no state")
      let value ← extension.descr.ofOLeanEntry top.state (entryValue original) { env := viewer.base, opts := {} }
      let value := if viewer.isOwn id then adapt value else value
      let entry := match original with | .global _ => .global value | .scoped scope _ => .scoped scope value
      entries := entries.push entry
      if isKept original then env := addEntry extension env entry
    viewer.entries.modify (·.insert (name, id) (unsafeCast entries))
  return env

/-- Whether the imports lack this instance, in every scope. The package may not give one of theirs another priority, or have it erased with its own. -/
private def isNewInstance (viewer : Viewer) (imported : Environment) (entry : InstanceEntry) : Bool :=
  let isSame (other : InstanceEntry) := other.globalName? == entry.globalName?
  let isScoped (_ : Unit) := (instanceExtension.ext.getState imported).scopedEntries.map.fold (fun found _ entries => found || entries.any isSame) false
  entry.val.constName?.any fun (name : Name) => entry.globalName? == some name && (viewer.declares name ||
    !(instanceExtension.getState imported).instanceNames.contains name && (name == ``Classical.propDecidable || !isScoped ()))

/-- Adds the entries of some modules to `env`. What the package says of the declarations of `imported` is left out, or put last. -/
private unsafe def extend (viewer : Viewer) (imported env : Environment) (ids : Array Nat) : IO Environment := do
  let ownNotation {α} (_ : α) := !viewer.guarded
  let isOwnKind (kind : Name) := viewer.declares kind && !(Parser.parserExtension.getState imported).kinds.contains kind &&
    ![`fieldIdx, `hygieneInfo, `patternIgnore, `interpolatedStrKind, `interpolatedStrLitKind, `token].contains kind.getRoot
  let addsMeaning (entry : KeyedDeclsAttribute.OLeanEntry) := !viewer.guarded && isOwnKind entry.key
  -- A `binder_predicate` is a rule for imported syntax, but serves only the package's.
  let predicateKind := `Lean.«termSatisfies_binder_pred%__»
  let confine (entry : KeyedDeclsAttribute.AttributeEntry Macro) := if entry.key != predicateKind then entry else
    { entry with value := fun stx => if isOwnKind stx[2].getKind then entry.value stx else Macro.throwUnsupported }
  let mut env ← viewer.load ids instanceExtension (viewer.isNewInstance imported) env
    >>= viewer.load ids reducibilityExtraExt (viewer.declares ·.1)
    >>= viewer.load ids unificationHintExtension (fun _ => true)
    >>= viewer.load ids Parser.parserExtension ownNotation
    >>= viewer.load ids macroAttribute.ext (fun entry => addsMeaning entry || !viewer.guarded && entry.key == predicateKind) (adapt := confine)
    >>= viewer.load ids Term.termElabAttribute.ext addsMeaning
    >>= viewer.load ids PrettyPrinter.Delaborator.delabAttribute.ext ownNotation
    >>= viewer.load ids PrettyPrinter.Delaborator.appUnexpanderAttribute.ext ownNotation
    >>= viewer.load ids coeExt ownNotation
  for id in ids do
    env := (aliasExtension.getModuleEntries viewer.base id).foldl aliasExtension.addEntry env
    for entry in defaultInstanceExtension.getModuleEntries viewer.base id do
      if !viewer.isOwn id then env := defaultInstanceExtension.addEntry env entry
      else if viewer.declares entry.instanceName && (instanceExtension.getState env).instanceNames.contains entry.instanceName then
        env := defaultInstanceExtension.addEntry env { entry with priority := 0 }
  return env

/-- A remembered state has to be copied before it can grow, so only every so many modules are. -/
private def stride := 64

private unsafe def extendAll (viewer : Viewer) (start : Nat × Environment) (ids : Array Nat) : IO (Nat × Environment) :=
  (chunksOf stride ids).foldlM (init := start) fun (number, env) chunk => do
    if let some known := (← viewer.prefixes.get)[(number, chunk)]? then return known
    viewer.progress
    let env ← viewer.extend start.2 env chunk
    viewer.prefixes.modifyGet fun prefixes => let longer := (prefixes.size + 1, env); (longer, prefixes.insert (number, chunk) longer)

/-- Appends a module and its imports, in the order in which Lean loads them, unless they are seen. -/
private partial def importOrder (viewer : Viewer) (state : Array Bool × Array Nat) (id : Nat) : Array Bool × Array Nat :=
  if state.1[id]! then state else
  let (seen, order) := state
  let (seen, order) := viewer.imports[id]!.foldl (viewer.importOrder · ·.1) (seen.set! id true, order)
  (seen, order.push id)

/-- Adds a module, and all that it reaches through the imports that `follows` picks. -/
private partial def closure (viewer : Viewer) (follows : Import → Bool) (found : Std.HashSet Nat) (id : Nat) : Std.HashSet Nat :=
  if found.contains id then found else
  (viewer.imports[id]!.filter (follows ·.2)).foldl (viewer.closure follows · ·.1) (found.insert id)

/-- Leaves out the private instances of some modules. -/
private def withoutPrivateInstances (viewer : Viewer) (ids : Array Nat) (env : Environment) : Environment :=
  let names := ids.flatMap fun (id : Nat) => (instanceExtension.ext.getModuleEntries viewer.base id).filterMap (entryValue · |>.globalName?.filter isPrivateName)
  instanceExtension.modifyState env (names.foldl Instances.eraseCore)

private def role (viewer : Viewer) (entry : InstanceEntry) : IO (Name × Role) := do
  let name := entry.val.constName!
  let filedUnder := match entry.keys.toList with | DiscrTree.Key.const «class» _ :: _ => «class» | _ => Name.anonymous
  if let some known := (← viewer.roles.get)[(name, filedUnder)]? then return (name, known)
  let role ← runMeta viewer.base (attempt (roleOf viewer.declares viewer.retagged.contains viewer.ownInstances name filedUnder))
  let role := role.toOption.getD (.coercion none none)
  viewer.roles.modify (·.insert (name, filedUnder) role)
  return (name, role)

unsafe def view (viewer : Viewer) (prepare : Array Nat → Environment → Environment) (module : Name) : IO View := do
  if let some view := (← viewer.views.get)[module]? then return view
  let some id := viewer.moduleIds[module]? | throw (.userError s!"module {module} is not imported")
  let (sees, order) := viewer.importOrder (.replicate viewer.own.size false, #[]) id
  let importedAll := viewer.closure (·.importAll) {} id
  -- A `module` gets no notation and no instance from behind a private import, and no private instance.
  let isModule := viewer.base.header.moduleData[id]!.isModule
  let visible := if !isModule then order else order.filter
    ((importedAll.toArray.flatMap (viewer.imports[·]!)).foldl (viewer.closure (·.isExported) · ·.1) {} |>.insert id).contains
  let asSeen := viewer.withoutPrivateInstances (if isModule then visible.filter (!importedAll.contains ·) else #[])
  let (own, foreign) := visible.partition viewer.isOwn
  let start ← viewer.extendAll (0, viewer.base) foreign
  let (imported, env) := (asSeen start.2, asSeen ((← viewer.extendAll start own).2.setMainModule module))
  let instances := own.flatMap fun (id : Nat) => ((instanceExtension.ext.getModuleEntries viewer.base id).map entryValue).filter (viewer.isNewInstance imported)
  let roles ← instances.mapM viewer.role
  let entries ← viewer.entries.get
  let aliases := own.flatMap (aliasExtension.getModuleEntries viewer.base ·)
  let view ← Runtime.markPersistent {
    env := prepare importedAll.toArray env, unprepared := env, imported, sees, importedAll, declares := viewer.declares
    scopedExtensions := viewer.scopedExtensions
    privateNames := importedAll.toArray.flatMap fun (id : Nat) => viewer.base.header.moduleData[id]!.constNames.filter isPrivateName
    ownInstances := instances.foldl (fun names entry => names.insert entry.val.constName!) {}
    outwardInstances := (roles.filter (·.2 == .outward)).map (·.1)
    decisionInstances := (roles.filter (·.2 == .decision)).map (·.1)
    impostors := viewer.impostors, names := viewer.names
    ownCoercions := roles.filter (·.2 matches .coercion .. | .leading)
    hasOwnHints := own.any fun (id : Nat) => !(unificationHintExtension.ext.getModuleEntries viewer.base id).isEmpty
    ownAliases := aliases.foldl (fun all (name, constant) => all.insert constant (name :: all.getD constant [])) {}
    hasOwnNotation := own.any (viewer.hasOwnNotation[·]!)
    ownParsers := unsafeCast (own.flatMap fun id => entries.getD (Parser.parserExtension.ext.name, id) #[]) : View }
  viewer.views.modify (·.insert module view)
  return view

end Viewer
end Formal.Reader
