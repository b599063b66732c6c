import Lean.Data.Json.Parser
import Lean.Data.Json.Printer
import Policy

/-! The model as a decider: one JSON case a line in, one decision a line out. -/

open Lean (Json)
open Policy

abbrev Decoder (α : Type) := Json → Except String α

def field {α} (json : Json) (name : String) (decode : Decoder α) : Except String α :=
  json.getObjVal? name >>= decode

def list {α} (decode : Decoder α) : Decoder (List α) := fun json => do
  (← json.getArr?).toList.mapM decode

/-- The engine holds numbers in 64 bits. As in JSON Schema, `2.0` is an integer. -/
def uint64 : Decoder Nat := fun json => do
  let ⟨.ofNat digits, decimals⟩ ← json.getNum? | throw "negative"
  let value := digits / 10 ^ decimals
  if value * 10 ^ decimals = digits ∧ value < UInt64.size then pure value else throw "out of range"

def row : Decoder Row := fun json =>
  return ⟨← field json "tenant" Json.getStr?, ← field json "level" uint64,
    ← field json "tags" (list Json.getStr?)⟩

def layer : Decoder Layer := fun json => do
  match ← field json "keep" Json.getStr? with
  | "tenant" => .tenantIs <$> field json "tenant" Json.getStr?
  | "up-to" => .levelAtMost <$> field json "level" uint64
  | "untagged" => .withoutTag <$> field json "tag" Json.getStr?
  | _ => throw "unknown layer"

def request : Decoder Request := fun json =>
  .narrow <$> field json "narrow" layer <|> .read <$> field json "read" row

def zone : Decoder Zone := fun json => do
  let [region, site] ← list uint64 json | throw "not a zone"
  return ⟨region, site⟩

def pattern : Decoder Pattern := fun json => do
  match ← list uint64 json with
  | [] => return .anywhere
  | [region] => return .region region
  | [region, site] => return .site region site
  | _ => throw "not a pattern"

def decision : Decoder (String × Json) := fun json => do
  match ← field json "op" Json.getStr? with
  | "filter" => return ("admitted", composed (← field json "layers" (list layer)) (← field json "row" row))
  | "session" =>
    let session := (← field json "requests" (list request)).foldl Session.handle {}
    return ("delivered", .arr (session.delivered.reverse.map (Json.str ·.row.tenant)).toArray)
  | "allows" => return ("allowed", allows (← field json "set" (list pattern)) (← field json "zone" zone))
  | "place" =>
    let left := underFloor (← field json "floor" (list pattern)) (← field json "requested" (list pattern))
    return ("allowed", allows left (← field json "zone" zone))
  | "includes" =>
    return ("included", includes (← field json "outer" (list pattern)) (← field json "inner" (list pattern)))
  | _ => throw "unknown op"

def answer (line : ByteArray) : Json :=
  let decided := String.fromUTF8? line >>= fun text => (Json.parse text >>= decision).toOption
  .mkObj [decided.getD ("malformed", true)]

/-- Reads bytes, because `getLine` would repair invalid UTF-8 before the model saw it. -/
def main : IO Unit := do
  let (input, output) := (← IO.getStdin, ← IO.getStdout)
  let mut line := ByteArray.empty
  repeat
    let some byte := (← input.read 1)[0]? | break
    if byte == '\n'.toUInt8 then
      output.putStrLn (answer line).compress
      output.flush
      line := .empty
    else
      line := line.push byte
