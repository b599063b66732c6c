import Formal.Reader.Instances
/-! A notation means in a text what it means in the imports from outside the repository. -/
namespace Formal.Reader
open Lean Elab Meta Term Parser

/-- The category of a notation of the package. -/
def ownCategory? (view : View) (kind : Name) : Option Name :=
  view.ownParsers.findSome? fun entry => match entryValue entry with
    | .parser category name .. => if name == kind then some category else none
    | _ => none

/-- `env` without some of the package's notations, and without the tokens that only those bring. -/
private def withoutNotations (view : View) (dropped : Array Name) (env : Environment) : Environment :=
  if dropped.isEmpty then env else
  let kept := view.ownParsers.flatMap fun entry =>
    let like (value : ParserExtension.Entry) : ScopedEnvExtension.Entry _ := match entry with
      | .global _ => .global value | .scoped scope _ => .scoped scope value
    match entryValue entry with
    | .token _ => #[]
    | .parser _ name _ parser _ =>
      if dropped.contains name then #[] else ((parser.info.collectTokens []).toArray.map (like <| .token ·)).push entry
    | _ => #[entry]
  kept.foldl (addEntry parserExtension) (parserExtension.ext.setState env (parserExtension.ext.getState view.imported))

private def parseWithout (view : View) (scope : Scope) (text : String) (dropped : Array Name) : MetaM (Except String Syntax) :=
  inScope scope { view with env := withoutNotations view dropped view.env } do return runParserCategory (← getEnv) `term text "statement"

/-- The words of a use of the package's notation for terms. -/
private partial def keywordsOf (node : Syntax) : Array String := node.getArgs.flatMap fun part =>
  if part.isAtom then #[part.getAtomVal] else if part.isOfKind nullKind || part.isOfKind groupKind then keywordsOf part else #[]

private def isImportedWord (view : View) (scope : Scope) (word : String) : Bool := !(importedConstants view scope (.mkSimple word)).isEmpty

/-- The package's parsers, but for some. One need not make nodes of its own kind. -/
private def ownParsersBut (view : View) (kept : Array Name) : Array Name := view.ownParsers.filterMap fun entry => match entryValue entry with
  | .parser _ name .. => if kept.contains name then none else some name
  | _ => none

/-- Parses with only those of the package's notations that the text cannot do without, and lists the others that it uses. -/
private partial def dropOverloads (view : View) (scope : Scope) (text : String) (stx : Syntax) (dropped needed : Array Name := #[]) : MetaM (Syntax × Array Name) := do
  let some node := stx.find? fun node => !(dropped ++ needed).contains node.getKind && (ownCategory? view node.getKind).isSome
    | return (← ofExcept (← parseWithout view scope text (ownParsersBut view needed)), dropped)
  match ← parseWithout view scope text (dropped.push node.getKind) with
  | .ok stx => dropOverloads view scope text stx (dropped.push node.getKind) needed
  | .error _ =>
    if let (some `term, some keyword) := (ownCategory? view node.getKind, (keywordsOf node).find? (isImportedWord view scope)) then
      throwError "the package's notation takes the name `{keyword}` from the imports"
    dropOverloads view scope text stx dropped (needed.push node.getKind)

/-- A use of the package's notation, with a variable for each operand. `gap` stands where the text has no space. -/
private partial def skeleton (view : View) (gap : String) (node : Syntax) : String := String.join <| node.getArgs.toList.map fun part =>
  if part.isOfKind nullKind || part.isOfKind groupKind || (ownCategory? view part.getKind).any (· != `term) then skeleton view gap part
  else (if part.isAtom then part.getAtomVal else "x") ++ if part.getTrailingSize == 0 then gap else " "

/-- Refuses a use of the package's notation that is imported syntax, and that only the package's tokens keep from parsing as that. -/
private def refuseLookalikes (view : View) (scope : Scope) (stx : Syntax) : MetaM Unit := do
  for node in stx.topDown do
    for gap in if ownCategory? view node.getKind == some `term then [" ", ""] else [] do
      let text := skeleton view gap node
      let .ok imported ← inScope scope { view with env := view.imported } (return runParserCategory (← getEnv) `term text) | continue
      -- A keyword of the package parses as a name.
      unless (imported.find? fun part => part.isIdent && ![`x, .anonymous].contains part.getId && (importedConstants view scope part.getId).isEmpty).isSome do
        throwError "the package's notation `{text}` takes the place of imported syntax"

/--
The package chooses the namespace of a constant, so the imports' scoped notation there applies only if the text does not parse without it,
or would need the package's in its place. Then the text is not read at the root.
-/
def withNeededNamespaces (view : View) (scopes : Array Scope) (text : String) : MetaM (Array Scope) := do
  let some home := scopes.back? | return scopes
  let dormant := home.enclosing.filter fun name => !home.activated.contains name &&
    (view.hasScoped parserExtension name || view.hasScoped macroAttribute.ext name || view.hasScoped termElabAttribute.ext name || view.hasScoped unificationHintExtension name)
  if dormant.isEmpty then return scopes
  let countOwn (scope : Scope) : MetaM (Except String Nat) := attempt do
    let (stx, _) ← dropOverloads view scope text (← ofExcept (← parseWithout view scope text #[]))
    return (ownParsersBut view #[]).countP fun kind => (stx.find? (·.isOfKind kind)).isSome
  let .ok count ← countOwn { home with dormant } | return #[home]
  return if ← pure (count != 0) <&&> return (← countOwn home).toOption.any (· < count) then #[home] else scopes.pop.push { home with dormant }

/-- Whether opening a namespace of the imports can change what a text means that uses none of its notation. -/
def changesOtherSyntax (view : View) (space : Name) : Bool :=
  let entries {α β σ} (extension : ScopedEnvExtension α β σ) := ((extension.ext.getState view.imported).scopedEntries.map.find? space).elim #[] (·.toArray)
  let notations := (entries parserExtension).filterMap fun | .parser _ kind .. => some kind | _ => none
  view.hasScoped unificationHintExtension space ||
    ((entries macroAttribute.ext).map (·.key) ++ (entries termElabAttribute.ext).map (·.key)).any (!notations.contains ·)

def usesOwnNotation (view : View) (scope : Scope) (text : String) : MetaM Bool :=
  return (← parseWithout view scope text #[]).toOption.any fun stx => (stx.find? fun node => (ownCategory? view node.getKind).isSome).isSome

/-- The text with only those of the package's notations that it needs, and the uses of the others, which are overloads. -/
def parse (view : View) (scope : Scope) (text : String) : MetaM (Syntax × Array Syntax) := do
  let whole ← ofExcept (← parseWithout view scope text #[])
  if view.ownParsers.isEmpty then return (whole, #[])
  let (plain, dropped) ← dropOverloads view scope text whole
  refuseLookalikes view scope plain
  let mut overloads := #[]
  for node in whole.topDown do
    -- It may overload the name that it starts with, but not swallow another.
    let swallows := ((keywordsOf node).extract (node[0].isAtom.toNat)).any (isImportedWord view scope)
    if dropped.contains node.getKind && ownCategory? view node.getKind == some `term && !swallows then overloads := overloads.push node
  return (plain, overloads)

end Formal.Reader
