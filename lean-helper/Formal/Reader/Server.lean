import Lean.Meta.Native
import Formal.Reader.Print
import Formal.Reader.Sight
/-! The reader's methods. It loads the package's notation, so nothing that it says decides a footprint. -/
namespace Formal.Reader
open Lean Meta

structure Session where
  wire : Wire
  preloaded : IO.Ref ImportState
  importer : IO.Ref (Option Importer)
  /-- The guarded viewer, then the full one. -/
  viewers : IO.Ref (Array Viewer)

private def options : Options :=
  [`Elab.async, `bootstrap.genMatcherCode, `autoImplicit, `linter.all].foldl (·.set · false) {}

/-- What reading declares, such as a matcher, is only compared, and the kernel sees no constants there. -/
private def readingOptions : Options := options.set `debug.skipKernelTC true

/-- Lean's default, in its internal unit. It bounds each attempt to read or print. -/
private def heartbeats := 200000 * 1000

namespace Session

private unsafe def views (session : Session) (full : Bool) (module : Name) : IO (Option View × View) := do
  let some importer ← session.importer.get | throw (.userError "nothing is imported")
  let count := if full then 2 else 1
  for stage in [(← session.viewers.get).size:count] do
    let viewer ← Viewer.new (← importer.finish (stage == 0)) importer.own (stage == 0)
    session.viewers.modify (·.push viewer)
  match ← ((← session.viewers.get).extract 0 count).mapM (·.view withReadingRules module) with
  | #[guarded, view] => return (some guarded, view)
  | #[view] => return (none, view)
  | _ => throw (.userError "the import failed")

private def preload (session : Session) (params : Json) : IO Json := do
  searchPathRef.set [⟨← field params "library"⟩]
  session.preloaded.set (← (importModulesCore #[{ module := `Init }]).run).2
  return .null

private unsafe def «import» (session : Session) (params : Json) : IO Json := do
  if (← session.importer.get).isSome then throw (.userError "a reader imports once")
  searchPathRef.set [⟨← field params "library"⟩]
  let modules : Array Json ← field params "modules"
  let artifacts ← Compat.artifactsOf modules
  let own ← modules.foldlM (init := ({} : NameSet)) fun own module => do
    let name ← field module "name"
    return if (← field module "own" : Bool) then own.insert name else own
  let roots := (← field params "roots" : Array Name).map ({ module := · })
  let preloaded ← if (← field params "usesPreloaded" : Bool) then session.preloaded.swap default else pure default
  session.importer.set (← Importer.new own roots artifacts preloaded)
  discard (session.views false roots[0]!.module)
  return .null

/-- The module's own copy of a constant, whichever copy the import kept. -/
private def declared (env : Environment) (module name : Name) : IO ConstantInfo := do
  let some data := (env.getModuleIdx? module).bind (env.header.moduleData[·.toNat]?) | throw (.userError s!"module {module} is not imported")
  let some index := data.constNames.idxOf? name <|> data.constNames.idxOf? (mkPrivateNameCore module name)
    | throw (.userError s!"{module} does not declare {name}")
  return data.constants[index]!

private def readRow (guarded : Option View) (view : View) (row : Json) : MetaM (List (String × Json)) := do
  let info ← declared view.env (← field row "module") (← field row "name")
  let opens ← field row "open"
  let home := (privateToUserName info.name).getPrefix
  let shared : Setting := { guarded, view, root := { opens }, home := if home.isAnonymous then none else some { «namespace» := home, opens } }
  let form ← Form.of view.isWritten #[info.type]
  let text : String ← field row "text"
  let printed := (← attempt (inScope shared.root view.env (print info.type))).toOption
  let setting ← shared.sightedFor info.type (printed.toArray.push text)
  let mut answer := [("printed", toJson printed)]
  let mut agrees := false
  unless text.isEmpty do
    match ← read setting text with
    | .ok reading =>
      agrees := reading.form == form
      answer := ("form", toJson reading.form) :: ("reads", true) :: answer
      unless agrees do answer := ("contrast", toJson (← contrast setting.root reading view.env info.type)) :: answer
    | .error reason =>
      match ← matchPrinted setting info.type form text with
      | some (.ok _) => (agrees, answer) := (true, ("form", toJson form) :: answer)
      | some (.error hidden) => answer := ("hidden", toJson hidden) :: answer
      | none => answer := ("unread", toJson reason) :: answer
  if !agrees && (← field row "offer") then answer := ("offer", toJson (← offer setting info.type form)) :: answer
  return ("agrees", agrees) :: answer

private unsafe def read (session : Session) (params : Json) : IO Json := do
  let full ← field params "full"
  let rows ← (← field params "rows" : Array Json).mapIdxM fun index row => return (index, row, ← session.views full (← field row "module"))
  let work : Nat × Json × Option View × View → IO _ := fun (_, row, guarded, view) => do
    try runMeta view.env (readRow guarded view row) readingOptions heartbeats
    catch error => pure [("unread", toJson (toString error))]
  inParallel rows 4 work fun (index, _) answer => session.wire.answer "statement" index answer
  return .null

/-- Evaluates a native assumption again, or has the kernel check a declaration that makes it run code. -/
private unsafe def evaluate (session : Session) (target : Json) : IO Json := do
  let module ← field target "module"
  let (_, view) ← session.views true module
  let env := (Compat.withHeader (Compat.withKernelConstants view.env view.imported.constants) view.imported.header).setMainModule module
  let info ← declared env module (← field target "name")
  let outcome ← runMeta env (options := options) <| attempt do
    if let .axiomInfo _ := info then
      let some (_, claim, _) := info.type.eq? | throwError "it is not an equation"
      unless (← nativeEqTrue `formal claim) matches .success _ do throwError "it evaluates to `false`"
    else
      let some decl := Compat.asFreshDeclaration info | throwError "it is not a definition or a theorem"
      discard <| ofExceptKernelException (env.addDeclCore 0 0 decl none)
  return .mkObj [("holds", outcome.isOk), ("reason", match outcome with | .ok _ => "" | .error reason => reason)]

end Session

unsafe def serve (wire : Wire) : IO Unit := do
  let session : Session := { wire, preloaded := ← IO.mkRef default, importer := ← IO.mkRef none, viewers := ← IO.mkRef #[] }
  wire.serve fun method params =>
    match method with
    | "preload" => session.preload params
    | "import" => session.import params
    | "read" => session.read params
    | "evaluate" => session.evaluate params
    | _ => throw (.userError s!"the reader has no method {method}")

end Formal.Reader
