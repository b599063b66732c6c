import Lean.Data.Json.FromToJson.Basic
import Lean.Data.Json.Parser
import Lean.Data.Json.Printer
/-! JSON-RPC 2.0 with Content-Length framing. docs/protocols.md describes the messages. -/
namespace Formal
open Lean

def protocolVersion := 1

def nameComponents : Name → Array Json
  | .anonymous => #[]
  | .str parent text => (nameComponents parent).push text
  | .num parent number => (nameComponents parent).push number

/-- Names travel as components: dotted text cannot tell `A.b` from `«A.b»`. -/
instance (priority := high) : ToJson Name := ⟨fun name => .arr (nameComponents name)⟩

instance (priority := high) : FromJson Name where
  fromJson? json := do
    (← json.getArr?).foldlM (init := .anonymous) fun
      | name, .str text => pure (.str name text)
      | name, number => .num name <$> number.getNat?

/-- A field of a request. An absent or null one has its type's default. -/
def field {α} [FromJson α] [Inhabited α] (json : Json) (key : String) : IO α :=
  match json.getObjValD key with
  | .null => pure default
  | value => IO.ofExcept (fromJson? value |>.mapError (s!"{key}: {·}"))

@[extern "dup"] private opaque dup (fd : UInt32) : BaseIO UInt32
@[extern "dup2"] private opaque dup2 (source target : UInt32) : BaseIO UInt32
@[extern "write"] private opaque write (fd : UInt32) (address count : USize) : BaseIO USize
@[extern c inline "(size_t)lean_sarray_cptr(#1)"] private opaque addressOf (bytes : @& ByteArray) : USize

structure Wire where
  input : IO.FS.Stream
  output : UInt32

/-- Takes the standard streams for the wire. What anything prints afterwards goes to standard error. -/
def Wire.open : IO Wire := do
  let output ← dup 1
  discard (dup2 2 1)
  return { input := ← IO.setStdin (.ofBuffer (← IO.mkRef {})), output }

private partial def Wire.writeFrom (wire : Wire) (bytes : ByteArray) (offset : Nat) : IO Unit := do
  if offset < bytes.size then
    let written ← write wire.output (addressOf bytes + offset.toUSize) (bytes.size - offset).toUSize
    if written.toNat > bytes.size then throw (.userError "the wire is closed")
    wire.writeFrom bytes (offset + written.toNat)

private def Wire.send (wire : Wire) (fields : List (String × Json)) : IO Unit :=
  let body := (Json.mkObj (("jsonrpc", "2.0") :: fields)).compress
  wire.writeFrom s!"Content-Length: {body.utf8ByteSize}\r\n\r\n{body}".toUTF8 0

/-- Only the main thread may send. -/
def Wire.notify (wire : Wire) (method : String) (params : List (String × Json)) : IO Unit :=
  wire.send [("method", method), ("params", .mkObj params)]

/-- Streams the answer for the request's item number `index`. -/
def Wire.answer (wire : Wire) (method : String) (index : Nat) (item : List (String × Json)) : IO Unit :=
  wire.notify method [("index", index), ("item", .mkObj item)]

private def Wire.receive (wire : Wire) : IO (Option Json) := do
  let header ← wire.input.getLine
  if header.isEmpty then return none
  let some length := (String.ofList (header.toList.filter Char.isDigit)).toNat?
    | throw (.userError "expected Content-Length")
  discard wire.input.getLine
  let some text := String.fromUTF8? (← wire.input.read length.toUSize) | throw (.userError "expected UTF-8")
  IO.ofExcept (Json.parse text)

/-- Answers requests one at a time until the input ends. -/
def Wire.serve (wire : Wire) (handle : String → Json → IO Json) : IO Unit := do
  repeat
    let some request ← wire.receive | break
    let answer ← try
      match (← field request "method" : String) with
      | "initialize" => pure ("result", Json.mkObj
          [("protocol", protocolVersion), ("leanVersion", versionString), ("leanCommit", githash)])
      | method => pure ("result", ← handle method (request.getObjValD "params"))
    catch error => pure ("error", .mkObj [("code", (-32603 : Int)), ("message", toString error)])
    wire.send [("id", request.getObjValD "id"), answer]

def chunksOf {α} (size : Nat) (items : Array α) : Array (Array α) :=
  (Array.range ((items.size + size - 1) / size)).map fun i => items.extract (i * size) ((i + 1) * size)

/-- Runs `work` on all cores, in chunks, and hands each result to `consume`, in order, on this thread. -/
def inParallel {α β} (items : Array α) (chunk : Nat) (work : α → IO β) (consume : α → β → IO Unit) : IO Unit := do
  let chunks := chunksOf chunk items
  let tasks ← chunks.mapM fun part => (IO.asTask (part.mapM work) : IO _)
  for part in chunks, task in tasks do
    for item in part, result in ← IO.ofExcept (← IO.wait task) do
      consume item result

end Formal
