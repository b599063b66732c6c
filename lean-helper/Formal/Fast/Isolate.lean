import Formal.Fast.Internals
import Formal.Reader.Read
/-! Hides the modules that are only imported for other rows, at the cost of a new table of all constants. -/
namespace Formal.Reader
open Lean

/-- The setting in which the texts read as they would if the row's module were imported alone. -/
def Setting.hideUnimported (setting : Setting) : IO Setting := do
  let { env, sees, .. } := setting.view
  let names := (env.header.moduleData.zip sees).flatMap fun (data, seen) => if seen then data.constNames else #[]
  let map₁ := names.foldl (init := .emptyWithCapacity names.size) fun all name => (env.find? name).elim all (all.insert name)
  let namespaces ← Fast.keepingNamespaces env sees
  let narrow (env : Environment) := Fast.withNamedConstants (namespaces env) { stage₁ := false, map₁ }
  let narrowView (view : View) := { view with env := narrow view.env }
  return { setting with guarded := setting.guarded.map narrowView, view := narrowView setting.view }

end Formal.Reader
