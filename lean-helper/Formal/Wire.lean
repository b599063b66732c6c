import Lean.Data.Json
/-! JSON-RPC 2.0 with Content-Length framing. docs/protocols.md describes the messages. -/
namespace Formal
open Lean

def protocolVersion := 2

/-- Lean's own name for this differs between releases. -/
def stringOf (characters : List Char) : String := characters.foldl String.push ""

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

structure Wire where
  input : IO.FS.Stream
  output : IO.FS.Stream

/-- Runs `action` so that it reads nothing, and what it prints goes to standard error. Lean's streams are per thread. -/
def offTheWire {α} (action : IO α) : IO α := do
  IO.withStdin (.ofBuffer (← IO.mkRef {})) (IO.withStdout (← IO.getStderr) action)

def Wire.standard : IO Wire := return { input := ← IO.getStdin, output := ← IO.getStdout }

/-- One write for each message, so any thread may send. -/
private def Wire.send (wire : Wire) (fields : List (String × Json)) : IO Unit := do
  let body := (Json.mkObj (("jsonrpc", "2.0") :: fields)).compress.push '\n'
  wire.output.putStr s!"Content-Length: {body.utf8ByteSize}\r\n\r\n{body}"
  wire.output.flush

private def Wire.notify (wire : Wire) (method : String) (params : List (String × Json)) : IO Unit :=
  wire.send [("method", method), ("params", .mkObj params)]

/-- Tells the client that a long request is still at work. -/
def Wire.progress (wire : Wire) : IO Unit := wire.notify "progress" []

/-- Streams the answer for the request's item number `index`. -/
def Wire.answer (wire : Wire) (index : Nat) (item : List (String × Json)) : IO Unit :=
  wire.notify "answer" [("index", index), ("item", .mkObj item)]

private def Wire.receive (wire : Wire) : IO (Option Json) := do
  let header ← wire.input.getLine
  if header.isEmpty then return none
  let some length := (stringOf (header.toList.filter Char.isDigit)).toNat?
    | throw (.userError "expected Content-Length")
  discard wire.input.getLine
  let some text := String.fromUTF8? (← wire.input.read length.toUSize) | throw (.userError "expected UTF-8")
  IO.ofExcept (Json.parse text)

/-- What a method does: answer at once, or return the work that answers on a thread of its own. -/
inductive Reply
  | now (result : Json)
  | later (work : IO Json)

/-- Takes requests in order until the input ends. -/
def Wire.serve (wire : Wire) (handle : String → Json → IO Reply) : IO Unit := offTheWire do
  repeat
    let some request ← wire.receive | break
    let respond (work : IO Json) : IO Unit := do
      let answer ← try pure ("result", ← work)
        catch error => pure ("error", Json.mkObj [("code", (-32603 : Int)), ("message", toString error)])
      wire.send [("id", request.getObjValD "id"), answer]
    match (← field request "method" : String) with
    | "initialize" => respond <| pure <| .mkObj [("protocol", protocolVersion), ("leanVersion", versionString), ("leanCommit", githash)]
    | method => match ← (handle method (request.getObjValD "params")).toBaseIO with
      | .ok (.now result) => respond (pure result)
      | .ok (.later work) => discard <| IO.asTask (prio := .dedicated) (offTheWire (respond work))
      | .error error => respond (throw error)

def chunksOf {α} (size : Nat) (items : Array α) : Array (Array α) :=
  (Array.range ((items.size + size - 1) / size)).map fun i => items.extract (i * size) ((i + 1) * size)

/-- Runs `work` on all cores, in chunks, and hands each result to `consume`, in order, on this thread. -/
def inParallel {α β} (items : Array α) (chunk : Nat) (work : α → IO β) (consume : α → β → IO Unit) : IO Unit := do
  let chunks := chunksOf chunk items
  let tasks ← chunks.mapM fun part => (IO.asTask (offTheWire (part.mapM work)) : IO _)
  for part in chunks, task in tasks do
    for item in part, result in ← IO.ofExcept (← IO.wait task) do
      consume item result

end Formal
