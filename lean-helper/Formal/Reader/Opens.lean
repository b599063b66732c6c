import Formal.Reader.View
/-! What an `open` means, whether it is in a row's key or at the start of its text. -/
namespace Formal.Reader
open Lean

/-- The longest runs of characters that `keeps` allows. -/
private def runsOf (keeps : Char → Bool) (text : String) : List String :=
  ((text.toList.splitBy (keeps · && keeps ·)).filter (·.head?.any keeps)).map stringOf

/-- What could be names, without their quotes. Strings count too, since they may interpolate. -/
def wordsOf (text : String) : List String :=
  runsOf (fun c => isIdRest c || c == '.') (stringOf ((text.replace ".." " ").toList.filter (!['«', '»', '✝'].contains ·)))

def partsOf := runsOf (· != '.')

private def isImportedNamespace (view : View) (space : Name) : Bool :=
  view.scopedExtensions.any (view.hasScoped · space) ||
    (view.env.header.moduleData.zip view.sees).any fun (data, isSeen) => isSeen && data.constNames.any fun name => space.isPrefixOf name.getPrefix && !view.declares name

/-- Like a name, an `open` means what the imports have at the root, or else in the constant's namespace. What else it could mean there only adds names. -/
def Scope.withOpen (view : View) (isScoped : Bool) (scope : Scope) (word : Name) : Scope :=
  let within (spaces : Array Name) := (spaces.map fun space => (space ++ word).replacePrefix rootNamespace .anonymous).filter view.env.isNamespace
  let atRoot := within (#[.anonymous] ++ scope.opens)
  let atHome := (within (scope.homeOpens ++ scope.atHome.enclosing)).filter (!atRoot.contains ·)
  let meant := if atHome.isEmpty || atRoot.any (isImportedNamespace view) then atRoot else
    (atHome.filter (isImportedNamespace view)).back?.elim (if atRoot.isEmpty then atHome else atRoot) atRoot.push
  let scope := { scope with activated := scope.activated ++ meant, unknownOpen := scope.unknownOpen <|> if meant.isEmpty then some word else none }
  if isScoped then scope else { scope with opens := scope.opens ++ meant.filter (!scope.opens.contains ·), homeOpens := scope.homeOpens ++ atHome }

/-- Moves each leading `open … in` from a text to its scope. -/
partial def withOpens (view : View) (scope : Scope) (text : String) : Scope × String := Id.run do
  if (text.splitOn "open").length == 1 then return (scope, text)
  let "open" :: rest := text.toList.splitBy (·.isWhitespace == ·.isWhitespace) |>.map stringOf |>.dropWhile (·.front.isWhitespace) | (scope, text)
  let words := (rest.takeWhile (· != "in")).filter (!·.front.isWhitespace)
  if !rest.contains "in" || words.any fun word => wordsOf word != [word] || word == "hiding" then return (scope, text)
  let isScoped := words.head? == some "scoped"
  let opened := ((words.drop isScoped.toNat).map (·.toName)).foldl (Scope.withOpen view isScoped) scope
  withOpens view opened (String.join ((rest.dropWhile (· != "in")).drop 1))

end Formal.Reader
