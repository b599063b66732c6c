import Formal.Reader.Read
/-!
A view still holds the constants of modules that are only imported for other rows. One of those could
capture a name or a field in a text. Keeping them out is costly, so it is done only for a text that could meet one.
-/
namespace Formal.Reader
open Lean

/-- The parts that follow a dot. -/
private def fieldsOf (word : String) : List String := if word.startsWith "." then partsOf word else (partsOf word).drop 1

/-- The types in whose namespace Lean may look next for a field of `name`, or of what `name` returns. -/
private def receiversOf (env : Environment) (name : Name) : Array Name := Id.run do
  let some info := env.find? name | return #[]
  let head (e : Expr) := e.getAppFn.constName?.toArray
  let result := info.type.getForallBody
  unless result.isSort do return head result
  return (info.value?.map lambdaBody).elim #[] (fun body => if body.isForall then #[`Function] else head body) ++ parentsOf env name

/-- Whether a name or a field in `texts`, which are about `statement`, could mean a constant that the module does not import. -/
def Setting.meetsUnimported (setting : Setting) (statement : Expr) (texts : List String) : MetaM Bool := do
  let view := setting.view
  unless view.sees.contains false do return false
  let words := (Std.HashSet.ofList (texts.flatMap wordsOf)).toList
  let names := (words.map fun word => stringOf (word.toList.dropWhile (!isIdFirst ·))).filter (!·.isEmpty)
  if !view.impostors.isEmpty || names.contains "open" || texts.any (·.toList.contains '«') then return true
  let meanings ← setting.scopes.toList.mapM fun scope => withEnv view.env <| withNamesOf scope <|
    names.mapM fun word => return (← resolveGlobalName ((partsOf word).foldl .str .anonymous)).map (·.1)
  let named := meanings.flatten.flatten
  if named.any view.isUnimported then return true
  let fields := (words.flatMap fieldsOf).eraseDups
  if fields.isEmpty then return false
  -- A field that spoils one meaning of a name leaves no trace if Lean chooses another.
  if ((meanings.headD []).zipWith (· ++ ·) (meanings.getLastD [])).any (·.eraseDups.length > 1) then return true
  let members (name : Name) := fields.map (Name.str (privateToUserName name)) |>.filter (view.env.getModuleIdxFor? · |>.isSome)
  let mut pending := named ++ statement.getUsedConstants.toList
  -- A `.name` is looked up in the type of a parameter.
  if words.any (·.startsWith ".") then pending := pending ++ pending.flatMap fun name => (view.env.find? name).elim [] (·.type.getUsedConstants.toList)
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

/-- Whether the texts could need a private name or field of the module, or of one that `import all` opens to it. -/
def View.needsPrivateNames (view : View) (statement : Expr) (texts : List String) : Bool :=
  let parts := Std.HashSet.ofList ((texts.flatMap wordsOf).flatMap partsOf)
  let hasQuotedName := texts.any (·.toList.contains '«')
  let mayBeSpelt : Name → Bool | .str _ last => hasQuotedName || parts.contains last | _ => false
  statement.getUsedConstants.any isPrivateName || view.privateNames.any mayBeSpelt

end Formal.Reader
