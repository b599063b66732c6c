import Lean.Environment
import Lean.Util.InstantiateLevelParams
import Lean.Util.NumObjs
import Lean.Util.Path
import Lean.Util.ReplaceExpr
/-!
`lean --run Damage.lean SEED COUNT FILE` damages declarations of `Init` and `Samples`, and saves them as a compiled file.
For each case it prints a line: how many constants it has, its kind, its origin, the damage, and the verdict of Lean's kernel.
-/
open Lean

structure Context where
  env : Environment
  /-- Sorted by name, so that neighbours are alike. -/
  names : Array Name
  levelParams : List Name := []
  /-- The constants of the inductive family under damage. -/
  own : Array Name := #[]

/-- The state lists the damage done. -/
abbrev M := ReaderT Context (StateRefT (Array String) IO)

def below (n : Nat) : IO Nat := IO.rand 0 (n - 1)
def pick [Inhabited α] (items : Array α) : IO α := return items[← below items.size]!
def did (damage : String) (result : α) : M α := modifyGet fun done => (result, done.push damage)
def nat := mkConst ``Nat
def one := Level.succ .zero

def anyLevel : M Level := do pick (#[.zero, one, .succ one] ++ ((← read).levelParams.map Level.param).toArray)

def damageLevel (l : Level) : M Level := do
  match ← below 12 with
  | 0 => did "level+1" l.succ
  | 1 => did "level-1" (l.dec.getD .zero)
  | 2 | 3 => did "level" (← anyLevel)
  | 4 => did "max" (.max l (← anyLevel))
  | 5 => did "imax" (.imax (← anyLevel) l)
  | 6 => did "imax" (.imax l (← anyLevel))
  | 7 => did "max-self" (.max l l)
  | 8 => did "imax-one" (.imax one l)
  | 9 => did "absorbed" (.max l (.imax (← anyLevel) l))
  | 10 => did "swap-max" (match l with | .max a b => .imax a b | .imax a b => .max a b | _ => .max .zero l)
  | _ => did "stray-level" (← pick #[.param `stray, .mvar ⟨`m⟩])

def changeOne [Inhabited α] (items : List α) (change : α → M α) : M (List α) := do
  if items.isEmpty then return items
  let i ← below items.length
  return items.set i (← change items[i]!)

/-- Walks down a random path, and changes the subterm where it stops. -/
partial def somewhere (e : Expr) (change : Expr → M Expr) : M Expr := do
  if (← below (if e.isApp then 4 else 14)) == 0 then return ← change e
  let go := (somewhere · change)
  match e with
  | .app .. =>
    let args := e.getAppArgs
    let i ← below (args.size + 1)
    if i == args.size then return mkAppN (← go e.getAppFn) args else return mkAppN e.getAppFn (← args.modifyM i go)
  | .lam n t b i => if (← below 6) == 0 then return .lam n (← go t) b i else return .lam n t (← go b) i
  | .forallE n t b i => if (← below 4) == 0 then return .forallE n (← go t) b i else return .forallE n t (← go b) i
  | .letE n t v b d => match ← below 4 with
    | 0 => return .letE n (← go t) v b d
    | 1 => return .letE n t (← go v) b d
    | _ => return .letE n t v (← go b) d
  | .proj s i x => if (← below 2) == 0 then change e else return .proj s i (← go x)
  | .mdata _ x => go x
  | _ => change e

def subterm (e : Expr) : M Expr := do
  let found ← IO.mkRef e
  discard <| somewhere e fun x => found.set x *> pure x
  found.get

def neighbour (name : Name) : M Name := do
  let {names, own, ..} ← read
  if !own.isEmpty && (← below 2) == 0 then return ← pick own
  let mut (low, high) := (0, names.size)
  while low + 1 < high do
    let middle := (low + high) / 2
    if name.lt names[middle]! then high := middle else low := middle
  return names[min (low + (← below 9) - 4) (names.size - 1)]!

def unfold (e : Expr) : M Expr := do
  let .const name levels := e.getAppFn | did "beta" e.headBeta
  let some (.defnInfo d) := (← read).env.toKernelEnv.find? name | return e
  if d.levelParams.length != levels.length then return e
  did "unfold" ((d.value.instantiateLevelParams d.levelParams levels).beta e.getAppArgs)

/-- Damage that fits any term. Much of it keeps the meaning, so that the kernels also have to agree on what they accept. -/
def damageAny (root e : Expr) : M Expr := do
  let under := e.liftLooseBVars 0 1
  match ← below 12 with
  | 0 | 1 | 2 => did "graft" (← subterm root)
  | 3 => did "hoist" (← subterm e)
  | 4 => did "redex" (.app (.lam `x nat under .default) (mkRawNatLit 0))
  | 5 => did "let" (.letE `x nat (← pick #[mkRawNatLit 0, mkConst ``Nat.zero, mkStrLit ""]) under false)
  | 6 => did "unused" (.letE `x (← subterm root) (← subterm root) under false)
  | 7 => did "project" (.proj (← pick #[``Prod, ``And, ``Exists, ``Subtype, ``Iff, ``Fin]) (← below 2) e)
  | 8 => did "stray" (← pick #[.fvar ⟨`x⟩, .mvar ⟨`m⟩, .bvar 90, mkConst `stray, mkApp (mkConst ``lcProof) e])
  | _ => unfold e

def damageHere (root e : Expr) : M Expr := do
  if (← below 3) == 0 then return ← damageAny root e
  match e, ← below 4 with
  | .bvar i, _ => did "variable" (.bvar (← pick #[i + 1, i - 1, i + 2, 0]))
  | .sort l, _ => return .sort (← damageLevel l)
  | .const n ls, 0 => did "constant" (.const (← neighbour n) ls)
  | .const n [], 1 => did "extra-level" (.const n [one])
  | .const n [], _ => did "constant" (.const (← neighbour n) [])
  | .const n ls, _ => return .const n (← changeOne ls damageLevel)
  | .lit (.natVal n), 0 => did "successor" (if n == 0 then mkConst ``Nat.zero else mkApp (mkConst ``Nat.succ) (mkRawNatLit (n - 1)))
  | .lit (.natVal n), _ => did "number" (mkRawNatLit (← pick #[n + 1, n - 1, 0, 2 * n]))
  | .lit (.strVal s), _ => did "string" (mkStrLit (s.push 'é'))
  | .proj s i x, 0 => did "structure" (.proj (← neighbour s) i x)
  | .proj s i x, _ => did "field" (.proj s (← pick #[i + 1, i - 1]) x)
  | .app f _, 0 => did "drop-argument" f
  | .app .., 1 => unfold e
  | .app .., _ =>
    let args := e.getAppArgs
    did "swap-arguments" (mkAppN e.getAppFn (args.swapIfInBounds (← below args.size) (← below args.size)))
  | .lam n t b i, 0 => did "binder" (.forallE n t b i)
  | .lam n t _ i, 1 => did "eta" (.lam n t (.app (e.liftLooseBVars 0 1) (.bvar 0)) i)
  | .forallE n t b i, 0 => did "binder" (.lam n t b i)
  | .lam _ _ b _, 2 | .forallE _ _ b _, 1 => did "drop-binder" (b.instantiate1 (.bvar 0))
  | .letE _ _ v b _, 0 => did "zeta" (b.instantiate1 v)
  | .letE n t v b _, _ => did "let-to-redex" (.app (.lam n t b .default) v)
  | _, _ => damageAny root e

/-- Tries until the term has changed. -/
def damage (e : Expr) : M Expr := do
  let before ← get
  repeat
    set before
    let damaged ← somewhere e (damageHere e)
    if damaged != e then return damaged
  return e

def damageLevelParams (params : List Name) : M (List Name) := do
  did "level-parameters" (← pick #[`extra :: params, params.drop 1, params ++ params.take 1, params.reverse])

def add (env : Kernel.Environment) (decl : Declaration) := env.addDeclCore 20000000 2000 decl none

def verdict : Except Kernel.Exception α → String
  | .ok _ => "accepted"
  | .error .deterministicTimeout | .error .deepRecursion | .error .excessiveMemory => "undecided"
  | .error (.other message) => "rejected: " ++ message.replace "\n" " "
  | .error (.declTypeMismatch ..) | .error (.appTypeMismatch ..) | .error (.letTypeMismatch ..) => "rejected: mismatch"
  | .error _ => "rejected"

/--
Lean's comparison of levels is incomplete. So this asks again for each way to make every parameter 0 or a successor,
which covers all their values. The constants in `own` stay at the parameters, as an inductive declaration needs.
-/
def byCases (params : List Name) (own : Array Name) (holds : (Expr → Expr) → Bool) : Bool :=
  let cases := params.foldr (fun u rest => rest.flatMap fun ls => [(Level.param u).succ :: ls, .zero :: ls]) [[]]
  cases.all fun levels => holds fun e => e.replace fun
    | c@(.const n _) => some (if own.contains n then c else c.instantiateLevelParams params levels)
    | s@(.sort _) => some (s.instantiateLevelParams params levels)
    | _ => none

/-- For the type of a constructor, a term that is well typed only if each field is a proof. -/
def onlyProofs (numParams : Nat) : Expr → Expr
  | .forallE n t b i =>
    let rest := Expr.lam n t (onlyProofs (numParams - 1) b) i
    if numParams == 0 then .letE `p (.sort .zero) t (rest.liftLooseBVars 0 1) false else rest
  | _ => nat

/-- A type that is a proposition only in some cases must not pass because a proposition may have fields of any size. -/
def passesAsCase (env : Kernel.Environment) (whole case : Declaration) : Bool :=
  let isProp (types : List InductiveType) := types.any fun t => match t.type.getForallBody with | .sort l => l.isAlwaysZero | _ => false
  match add env case, whole, case with
  | .error _, _, _ => false
  | .ok env, .inductDecl _ _ before _, .inductDecl _ numParams types _ =>
    isProp before || !isProp types ||
      types.all (·.ctors.all fun c => (Kernel.check (.ofKernelEnv env) {} (onlyProofs numParams c.type)).isOk)
  | _, _, _ => true

/-- The verdict on a declaration, which `declare` builds after applying a function to each of its terms. -/
def judge (params : List Name) (declare : (Expr → Expr) → Declaration) : M String := do
  let {env, own, ..} ← read
  let result := add env.toKernelEnv (declare id)
  if (verdict result).startsWith "rejected" && (← get).any (#["max", "imax", "imax-one", "max-self", "absorbed", "swap-max", "universe", "unfold"].contains) then
    if byCases params own (passesAsCase env.toKernelEnv (declare id) <| declare ·) then return (verdict result).replace "rejected" "accepted by cases"
  return verdict result

structure Case where
  kind : String
  constants : Array ConstantInfo
  verdict : String

def definitionCase (name : Name) (origin : ConstantInfo) : M Case := do
  let mut signature := { origin.toConstantVal with name }
  let mut value := (origin.value? true).get!
  for _ in [:← pick #[1, 1, 1, 2]] do
    match ← below 20 with
    | 0 => signature := { signature with levelParams := ← damageLevelParams signature.levelParams }
    | 1 | 2 | 3 | 4 | 5 | 6 => signature := { signature with type := ← damage signature.type }
    | _ => value := (← damage value)
  let kind ← if (← below 8) == 0 then below 4 else pure (if origin matches .thmInfo _ then 0 else 1)
  let declare (change : Expr → Expr) : Declaration × ConstantInfo :=
    let (signature, value) := ({ signature with type := change signature.type }, change value)
    match kind with
    | 0 => let d := { signature with value }; (.thmDecl d, .thmInfo d)
    | 1 => let d := { signature with value, hints := .abbrev, safety := .safe }; (.defnDecl d, .defnInfo d)
    | 2 => let d := { signature with value, isUnsafe := false }; (.opaqueDecl d, .opaqueInfo d)
    | _ => let d := { signature with isUnsafe := false }; (.axiomDecl d, .axiomInfo d)
  return ⟨"definition", #[(declare id).2], ← judge signature.levelParams (declare · |>.1)⟩

structure Family where
  levelParams : List Name
  numParams : Nat
  types : List InductiveType

def Family.declare (f : Family) (change : Expr → Expr) : Declaration :=
  let types := f.types.map fun t => { t with type := change t.type, ctors := t.ctors.map fun c => { c with type := change c.type } }
  .inductDecl f.levelParams f.numParams types false

def Family.add (f : Family) (env : Kernel.Environment) := _root_.add env (f.declare id)

/-- Changes what is under all the `∀`s. -/
def atResult (e : Expr) (change : Expr → M Expr) : M Expr := do
  match e with
  | .forallE n t b i => return .forallE n t (← atResult b change) i
  | _ => change e

/-- A type for a new field. It puts `self`, a type in `Sort level`, in places both lawful and not. -/
partial def fieldType (self : Expr) (level : Level) : M Expr := do
  let inner ← if (← below 3) == 0 then fieldType self level else pure self
  let u := level.dec.getD .zero
  match ← below 16 with
  | 0 => did "field-self" inner
  | 1 => did "field-positive" (.forallE `n nat (inner.liftLooseBVars 0 1) .default)
  | 2 => did "field-negative" (.forallE `x inner (← pick #[nat, mkConst ``False, self.liftLooseBVars 0 1]) .default)
  | 3 | 4 => did "field-nested" (mkApp (.const (← pick #[``List, ``Array, ``Option, `Sample.Tree, `Sample.Rose, `Sample.Predicate]) [u]) inner)
  | 5 => did "field-pair" (if level.isZero then mkApp2 (mkConst ``And) inner self else mkApp2 (.const ``Prod [.zero, u]) nat inner)
  | 6 => did "field-indexed" (mkApp2 (.const `Sample.Vec [u]) inner (mkRawNatLit 2))
  | 7 => did "field-phantom" (mkApp (.const (if level.isZero then `Sample.PhantomProp else `Sample.Phantom) [level]) inner)
  | 8 => did "field-behind-id" (mkApp2 (.const ``id [level.succ]) (.sort level) inner)
  | 9 => did "field-erased" (.app (.lam `α (.sort level) (← pick #[nat, mkConst ``True, .bvar 0]) .default) inner)
  | 10 => did "field-equation" (mkApp3 (.const ``Eq [level.succ]) (.sort level) inner self)
  | 11 => did "field-sort" (.sort (← anyLevel))
  | 12 => did "field-data" nat
  | 13 => did "field-proof" (mkConst ``True)
  | _ => fieldType (← damage self) level

def damageType (t : InductiveType) : M InductiveType := do
  let level := match t.type.getForallBody with | .sort l => l | _ => .zero
  let inCtor (change : Expr → M Expr) : M InductiveType :=
    return { t with ctors := ← changeOne t.ctors fun c => return { c with type := ← change c.type } }
  match ← below 16 with
  | 0 => return { t with type := ← damage t.type }
  | 1 => return { t with type := ← atResult t.type fun _ => return .sort (← damageLevel level) }
  | 2 => did "universe" { t with type := ← atResult t.type fun _ => return .sort (← pick #[.zero, .imax one .zero, ← anyLevel]) }
  | 3 => did "constructors" { t with ctors := ← pick #[t.ctors.drop 1, t.ctors.reverse, t.ctors.take 1, t.ctors ++ t.ctors.take 1] }
  | 4 | 5 | 6 | 7 | 8 => inCtor damage
  | _ => inCtor (atResult · fun result => return .forallE `new (← fieldType result level) (result.liftLooseBVars 0 1) .default)

def damageFamily (f : Family) : M Family := do
  match ← below 24 with
  | 0 => did "parameters" { f with numParams := ← pick #[f.numParams + 1, f.numParams - 1, 0] }
  | 1 => return { f with levelParams := ← damageLevelParams f.levelParams }
  | 2 => did "types" { f with types := ← pick #[f.types.reverse, f.types.take 1] }
  | _ => return { f with types := ← changeOne f.types damageType }

/-- The constants of a family that Lean rejects, so that its counts give no easy reason to reject it. -/
def Family.unchecked (f : Family) (env : Kernel.Environment) (origin : InductiveVal) : Array ConstantInfo := Id.run do
  let mut constants := #[]
  for t in f.types do
    let numIndices := match ({ f with types := [{ t with ctors := [] }] }.add env).toOption.bind (·.find? t.name) with
      | some (.inductInfo alone) => alone.numIndices
      | _ => t.type.getNumHeadForalls - f.numParams
    let signature (name type) : ConstantVal := { name, type, levelParams := f.levelParams }
    constants := constants.push <| .inductInfo { origin with
      toConstantVal := signature t.name t.type, numParams := f.numParams, numIndices, all := f.types.map (·.name), ctors := t.ctors.map (·.name) }
    for (c, cidx) in t.ctors.zipIdx do
      unless constants.any (·.name == c.name) do
        constants := constants.push <| .ctorInfo
          { signature c.name c.type with induct := t.name, cidx, numParams := f.numParams, numFields := c.type.getNumHeadForalls - f.numParams, isUnsafe := false }
  return constants

def Family.checked (f : Family) (env : Kernel.Environment) : Array ConstantInfo :=
  let first := f.types.head!.name
  let nested := (List.range (env.find? first).get!.inductiveVal!.numNested).map fun i => first.str s!"rec_{i + 1}"
  (f.types.flatMap (fun t => t.name :: t.name.str "rec" :: t.ctors.map (·.name)) ++ nested).toArray.filterMap env.find?

def other (n : Nat) : IO Nat := if n == 0 then pure 1 else pick #[n + 1, n - 1]
def otherList (items : List α) (extra : α) : IO (List α) :=
  if items.isEmpty then pure [extra] else pick #[items.drop 1, items ++ items.take 1, items.drop 1 ++ [extra]]

/-- Damages what Lean's kernel derives. If that is a term, it also returns the term before and after. -/
def damageDerived : ConstantInfo → M (ConstantInfo × Option (Expr × Expr))
  | .inductInfo v => do
    let v ← pick #[{ v with isRec := !v.isRec }, { v with isReflexive := !v.isReflexive }, { v with isUnsafe := true },
      { v with numNested := ← other v.numNested }, { v with numIndices := ← other v.numIndices }, { v with numParams := ← other v.numParams },
      { v with all := ← otherList v.all ``Nat }, { v with ctors := ← otherList v.ctors ``Nat.zero }]
    did "type-metadata" (.inductInfo v, none)
  | .ctorInfo v => do
    let v ← pick #[{ v with cidx := ← other v.cidx }, { v with numFields := ← other v.numFields }, { v with numParams := ← other v.numParams },
      { v with induct := ``Nat }, { v with isUnsafe := true }, { v with levelParams := `extra :: v.levelParams }]
    did "constructor-metadata" (.ctorInfo v, none)
  | .recInfo v => do
    let choice ← below 5
    if choice == 0 then
      let v ← pick #[{ v with k := !v.k }, { v with numParams := ← other v.numParams }, { v with numIndices := ← other v.numIndices },
        { v with numMotives := ← other v.numMotives }, { v with numMinors := ← other v.numMinors }, { v with all := ← otherList v.all ``Nat },
        { v with levelParams := ← otherList v.levelParams `extra }, { v with rules := ← otherList v.rules ⟨``Nat.zero, 0, nat⟩ }]
      return ← did "recursor-metadata" (.recInfo v, none)
    withReader ({ · with levelParams := v.levelParams }) do
      if choice ≤ 2 || v.rules.isEmpty then
        let type ← damage v.type
        return ← did "in-recursor-type" (.recInfo { v with type }, some (v.type, type))
      let i ← below v.rules.length
      let rule := v.rules[i]!
      if (← below 10) == 0 then
        let rule ← pick #[{ rule with nfields := ← other rule.nfields }, { rule with ctor := ``Nat.zero }]
        return ← did "rule-metadata" (.recInfo { v with rules := v.rules.set i rule }, none)
      let rhs ← damage rule.rhs
      did "in-rule" (.recInfo { v with rules := v.rules.set i { rule with rhs } }, some (rule.rhs, rhs))
  | info => return (info, none)

/-- Whether Lean's kernel finds `damaged` well typed, and equal to `derived`. -/
def equivalent (env : Kernel.Environment) (levelParams : List Name) (derived damaged : Expr) : Bool :=
  let wrapped := Environment.ofKernelEnv env
  (do
    let type ← Kernel.check wrapped {} derived
    discard <| add env (.defnDecl { name := `damaged, levelParams, type, value := damaged, hints := .abbrev, safety := .safe })
    Kernel.isDefEq wrapped {} derived damaged) matches .ok true

def familyCase (name : Name) (origin : InductiveVal) (ofDerived : Bool) : M Case := do
  let env := (← read).env.toKernelEnv
  let infos := origin.all.map fun n => (env.find? n).get!.inductiveVal!
  let copy (e : Expr) := e.replace fun
    | .const n ls => if origin.all.contains n then some (.const (name ++ n) ls) else none
    | _ => none
  let types := infos.map fun t => ⟨name ++ t.name, copy t.type, t.ctors.map fun c => ⟨name ++ c, copy (env.find? c).get!.type⟩⟩
  let mut f : Family := ⟨origin.levelParams, origin.numParams, types⟩
  let own := (types.flatMap fun t => t.name :: t.name.str "rec" :: t.ctors.map (·.name)).toArray
  for _ in [:← pick (if ofDerived then #[0, 0, 0, 1] else #[1, 1, 2])] do
    f ← withReader ({ · with own }) (damageFamily f)
  match f.add env with
  | .error _ => return ⟨"inductive", f.unchecked env origin, ← withReader ({ · with own }) (judge f.levelParams f.declare)⟩
  | .ok env =>
    let constants := f.checked env
    unless ofDerived do return ⟨"inductive", constants, "accepted"⟩
    let recursors := (Array.range constants.size).filter (constants[·]! matches .recInfo _)
    let i ← if (← below 3) == 0 then below constants.size else pick recursors
    let (info, terms) ← withReader ({ · with own }) (damageDerived constants[i]!)
    -- Lean's kernel is never given what it derives. A replay derives it again, and refuses any difference.
    let same := terms.any fun (derived, damaged) =>
      byCases info.levelParams #[] fun change => equivalent env info.levelParams (change derived) (change damaged)
    return ⟨"derived", constants.set! i info, if same then "equivalent" else "rejected: not what is derived"⟩

partial def pickSmall (pool : Array ConstantInfo) : IO ConstantInfo := do
  let info ← pick pool
  if (← ((info.value? true).getD info.type).numObjs) < 1000 then return info else pickSmall pool

def main : List String → IO Unit
  | [seed, count, file] => do
    initSearchPath (← findSysroot)
    let imports : Array Import := #[{ module := `Init }, { module := `Samples }]
    let env ← importModules imports {}
    let all := env.constants.map₁.valuesArray.qsort (·.name.lt ·.name)
    let pools (keep : ConstantInfo → Bool) :=
      let (samples, rest) := (all.filter fun c => keep c && !c.isUnsafe && !c.isPartial).partition ((`Sample).isPrefixOf ·.name)
      (rest, samples)
    let (definitions, sampleDefinitions) := pools (·.hasValue true)
    let (types, sampleTypes) := pools fun c => c.isInductive && !c.name.isInternal
    let sampleTheorems := sampleDefinitions.filter fun c => c.name.getNumParts == 2
    let names := all.map (·.name)
    IO.setRandSeed seed.toNat!
    let mut constants := #[]
    for i in [:count.toNat!] do
      let name := Name.mkSimple s!"case{i}"
      let origin ← pickSmall (← pick #[definitions, definitions, definitions, definitions, sampleDefinitions, sampleTheorems, types, types, sampleTypes, sampleTypes])
      let make : M Case := match origin with
        | .inductInfo v => do familyCase name v ((← below 3) == 0)
        | _ => definitionCase name origin
      let (case, done) ← (make.run { env, names, levelParams := origin.levelParams }).run #[]
      constants := constants ++ case.constants
      IO.println s!"{case.constants.size}\t{case.kind}\t{origin.name}\t{" ".intercalate done.toList}\t{case.verdict}"
    saveModuleData file `Cases { isModule := false, imports, constNames := constants.map (·.name), constants, extraConstNames := #[], entries := #[] }
  | _ => throw (.userError "usage: SEED COUNT FILE")
