import Lean.Meta.Match.MatchPatternAttr
import Formal.Reader.Names
/-! Lean looks up a field, or a word in a pattern, among all constants. This refuses a lookup in which the package comes before the imports. -/
namespace Formal.Reader
open Lean Elab Meta

def throwCapture {α} (view : View) (reason : String) : MetaM α := do
  view.noteCapture reason
  throwError reason

/-- Whether the arguments of a type decide what it unfolds to, as with `Id`. -/
private def unfoldsByArguments (name : Name) : MetaM Bool := do
  let some (.defnInfo { value, .. }) := (← getEnv).find? name | return false
  lambdaTelescope value fun _ body => do
    let head := (← whnf body).getAppFn
    let .const name _ := head | return head.isFVar || head.isProj
    return isMatcherCore (← getEnv) name || isRecCore (← getEnv) name

/-- Whether Lean could come to an imported field at or after this namespace, for a receiver of any imported type. -/
private def leadsToImportedField (view : View) (scope : Scope) (field : String) (type : Name) : MetaM Bool := do
  let behind ← forallTelescopeReducing (← getConstInfo type).type (whnfType := true) fun parameters sort => do
    if sort.isSort then fieldNamespaces false (mkAppN (← mkConstWithLevelParams type) parameters) parameters else pure []
  let heirs := if isStructure view.env type then (view.names.heirs.get.getD type []).filter view.isImported else []
  let beside ← heirs.flatMapM fun heir => return (← getStructureResolutionOrder heir).toList.dropWhile (· != type)
  return (behind ++ beside).any (hasImportedField view scope field)

/-- Where the receiver cannot be told, this refuses a field that the package captures for any imported type. -/
private def refuseCapturableField (view : View) (scope : Scope) (field : String) : MetaM Unit := do
  let aliases := view.ownAliases.values.flatten.filter (lastPart? · == some field)
  for member in (view.names.own.get.getD field []).filter view.env.contains ++ aliases do
    let spelt := (privateToUserName member).modifyBase (·.getPrefix)
    let spaces := spelt :: scope.opens.toList.map (spelt.replacePrefix · .anonymous)
    let types := (spaces.flatMap fun space => space :: view.names.privateImports.get.getD space []).filter view.isImported
    if ← types.anyM (leadsToImportedField view scope field) then
      if view.isUnimported member then view.noteUnimported
      throwCapture view s!"the package's `{member}` could take the place of an imported field; write the function in full"

/--
Refuses a field of the package in the namespace of an imported type, if the imports have one there or in a later namespace.
Where arguments decide the later ones, the field itself may have chosen those, so any namespace counts.
-/
private def refuseCapturedField (view : View) (scope : Scope) (field : String) (spaces : List Name) : MetaM Unit := do
  let mut captor? := none
  for space in spaces do
    if space == anyNamespace then return ← refuseCapturableField view scope field
    let imported := importedFields view scope space field
    let found ← withTheReader Core.Context ({ · with currNamespace := .anonymous }) (resolveGlobalName (fieldName space field))
    if captor?.isNone then
      captor? := found.findSome? fun (name, rest) =>
        if rest.isEmpty && !imported.contains name && (view.declares name || view.ownAliases.contains name) then some name else none
      if captor?.isSome && view.declares space then return
    let some captor := captor? | continue
    if ← pure !imported.isEmpty <||> unfoldsByArguments space <&&> return isImportedField view field then
      throwCapture view s!"the package's `{captor}` takes the place of an imported field"

/-- The text's own names are bound beforehand, but not those that a macro writes. -/
private def refuseCapturedWord (view : View) (scope : Scope) (stx : Syntax) (name : Name) : MetaM Unit := do
  if stx.isIdent && !stx.getHeadInfo matches .original .. && (view.declares name || view.ownAliases.contains name) then
    let meant := (← importedName view scope stx.getId).map (·.1)
    unless meant.isEmpty || meant.contains name do throwCapture view s!"the package's `{name}` takes the place of an imported name"

private def partsOfName (stx : Syntax) : List String := stx.getId.eraseMacroScopes.components.map (·.toString (escape := false))

/-- Judges the name that a function starts with. It returns whether Lean may try several meanings for that, and the fields that follow it. -/
private partial def judgeHead (view : View) (scope : Scope) (stx : Syntax) : MetaM (Bool × List String) := do
  if stx.isIdent then
    -- Lean looks up no field before it knows the type.
    if let some (bound, fields) ← resolveLocalName stx.getId then return (false, if (← instantiateMVars (← inferType bound)).getAppFn.isMVar then [] else fields)
    let meanings ← meaningsOf stx
    meanings.forM (refuseCapturedWord view scope stx ·.1)
    return (meanings.length > 1, meanings.flatMap (·.2))
  if stx.isOfKind choiceKind then return (true, (← stx.getArgs.toList.mapM (judgeHead view scope)).flatMap (·.2))
  if stx.isOfKind ``Parser.Term.explicit then return ← judgeHead view scope stx[1]
  unless [``Parser.Term.proj, ``Parser.Term.pipeProj, ``Parser.Term.explicitUniv].contains stx.getKind do return (stx.isOfKind ``Parser.Term.dotIdent, [])
  let (isOverloaded, fields) ← judgeHead view scope stx[0]
  return (isOverloaded, fields ++ partsOfName stx[2])

/-- Judges a node by its syntax. Lean keeps no note of the lookups for a meaning that it does not choose, nor of all in a node that it does not finish. -/
def refuseCaptureInNode (view : View) (scope : Scope) (stx : Syntax) (isFinished : Bool) : MetaM Unit := do
  let (isOverloaded, fields) ← judgeHead view scope (if stx.isOfKind ``Parser.Term.app then stx[0] else stx)
  if isOverloaded || !isFinished then fields.forM (refuseCapturableField view scope)

/-- Judges one lookup that the elaborator noted. It may have left nothing in the term. -/
def refuseCapturedName (view : View) (scope : Scope) (info : Info) : MetaM Unit := do
  let judgeField (context : LocalContext) (id : Name) (spaces : MetaM (List Name)) := do
    let .str _ field := id.eraseMacroScopes | return
    withLCtx context #[] (spaces >>= refuseCapturedField view scope field)
  match info with
  | .ofCompletionInfo (.dot receiver _) => judgeField receiver.lctx receiver.stx.getId (inferType receiver.expr >>= fieldNamespaces false)
  | .ofCompletionInfo (.dotId _ id context (some expected)) => judgeField context id (fieldNamespaces true expected)
  | .ofTermInfo { stx, expr := .const name _, .. } =>
    if view.isUnimported name then view.noteUnimported *> throwError "unknown constant `{name}`"
    if view.declares name && view.isImported name.getPrefix && isReservedName view.env name && !(view.env.find? name matches some (.thmInfo _)) then
      throwCapture view s!"the package poses as an imported declaration, which Lean makes on demand: `{name}`"
    refuseCapturedWord view scope stx name
  -- `binop%` and its like leave no note of their function.
  | .ofTermInfo { stx, .. } =>
    if stx[0].getAtomVal.endsWith "%" && stx[1].isIdent then (← resolveGlobalName stx[1].getId).forM (refuseCapturedWord view scope stx[1] ·.1)
  | _ => return

/--
Runs on `@word`, which is what Lean makes of a word in a pattern once it has found a constant for it. If the imports
have none, the word is a variable there. So it can only be a constructor of the package, where that type is already expected.
-/
def refuseCapturedPattern (view : View) (scope : Scope) : Term.TermElab := fun stx expected? => do
  let isWritten (node : Syntax) := !node.isOfKind nullKind && node.getHeadInfo matches .original ..
  let head := if stx.isOfKind ``Parser.Term.app && (← read).inPattern && (stx[1].find? isWritten).isNone then stx[0] else stx
  let word := head[1].getId
  if (← read).inPattern && head.isOfKind ``Parser.Term.explicit && word.eraseMacroScopes.isAtomic && (importedConstants view scope word).isEmpty then
    for (name, _) in ← resolveGlobalName word do
      let isExpected ← match view.env.find? name with
        | some (.ctorInfo info) => pure (view.declares name && !word.hasMacroScopes) <&&> return (← whnf (expected?.getD default)).isAppOf info.induct
        | _ => pure false
      unless isExpected do throwCapture view s!"in a pattern, `{word}` could name a constant of the package; rename the variable, or write the constant in full"
  throwUnsupportedSyntax

/-- The variables of `x` or `(x y : T)` after `fun`. Any other form is a pattern. -/
private def variablesOfFunBinder (binder : Syntax) : Array Syntax :=
  let names :=
    if !binder.isOfKind ``Parser.Term.typeAscription then #[binder]
    else if binder[1].isOfKind ``Parser.Term.app then #[binder[1][0]] ++ binder[1][1].getArgs
    else #[binder[1]]
  if names.all fun name => name.isIdent || name.isOfKind ``Parser.Term.hole then names else #[]

/-- The places of the variables that a quantifier, a subtype, a plain `fun` or a plain `let` binds, which are never patterns. -/
private def plainVariablesIn (text : Syntax) : Array Nat := Id.run do
  let mut words := #[]
  for node in text.topDown do
    if [``binderIdent, ``Parser.Term.letIdDecl].contains node.getKind then words := words.push node[0]
    if node.isOfKind ``Parser.Term.basicFun then words := words ++ node[0].getArgs.flatMap variablesOfFunBinder
    if node.isOfKind ``«term{_:_//_}» then words := words.push node[1]
    if [``Parser.Term.forall, ``Parser.Term.explicitBinder, ``Parser.Term.implicitBinder, ``Parser.Term.strictImplicitBinder].contains node.getKind then
      words := words ++ node[1].getArgs
  return words.filterMap (·.getPos?.map (·.byteIdx))

/-- Refuses a variable that an alias, or the constant's namespace, would make a constructor of its type. A reading with those may follow. -/
def refuseConstructorAsVariable (view : View) (scope : Scope) (text : Syntax) (info : Info) : MetaM Unit := do
  let .ofTermInfo bound@{ isBinder := true, stx := .ident _ _ word _, .. } := info | return
  for (name, _) in ← inScope scope.atHome view (resolveGlobalName word) do
    let some constant := view.env.find? name | continue
    if (constant matches .ctorInfo _ || hasMatchPatternAttribute view.env name) && !bound.stx.getPos?.any ((plainVariablesIn text).contains ·.byteIdx) then
      let headOf (type : Expr) := return (← whnf type).getAppFn.constName?
      if (← withLCtx bound.lctx #[] (inferType bound.expr >>= headOf)) == (← forallTelescope constant.type fun _ result => headOf result) then
        let reason := s!"`{word}` could be a variable or `{name}`; rename the variable, or write the constant in full"
        view.noteAmbiguity reason *> throwError reason

end Formal.Reader
