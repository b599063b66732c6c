import Formal.Reader.Opens
/-! A printed text as words. What the package names must stay one word in it. -/
namespace Formal.Reader
open Lean

private def isWordPart (c : Char) := isIdRest c || c == '.' || c == '✝'

/-- Words, literals, symbols and white space. -/
private partial def pieces (text : String) : Array String := go text.toList #[]
where
  quoted (close : Char) (token : String) : List Char → String × List Char
    | '\\' :: c :: rest => quoted close ((token.push '\\').push c) rest
    | c :: rest => if c == close then (token.push c, rest) else quoted close (token.push c) rest
    | [] => (token, [])
  go : List Char → Array String → Array String
    | [], found => found
    | c :: rest, found =>
      let (token, rest) :=
        if c == '"' || c == '\'' && (rest[1]? == some '\'' || rest[0]? == some '\\') then quoted c c.toString rest
        else if c == '«' then quoted '»' "«" rest
        else if isWordPart c then (stringOf (c :: rest.takeWhile isWordPart), rest.dropWhile isWordPart)
        else (c.toString, rest)
      go rest (found.push token)

def tokens (text : String) : Array String := (pieces text).filter (!·.front.isWhitespace)

/-- Lean puts a dagger after a name that a text cannot spell, such as a private one outside its module. -/
def withoutDaggers (text : String) : String :=
  if text.contains '✝' then String.join ((pieces text).toList.map fun piece => if isWordPart piece.front then piece.replace "✝" "" else piece) else text

/-- A name that only daggers tell from another in the text. -/
def nameWithTwin? (text : String) : Option String :=
  let names := ((tokens text).toList.filter (isWordPart ·.front)).flatMap fun word => word :: (partsOf word).take 1
  (names.filter (·.contains '✝')).find? fun name => names.any fun other => other != name && withoutDaggers other == withoutDaggers name

private def asWord (part : String) : String :=
  (if isIdFirst part.front then "" else "_") ++ part.map fun c => if isIdRest c || c == '✝' then c else '_'

private def asWords : Name → Name
  | .str parent part => .str (asWords parent) (asWord part)
  | .num parent number => .num (asWords parent) number
  | .anonymous => .anonymous

/-- Lean prints some names without their quotes, and those could spell any syntax. This puts `_` for each of their odd characters. -/
def withSafeNames (stx : Syntax) : Syntax := Id.run <| stx.replaceM fun
  | .ident info raw name meanings =>
    let view := extractMacroScopes name
    let isSafe := asWords view.name == view.name || (Syntax.decodeNameLit s!"`{name}").any (· == name)
    if isSafe then none else some (.ident info raw { view with name := asWords view.name }.review meanings)
  | node => if node.isOfKind nameLitKind && node.isNameLit?.isNone then some (Syntax.mkNameLit s!"`{asWord node[0].getAtomVal}").raw else none

end Formal.Reader
