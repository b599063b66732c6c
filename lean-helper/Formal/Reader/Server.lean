import Lean.Util.CollectAxioms
import Formal.Kernel
import Formal.Term
import Formal.Reader.Printed
import Formal.Reader.Unimported
/-! The reader's methods. It says what texts read as and what `collectAxioms` answers, and compares nothing. -/
namespace Formal.Reader
open Lean Meta

/-- What the fast layer may replace. With the defaults, some rows need an import of their module alone. -/
structure Layer extends Loader where
  /-- Takes the modules whose private names a text may use. -/
  prepare : Array Nat → Environment → Environment := fun _ => id
  /-- Hides the modules of other roots. -/
  isolate : Option (Setting → IO Setting) := none

/-- Whether a view has the private names that some texts need. Lean's public API opens those of all modules, or of none. -/
private def Layer.servesPrivateNames (layer : Layer) (view : View) (statement : Expr) (texts : List String) : Bool :=
  let header := view.env.header
  layer.isolate.isSome || if header.isModule then header.imports.any (·.module == view.env.mainModule) else !view.needsPrivateNames statement texts

structure Session where
  layer : Layer
  wire : Wire
  preloaded : IO.Ref ImportState
  importer : IO.Ref (Option Importer)
  /-- The guarded viewer, then the full one. -/
  viewers : IO.Ref (Array Viewer)

private def options : Options := [`Elab.async, `autoImplicit, `linter.all].foldl (·.set · false) (Kernel.unlimited.set `maxRecDepth (100000 : Nat))

/-- What reading declares, such as a matcher, is only sent, and never checked or run. A search that gave up would look like one with no answer. -/
private def readingOptions : Options :=
  ((options.set `debug.skipKernelTC true).set `bootstrap.genMatcherCode false).set `synthInstance.maxHeartbeats (0 : Nat)

/-- Twice Lean's default, in its internal unit. It bounds one printing, or all the attempts to read one text. -/
private def heartbeats := 400000 * 1000

namespace Session

private def preload (session : Session) (params : Json) : IO Unit := do
  searchPathRef.set [⟨← field params "library"⟩]
  session.preloaded.set (← (importModulesCore #[{ module := `Init }]).run).2

/-- Makes the guarded environment, or after that, the one in which the package's code has run. -/
private unsafe def finishImport (session : Session) (guarded : Bool) : IO Unit := do
  let some importer ← session.importer.get | throw (.userError "nothing is imported")
  let viewer ← Viewer.new (← importer.finish guarded) importer.own guarded session.wire.progress
  session.viewers.modify (·.push viewer)

private unsafe def «import» (session : Session) (params : Json) : IO Unit := do
  if (← session.importer.get).isSome then throw (.userError "a reader imports once")
  let arts ← session.layer.locate params
  let own ← (← field params "modules" : Array Json).foldlM (init := ({} : NameSet)) fun own module => do
    let name ← field module "name"
    return if (← field module "own" : Bool) then own.insert name else own
  let preloaded ← if (← field params "usesPreloaded" : Bool) then session.preloaded.swap default else pure default
  let opensPrivateNames := session.layer.opensPrivateNames && (← field params "alone" : Bool)
  let loader := { session.layer.toLoader with opensPrivateNames, progress := session.wire.progress }
  session.importer.set (← Importer.new loader own (← field params "roots") arts preloaded)
  session.finishImport (guarded := true)

/-- The module's views: the guarded one, and the last. -/
private unsafe def views (session : Session) (module : Name) : IO (Option View × View) := do
  match ← (← session.viewers.get).mapM (·.view (fun ids => withReadingRules ∘ session.layer.prepare ids) module) with
  | #[guarded, view] => return (some guarded, view)
  | #[view] => return (none, view)
  | _ => throw (.userError "the import failed")

/-- The module's own copy of a constant, whichever copy the import kept. -/
private def declared (env : Environment) (ref : Json) : IO ConstantInfo := do
  let (module, name) : Name × Name := (← field ref "module", ← field ref "name")
  let some data := (env.getModuleIdx? module).bind (env.header.moduleData[·.toNat]?) | throw (.userError s!"module {module} is not imported")
  let some index := data.constNames.idxOf? name <|> data.constNames.idxOf? (mkPrivateNameCore module name)
    | throw (.userError s!"{module} does not declare {name}")
  return data.constants[index]!

private def termOf (reading : Reading) : MetaM Json := ofExcept (encodeTerm reading.env reading.term)

/-- Answers each question that the request asks about one constant. -/
private partial def answerRow (layer : Layer) (guarded : Option View) (view : View) (row : Json) (isolates := false) : MetaM (List (String × Json)) := do
  let info ← declared view.env row
  let asks (question : String) : IO Bool := field row question
  let mut answer := [("hasNotation", toJson view.hasOwnNotation)]
  if ← asks "axioms" then answer := ("axioms", toJson (← withEnv view.unprepared (collectAxioms info.name))) :: answer
  unless ← asks "print" do return answer
  let statement := withoutMData info.type
  let alone := ("alone", toJson true) :: answer
  let opens : Array Name ← field row "open"
  let home := (privateToUserName info.name).getPrefix
  let metUnimported ← IO.mkRef false
  let noting (view : View) := { view with noteUnimported := metUnimported.set true }
  let shared : Setting := { guarded := guarded.map noting, view := noting view, root := opens.foldl (Scope.withOpen view false) { home } }
  let text : String ← field row "text"
  -- An alias can show any constant under any name.
  let printed ← attemptAlone (inScope shared.root view (withoutAliases view *> print statement))
  let plain := printed.toOption.getD ""
  answer := ("printed", toJson plain) :: answer
  if let .error reason := printed then answer := ("unprintable", toJson s!"Lean cannot print it: {reason}") :: answer
  else unless isPrintable statement do answer := ("unprintable", toJson s!"it has more than {printLimit} subterms") :: answer
  unless layer.servesPrivateNames view statement [plain, text] do return alone
  if text.isEmpty && !(← asks "offer") then return answer
  let isolate := if (← pure isolates <||> shared.meetsUnimported statement [plain, text]) then layer.isolate else some pure
  let some isolate := isolate | return alone
  let setting ← isolate shared
  unless text.isEmpty do
    match ← attempt (read setting text) with
    | .error capture => answer := ("unread", toJson capture) :: answer
    | .ok (.ok reading) =>
      answer := ("term", ← termOf reading) :: answer
      if ← asks "contrast" then answer := ("contrast", toJson (← contrast setting.root reading view statement)) :: answer
    | .ok (.error reason) =>
      let printings ← (← printingsAs setting statement text).mapM fun printing =>
        return Json.mkObj [("objection", printing.objection), ("typed", printing.typed), ("term", (← printing.reading.mapM termOf).getD .null)]
      answer := ("unread", toJson reason) :: ("printings", .arr printings) :: answer
  if (← asks "offer") && printed.isOk && isPrintable statement then
    if let some (style, text, reading) ← nextOffer setting statement plain (← field row "style") (← field row "tried") then
      answer := ("offer", .mkObj [("style", style), ("text", text), ("term", ← termOf reading)]) :: answer
  if !isolates && (← metUnimported.get) then answerRow layer guarded view row (isolates := true) else return answer

private unsafe def read (session : Session) (params : Json) : IO Unit := do
  let mut rows := #[]
  let mut last := Name.anonymous
  for row in (← field params "rows" : Array Json) do
    let module ← field row "module"
    rows := rows.push (rows.size, row, ← session.views module)
    if module != last then session.wire.progress
    last := module
  let work : Nat × Json × Option View × View → IO _ := fun (_, row, guarded, view) => do
    try runMeta view.env (answerRow session.layer guarded view row) readingOptions heartbeats
    catch error => pure [("unread", toJson (toString error)), ("failed", true)]
  inParallel rows 4 work fun (index, _) answer => session.wire.answer index answer

/-- Checks either form of native evaluation again: an axiom `claim = true`, or a declaration that makes the kernel run code. -/
private unsafe def evaluate (session : Session) (target : Json) : IO Json := do
  let (_, view) ← session.views (← field target "module")
  let info ← declared view.unprepared target
  let outcome ← runMeta view.unprepared (options := options) <| attempt do
    if let .axiomInfo _ := info then
      let some (_, claim, _) := info.type.eq? | throwError "it is not an equation"
      let name := `_formal_claim
      addAndCompile (.defnDecl { name, levelParams := info.levelParams, type := mkConst ``Bool, value := claim, hints := .abbrev, safety := .safe })
      unless ← evalConst Bool name (checkMeta := false) do throwError "it evaluates to `false`"
    else
      let some decl := Kernel.asFreshDeclaration info | throwError "it is not a definition or a theorem"
      addDecl decl
  return .mkObj [("holds", outcome.isOk), ("reason", match outcome with | .ok _ => "" | .error reason => reason)]

end Session

unsafe def serve (layer : Layer) (wire : Wire) : IO Unit := do
  let session : Session := { layer, wire, preloaded := ← IO.mkRef default, importer := ← IO.mkRef none, viewers := ← IO.mkRef #[] }
  wire.serve fun method params => do
    match method with
    | "preload" => session.preload params
    | "import" => session.import params
    | "loadNotation" => session.finishImport (guarded := false)
    | "read" => session.read params
    | "evaluate" => return .now (← session.evaluate params)
    | _ => throw (.userError s!"the reader has no method {method}")
    return .now .null

/-- The helper streams facts about constants, and judges nothing. -/
unsafe def run (layer : Layer) (args : List String) : IO UInt32 := do
  match args with
  | ["kernel"] => Kernel.serve layer.toLoader (← Wire.standard)
  | ["reader"] => serve layer (← Wire.standard)
  | _ => throw (.userError "expected the role: kernel or reader")
  IO.Process.exit 0

end Formal.Reader
