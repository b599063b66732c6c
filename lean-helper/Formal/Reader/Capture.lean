import Lean.Meta.Match.MatchPatternAttr
import Formal.Reader.Names
/-! Lean looks up a field, or a word in a pattern, among all constants. This refuses a lookup in which the package comes before the imports. -/
namespace Formal.Reader
open Lean Elab Meta

/-- Refuses a field of the package in the namespace of an imported type, if the imports have one there or in a later namespace. -/
private def refuseCapturedField (view : View) (scope : Scope) (field : String) (spaces : List Name) : MetaM Unit := do
  let mut captor? := none
  for space in spaces do
    let imported := importedFields view scope space field
    let found ← withTheReader Core.Context ({ · with currNamespace := .anonymous }) (resolveGlobalName ((privateToUserName space).str field))
    if captor?.isNone then
      captor? := found.findSome? fun (name, rest) =>
        if rest.isEmpty && !imported.contains name && (view.declares name || view.ownAliases.contains name) then some name else none
      if captor?.isSome && view.declares space then return
    if let (some captor, false) := (captor?, imported.isEmpty) then throwError "the package's `{captor}` takes the place of an imported field"

/-- Judges one lookup that the elaborator noted. It may have left nothing in the term. -/
def refuseCapturedName (view : View) (scope : Scope) (info : Info) : MetaM Unit := do
  let judgeField (context : LocalContext) (id : Name) (spaces : MetaM (List Name)) := do
    let .str _ field := id.eraseMacroScopes | return
    if view.ownFields.contains field then withLCtx context #[] (spaces >>= refuseCapturedField view scope field)
  match info with
  | .ofCompletionInfo (.dot receiver _) => judgeField receiver.lctx receiver.stx.getId (inferType receiver.expr >>= fieldNamespaces false)
  | .ofCompletionInfo (.dotId _ id context (some expected)) => judgeField context id (fieldNamespaces true expected)
  | .ofTermInfo { stx, expr := .const name _, .. } =>
    if view.isUnimported name then throwError "unknown constant `{name}`"
    -- The text's own names are bound beforehand, but not those that a macro writes.
    if stx.isIdent && !stx.getHeadInfo matches .original .. && (view.declares name || view.ownAliases.contains name) then
      let meant := (← importedMeaning view scope stx.getId).map (·.1)
      unless meant.isEmpty || meant.contains name do throwError "the package's `{name}` takes the place of an imported name"
  | _ => return

/--
Runs on `@word`, which is what Lean makes of a word in a pattern once it has found a constant for it. If the imports
have none, the word is a variable there. So it can only be a constructor of the package, where that type is already expected.
-/
def refuseCapturedPattern (view : View) (scope : Scope) : Term.TermElab := fun stx expected? => do
  let isWritten (node : Syntax) := !node.isOfKind nullKind && node.getHeadInfo matches .original ..
  let head := if stx.isOfKind ``Parser.Term.app && (← read).inPattern && (stx[1].find? isWritten).isNone then stx[0] else stx
  let word := head[1].getId
  if (← read).inPattern && head.isOfKind ``Parser.Term.explicit && word.isAtomic && (importedConstants view scope word).isEmpty then
    for (name, _) in ← resolveGlobalName word do
      let isExpected ← match view.env.find? name with
        | some (.ctorInfo info) => pure (view.declares name) <&&> return (← whnf (expected?.getD default)).isAppOf info.induct
        | _ => pure false
      unless isExpected do throwError "in a pattern, `{word}` could name a constant of the package; rename the variable, or write the constant in full"
  throwUnsupportedSyntax

private def mayHavePatterns (stx : Syntax) : Bool :=
  let isPattern (node : Syntax) := [``Parser.Term.tuple, ``Parser.Term.anonymousCtor, ``Parser.Term.paren, ``Parser.Term.app, ``Parser.Term.structInst].contains node.getKind
  let isBinder (node : Syntax) := !isPattern (if node.isOfKind ``Parser.Term.typeAscription then node[1] else node)
  Option.isSome <| stx.find? fun node => ["matches", "do"].contains node.getAtomVal || node.isOfKind ``termIfLet ||
    node.isOfKind ``Parser.Term.matchAlts || node.isOfKind ``Parser.Term.letPatDecl || node.isOfKind ``Parser.Term.basicFun && !node[0].getArgs.all isBinder

private def fieldsIn (node : Syntax) : List Name :=
  if node.isIdent then node.getId.components.drop 1
  else if [``Parser.Term.proj, ``Parser.Term.pipeProj].contains node.getKind then node[2].getId.components
  else if node.isOfKind ``Parser.Term.dotIdent then [node[1].getId] else []

/--
Refuses a text whose imported reading may have failed only because the package captured a part of it.
A notation of the package can drop that part, so that no lookup is left to judge.
-/
def refuseSpoilers (view : View) (scope : Scope) (stx : Syntax) : MetaM Unit := do
  let hasPatterns := mayHavePatterns stx
  let mut fields : Std.HashSet String := {}
  for node in stx.topDown do
    fields := fields.insertMany (((fieldsIn node).map (·.toString (escape := false))).filter view.ownFields.contains)
    if hasPatterns && node.isIdent && node.getId.isAtomic && (importedConstants view scope node.getId).isEmpty then
      let meanings ← resolveGlobalName node.getId
      if meanings.length > 1 || meanings.any fun (name, _) => hasMatchPatternAttribute view.env name || view.env.find? name matches some (.ctorInfo _) then
        throwError "in a pattern, `{node}` could name a constant of the package; rename the variable, or write the constant in full"
  unless fields.isEmpty do
    for data in view.env.header.moduleData do
      for name in data.constNames do
        if let .str (.str ..) field := name then
          if fields.contains field && view.isImported name then throwError "a field `{field}` of the package could take the place of an imported one"

end Formal.Reader
