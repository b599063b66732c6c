import Lean.Data.Json.Parser
import Lean.Data.Json.Printer
import Lease.Bounded

/-! The model as a stateful decider: one JSON step a line in, the state after it out. -/

open Lean (Json)
open Lease

/-- A field that holds a whole number below 2^64, however it is spelt. -/
def number (json : Json) (name : String) : Option Nat := do
  let .ok (.num ⟨.ofNat digits, decimals⟩) := json.getObjVal? name | none
  guard (digits % 10 ^ decimals = 0 ∧ digits / 10 ^ decimals < UInt64.size)
  return digits / 10 ^ decimals

def decodeStep (json : Json) : Option Step := do
  let node := number json "node"
  let path : Option Path := match json.getObjValD "path" with
    | .str "pointer" => some .pointer
    | .str "log" => some .log
    | _ => none
  match json.getObjValD "op" with
  | .str "grant" => return .grant (← node)
  | .str "raise" => return .raise (← node) (← path)
  | .str "renew" => return .renew (← node)
  | .str "expire" => return .expire
  | .str "release" => return .release (← node)
  | .str "commit" => return .commit (← node) (← path)
  | .str "pause" => return .pause (← node)
  | .str "resume" => return .resume (← node)
  | .str "send" => return .send (← node) (← path)
  | .str "deliver" => return .deliver (← number json "index")
  | .str "crash" => return .crash (← node)
  | _ => none

def encode (s : State) : Json :=
  let numbers (list : List Nat) := Json.arr (list.map (Json.num <| .fromNat ·)).toArray
  let guarded (g : Guarded) := Json.mkObj [("fence", g.fence), ("writes", numbers g.writes.reverse)]
  let message (m : Message) :=
    Json.mkObj [("path", if m.path = .log then "log" else "pointer"), ("token", m.token)]
  .mkObj [
    ("generation", s.generation), ("holder", s.holder.elim .null (.num <| .fromNat ·)),
    ("ticks", s.ticks), ("tokens", numbers s.tokens), ("paused", .arr (s.paused.map .bool).toArray),
    ("in_flight", .arr (s.inFlight.map message).toArray),
    ("pointer", guarded s.pointer), ("log", guarded s.log)]

/-- The state after a line; `none` if the line is not a step. -/
def apply (s : State) (line : ByteArray) : Option State := do
  match ← (Json.parse (← String.fromUTF8? line)).toOption with
  | .str "reset" => return Bounded.initial
  | json => step s <$> decodeStep json

/-- Reads bytes, because `getLine` would repair invalid UTF-8. -/
def main : IO Unit := do
  let (input, output) := (← IO.getStdin, ← IO.getStdout)
  let mut (state, line) := (Bounded.initial, ByteArray.empty)
  repeat
    let some byte := (← input.read 1)[0]? | break
    if byte != '\n'.toUInt8 then
      line := line.push byte
      continue
    let next := apply state line
    (state, line) := (next.getD state, .empty)
    output.putStrLn (next.elim "{\"malformed\":true}" (encode · |>.compress))
    output.flush
