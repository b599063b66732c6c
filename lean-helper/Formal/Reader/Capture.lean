import Formal.Reader.Names
/-! Refuses a text in which a name of the package may stand where Lean would have found a field, a variable or a name of the imports. -/
namespace Formal.Reader
open Lean Meta

/-- The longest runs of characters that `keeps` allows. -/
private def runsOf (keeps : Char → Bool) (text : String) : List String :=
  ((text.toList.splitBy (keeps · && keeps ·)).filter (·.head?.any keeps)).map stringOf

/-- What could be names, without their quotes. Strings count too, since they may interpolate. -/
def wordsOf (text : String) : List String :=
  runsOf (fun c => isIdRest c || c == '.') (stringOf ((text.replace ".." " ").toList.filter (!['«', '»', '✝'].contains ·)))

def partsOf := runsOf (· != '.')

/-- The parts that follow a dot. -/
def fieldsOf (word : String) : List String := if word.startsWith "." then partsOf word else (partsOf word).drop 1

/-- Whether the name is in the place of a field which an imported type inherits, at the root or in a namespace that `isOpen`. -/
private def hidesField (view : View) (isOpen : Name → Bool) (arguments : Thunk (Array Name)) : Name → Bool
  | .str owner field => (List.range owner.getNumParts).any fun count =>
    let join := List.foldl (· ++ ·) Name.anonymous
    let type := join (owner.components.drop count)
    (count == 0 || isOpen (join (owner.components.take count))) && view.isImported type &&
      (view.env.find? type).any (·.type.getForallBody.isSort) && inheritsField view field arguments.get 16 type
  | _ => false

/-- One of `constants` that the package declared or exported under a name which hides a field, unless the text only spells it in full. -/
private def capturedField? (view : View) (hides : Name → Bool) (words : List String) (constants : Array Name) : Option Name :=
  constants.find? fun constant =>
    let name := privateToUserName constant
    let names := (if view.declares constant then [name] else []) ++ view.ownAliases.getD constant []
    names.any fun own => hides own &&
      let (spelt, others) := words.partition fun word => (name :: names).any (toString · == word)
      spelt.isEmpty || (others.flatMap fieldsOf).contains own.getString!

/-- A word that the package can turn into a pattern, where the imports make it a variable or an inherited constructor. -/
private def capturedPattern? (view : View) (scope : Scope) (hides : Name → Bool) (words : List String) (constructorsCount : Bool) : MetaM (Option String) :=
  words.findM? fun word => do
    let name := (stringOf (word.toList.dropWhile (· == '.'))).toName
    unless name.isAtomic && !name.isAnonymous do return false
    let patterns := view.ownPatterns.filter (·.components.getLast? == some name)
    if word.startsWith "." then return patterns.any hides
    unless (importedMeaning view scope name).isEmpty do return false
    let meanings ← resolveGlobalName name
    if patterns.isEmpty then return constructorsCount && meanings.any (view.env.find? ·.1 matches some (.ctorInfo _))
    return !meanings.isEmpty

/-- `constants` are those that the text may stand for. A pattern leaves no name in a term, so where there may be one, any word counts. -/
private def refuse (view : View) (scope : Scope) (words : List String) (constants : Array Name) (arguments : Thunk (Array Name))
    (hasPatterns constructorsCount : Bool) : MetaM Unit := do
  if let some name := view.impostor then throwError "the package's `{name}` poses as a part of an imported declaration"
  let hides := hidesField view scope.opens.contains arguments
  if let some name := capturedField? view hides words constants then throwError "the package's `{name}` takes the place of an imported field"
  if hasPatterns then
    if let some word ← capturedPattern? view scope hides words constructorsCount then
      throwError "in a pattern, `{word}` could name a constant of the package; rename the variable, or write the constant in full"

private def withTypes (view : View) (constants : Array Name) : Array Name :=
  (Std.HashSet.ofArray (constants ++ constants.flatMap fun name => (view.env.find? name).elim #[] (·.type.getUsedConstants))).toArray

/-- Refuses the term that a text reads as, or that prints as it. -/
def refuseCaptures (view : View) (scope : Scope) (text : String) (term : Expr) (isPrinted := false) : MetaM Unit :=
  let isMatcher : Name → Bool | .str _ last => last.startsWith "match_" | _ => false
  let constants := term.getUsedConstants
  refuse view scope (wordsOf text) constants (.mk fun _ => withTypes view constants) (constants.any (isMatcher ·.eraseMacroScopes)) isPrinted

private def mayHavePatterns (words : List String) (stx : Syntax) : Bool :=
  let isPattern (node : Syntax) := [``Parser.Term.tuple, ``Parser.Term.anonymousCtor, ``Parser.Term.paren, ``Parser.Term.app, ``Parser.Term.structInst].contains node.getKind
  let isBinder (node : Syntax) := !isPattern (if node.isOfKind ``Parser.Term.typeAscription then node[1] else node)
  ["matches", "do"].any words.contains || words.contains "if" && words.contains "let" || Option.isSome (stx.find? fun node =>
    node.isOfKind ``Parser.Term.matchAlts || node.isOfKind ``Parser.Term.letPatDecl || node.isOfKind ``Parser.Term.basicFun && !node[0].getArgs.all isBinder)

/-- Refuses a text whose imported reading may have failed only because the package captured a part of it. -/
def refuseSpoilers (view : View) (scope : Scope) (text : String) (stx : Syntax) : MetaM Unit := do
  let words := wordsOf text
  let fields := Std.HashSet.ofList (words.flatMap fieldsOf)
  let isField : Name → Bool | .str _ last => fields.contains last | _ => false
  let candidates := (view.ownNames.filter fun name => isField name && !view.isUnimported name) ++ (view.ownAliases.filter fun _ names => names.any isField).keysArray
  let named ← words.toArray.flatMapM fun word => return (← resolveGlobalName word.toName).toArray.map (·.1)
  refuse view scope words candidates (.mk fun _ => withTypes view (named ++ candidates)) (mayHavePatterns words stx) (constructorsCount := true)

/-- A bare word in a pattern is a constructor of the package only where that type is already expected. Elsewhere it would choose the type. -/
def refuseLeadingConstructor (view : View) : Elab.Term.TermElab := fun stx expected? => do
  if (← read).inPattern && stx[1].isIdent && stx[1].getId.isAtomic then
    for (name, _) in ← resolveGlobalName stx[1].getId do
      let some (.ctorInfo info) := view.env.find? name | continue
      if view.declares name && (importedMeaning view {} stx[1].getId).isEmpty then
        unless (← whnf (expected?.getD default)).isAppOf info.induct do throwError "in a pattern, `{stx[1]}` could be a variable; write `{name}` in full"
  Elab.throwUnsupportedSyntax

end Formal.Reader
