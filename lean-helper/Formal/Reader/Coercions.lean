import Formal.Reader.Plain
/-! A coercion that the imports have is the one that a text means. It leaves no mark in the term. -/
namespace Formal.Reader
open Lean Elab Meta

/--
The ways to use the package's coercions so that no chain of them joins two imported types. A coercion leaves no mark
in the term, and one between imported types could take the place of the imports' own, or turn a comparison round.
-/
def coercionChoices (view : View) : List (MetaM Unit) :=
  let those (test : Role → Bool) := (view.ownCoercions.filter (test ·.2)).map (·.1)
  let rec leaves : (steps : Nat) → Option Name → Bool
    | _, none | 0, _ => true
    | steps + 1, type => view.ownCoercions.any fun | (_, .coercion source target) => source.isSome && (source == type || [source, type].contains (some .anonymous)) && target != type && leaves steps target | _ => false
  let entering := those fun | .coercion none target => leaves 4 target | _ => false
  let leaving := those (· matches .coercion _ none)
  if view.ownCoercions.isEmpty then [] else eraseInstances entering :: if entering.all leaving.contains then [] else [eraseInstances leaving]

/-- A way in which Lean may have coerced a part. -/
private structure Use where
  part : TermInfo
  coerce : Expr → MetaM (Option Expr)
  target : Option Expr := none

private def Use.to (part : TermInfo) (type : Expr) : Use where
  part; target := type
  coerce term := do if ← isDefEq (← inferType term) type then return none else return (← coerce? term type).toOption

private def typeOfPart (part : TermInfo) : MetaM Expr := withLCtx part.lctx #[] (inferType part.expr >>= instantiateMVars)

/-- The ways in which the parts in a tree may have been coerced. It returns those that had no expected type, as operands have none: the type of another may be theirs. -/
private partial def collectUses : InfoTree → StateT (Array Use) MetaM (Array TermInfo)
  | .context _ tree => collectUses tree
  | .hole id => do (← getInfoState).assignment[id].elim (pure #[]) collectUses
  | .node info children => do
    let operands ← children.toArray.flatMapM collectUses
    let .ofTermInfo part := info | return operands
    let part := { part with expr := ← instantiateMVars part.expr }
    if part.isBinder || part.expr.hasExprMVar then return operands
    let some expected ← part.expectedType?.mapM instantiateMVars | modify (·.push { part, coerce := coerceToFunction? }) *> return operands.push part
    modify (·.push (.to part expected))
    if expected.isSort then modify (·.push { part, coerce := coerceToSort? })
    let types := (expected :: (← operands.toList.mapM (typeOfPart ·))).eraseDups
    for operand in operands do
      for type in types do
        unless type.hasAnyFVar (!operand.lctx.contains ·) do modify (·.push (.to operand type))
    return #[]

/-- Whether `term` may hold this coercion of a part, and it leads from one imported type to another, as any `Monad` can. -/
private def joinsImportedTypes (view : View) (term : Expr) (use : Use) (coerced : Expr) (needsOwnCoercion : MetaM Bool) : MetaM Bool := do
  let isImported (type : MetaM Expr) := type >>= instantiateMVars >>= fun type => notM (isVariableType type) <&&> isOfImports view.declares type
  pure (coerced.getUsedConstants.all term.getUsedConstants.contains) <&&>
    isImported (inferType use.part.expr) <&&> (isImported (inferType coerced) <||> use.target.elim (pure false) (isImported ∘ pure)) <&&>
    (pure (coerced.getUsedConstants.any view.outwardInstances.contains) <||> needsOwnCoercion)

/-- Refuses a reading in which a part may have been coerced in another way than the imports would. -/
def refuseChangedCoercions (view : View) (hidden : HiddenInstances) (term : Expr) (trees : PersistentArray InfoTree) : MetaM Unit := do
  let (_, uses) ← (trees.forM (discard <| collectUses ·)).run #[]
  let apply (without : HiddenInstances) (use : Use) := withLCtx use.part.lctx #[] do
    withLCtx use.part.lctx (← localInstancesWithout without) <| withNewMCtxDepth do (← use.coerce use.part.expr).mapM instantiateMVars
  let imported ← withoutModifyingEnv (makePlain view *> resetCache *> uses.mapM (apply hidden))
  resetCache
  for use in uses, plain? in imported do
    withLCtx use.part.lctx #[] do
      let part := use.part.expr
      let isChanged ← match plain?, ← apply #[] use with
        | some plain, some coerced => notM (sameInstance view plain coerced)
        | none, some coerced => joinsImportedTypes view term use coerced (withoutModifyingEnv (withoutCoercions view *> Option.isNone <$> apply #[] use) <* resetCache)
        | plain?, none => pure plain?.isSome
      if isChanged then throwError "the package changes how the imports coerce `{part}`"

end Formal.Reader
