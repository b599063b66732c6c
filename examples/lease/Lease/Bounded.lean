import Lease.Model

/-! The part of the model that `formal explore` exhausts, one path at a time. -/

namespace Lease.Bounded

def nodes : Nat := 3
def generations : Nat := 4
def logEntries : Nat := 3
def messages : Nat := 1

def initial : State := start nodes

def candidates (path : Path) : List Step :=
  .expire :: (List.range messages).map .deliver ++ (List.range nodes).flatMap fun node =>
    [.grant node, .raise node path, .renew node, .release node, .commit node path,
     .pause node, .resume node, .send node path, .crash node]

def withinBounds (s : State) : Step → Bool
  | .grant _ => s.generation < generations
  | .send .. => s.inFlight.length < messages
  | .commit .. | .deliver _ => s.log.writes.length < logEntries
  | _ => true

def pointerSteps (s : State) : List Step := (candidates .pointer).filter (withinBounds s)

def logSteps (s : State) : List Step := (candidates .log).filter (withinBounds s)

end Lease.Bounded
