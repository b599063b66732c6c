import Formal.Fast.Internals
import Formal.Reader.Read
/-!
A view still holds the constants of modules that are only imported for other rows. One of those could
capture a name or a field in a text. Hiding them costs a new table of all constants, so it is done
only for a text that could meet one.
-/
namespace Formal.Reader
open Lean

/-- Whether a name or a field in `texts`, which are about `statement`, could mean a constant that the module does not import. -/
private def Setting.meetsUnimported (setting : Setting) (statement : Expr) (texts : Array String) : Bool := Id.run do
  let view := setting.view
  let words := (Std.HashSet.ofArray (texts.flatMap wordsOf)).toArray
  let names := (words.map (·.dropWhile (!isIdFirst ·) |>.copy)).filter (!·.isEmpty)
  if names.contains "open" || texts.any (·.contains '«') then return true
  let named := names.flatMap fun word => setting.scopes.flatMap fun scope =>
    (ResolveName.resolveGlobalName view.env {} scope.namespace scope.openDecls ((word.splitOn ".").foldl .str .anonymous)).toArray.map (·.1)
  if named.any view.isUnimported then return true
  let fields := (words.toList.flatMap fun word => if word.contains '.' then (word.splitOn ".").drop 1 else []).eraseDups
  if fields.isEmpty then return false
  let members (name : Name) := fields.map (Name.str (privateToUserName name)) |>.filter (view.env.getModuleIdxFor? · |>.isSome)
  let mut pending := (named ++ statement.getUsedConstants).toList
  let mut seen : Std.HashSet Name := {}
  repeat
    let name :: rest := pending | break
    pending := rest
    unless seen.contains name do
      seen := seen.insert name
      pending := members name ++ (receiversOf view.env name).toList ++ pending
  -- A field is captured only where Lean has another place to look: behind a definition, or in a parent.
  return seen.toList.any fun name =>
    let parents := (parentsOf view.env name).toList
    let capturing := if !parents.isEmpty || view.env.find? name matches some (.defnInfo _) then name :: parents else []
    (capturing.flatMap members).any view.isUnimported

/-- The setting in which the texts read as they would if the row's module were imported alone. -/
def Setting.hideUnimported (setting : Setting) (statement : Expr) (texts : Array String) : IO Setting := do
  let { env, sees, .. } := setting.view
  unless sees.contains false && setting.meetsUnimported statement texts do return setting
  let names := (env.header.moduleData.zip sees).flatMap fun (data, seen) => if seen then data.constNames else #[]
  let map₁ := names.foldl (init := .emptyWithCapacity names.size) fun all name => (env.find? name).elim all (all.insert name)
  let namespaces ← Fast.keepingNamespaces env sees
  let narrow (env : Environment) := Fast.withNamedConstants (namespaces env) { stage₁ := false, map₁ }
  let narrowView (view : View) := { view with env := narrow view.env }
  return { setting with guarded := setting.guarded.map narrowView, view := narrowView setting.view }

end Formal.Reader
