import Formal.Inspector.World
/-! What one declaration refers to. This loop is most of a walk's time. -/
namespace Formal.Inspector
open Lean

/-- The terms of a declaration. -/
def termsOf : ConstantInfo → Array Expr
  | .defnInfo { type, value, .. } | .thmInfo { type, value, .. } | .opaqueInfo { type, value, .. } => #[type, value]
  | .recInfo { type, rules, .. } => rules.foldl (·.push ·.rhs) #[type]
  | info => #[info.type]

/-- The declarations that a declaration stands or falls with, besides those in its terms. -/
def relativesOf : ConstantInfo → List Name
  | .inductInfo type => type.ctors ++ type.all
  | .ctorInfo constructor => [constructor.induct]
  | .recInfo recursor => recursor.all
  | _ => []

/-- The edge for a name that the module's imports do not declare. -/
def unresolved : Nat := 0x7fffffff

@[inline] private def link (world : World) (module : Module) (name : Name) (table : Array Nat) : Array Nat :=
  let size := table.size
  let table := world.resolveInto module name table
  if table.size == size then table.push unresolved else table

/-
All state lives in one array of small numbers, so that a visit allocates nothing. Slots 0 to `mask`
are a hash set of the addresses visited, each tagged with `epoch`, which empties the set for the next
declaration. Slot `mask + 1` counts the room left in it. The edges found are pushed after that.
-/

/-- The slot that holds `key`, else the free one where it belongs. -/
private unsafe def probe (table : @& Array Nat) (mask key slot : USize) : USize :=
  let held := (table.uget slot lcProof).toUSize
  if held == key || (held ^^^ key) >>> 45 != 0 then slot else probe table mask key ((slot + 1) &&& mask)

private unsafe def visit (world : @& World) (module : @& Module) (mask epoch : USize) (e : @& Expr) (table : Array Nat) : Array Nat :=
  match e with
  | .bvar _ | .fvar _ | .mvar _ | .sort _ | .lit _ => table
  | _ =>
    let address := ptrAddrUnsafe e >>> 3
    let key := address ||| (epoch <<< 45)
    let slot := probe table mask key (((address.toUInt64 * 0x9E3779B97F4A7C15) >>> 32).toUSize &&& mask)
    let room := table.uget (mask + 1) lcProof
    if (table.uget slot lcProof).toUSize == key || room == 0 then table else
    let table := (table.uset slot key.toNat lcProof).uset (mask + 1) (room - 1) lcProof
    match e with
    | .app f a => visit world module mask epoch f (visit world module mask epoch a table)
    | .lam _ type body _ | .forallE _ type body _ => visit world module mask epoch body (visit world module mask epoch type table)
    | .letE _ type value body _ =>
      visit world module mask epoch body (visit world module mask epoch value (visit world module mask epoch type table))
    | .mdata _ inner => visit world module mask epoch inner table
    | .proj type _ inner => visit world module mask epoch inner (link world module type table)
    | .const name _ => link world module name table
    | _ => table

/-- The edges of each node. There must be fewer than 2¹⁶ nodes. -/
unsafe def edgesOf (world : World) (nodes : Array Nat) : Array (Array Nat) := Id.run do
  let mut slots := 2048
  let mut table := Array.replicate (slots + 1) 0
  let mut results := Array.emptyWithCapacity nodes.size
  while results.size < nodes.size do
    let node := nodes[results.size]!
    let module := world.home node
    table := (table.shrink (slots + 1)).set! slots (slots / 2)
    for term in termsOf (world.info node) do
      table := visit world module (slots - 1).toUSize (results.size + 1).toUSize term table
    if table[slots]! == 0 then
      slots := slots * 4
      table := Array.replicate (slots + 1) 0
    else
      for name in relativesOf (world.info node) do table := link world module name table
      results := results.push (table.extract (slots + 1))
  return results

end Formal.Inspector
