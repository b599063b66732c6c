import Policy.Layer

/-! A session gains layers and reads rows, in any order. -/

namespace Policy

inductive Request
  | narrow (layer : Layer)
  | read (row : Row)

/-- A row that was handed out, with the layers then in force. -/
structure Delivery where
  row : Row
  under : List Layer

structure Session where
  layers : List Layer := []
  /-- The newest first. -/
  delivered : List Delivery := []

def Session.handle (session : Session) : Request → Session
  | .narrow layer => { session with layers := layer :: session.layers }
  | .read row =>
    if composed session.layers row then
      { session with delivered := ⟨row, session.layers⟩ :: session.delivered }
    else session

inductive Reachable : Session → Prop
  | opened : Reachable {}
  | handled {session : Session} (request : Request) :
    Reachable session → Reachable (session.handle request)

/-- Whatever was asked, no row left the session without passing every layer then in force. -/
theorem reads_mediated {session : Session} (reachable : Reachable session) :
    ∀ delivery ∈ session.delivered, ∀ layer ∈ delivery.under, layer.admits delivery.row = true := by
  induction reachable with
  | opened => nofun
  | handled request _ ih =>
    cases request with
    | narrow => exact ih
    | read row =>
      simp only [Session.handle]
      split
      next admitted => exact List.forall_mem_cons.mpr ⟨composed_sound admitted, ih⟩
      next => exact ih

end Policy
