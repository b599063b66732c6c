import Formal.Inspector.Earlier
/-!
Footprints: one walk, shared by all requests.

It finds the edges of all that the roots reach, in parallel; orders the strongly connected
components, since an inductive type and its constructors form a cycle; replays them, in parallel;
and gives each node the union of the causes beneath it. No step recurses along edges.
-/
namespace Formal.Inspector
open Lean

inductive CauseKind
  | «axiom»
  /-- A declaration that uses `sorryAx` itself. -/
  | hole
  | rejected
  /-- A declaration that has the kernel run compiled code, which the inspector cannot do. -/
  | evaluates
  /-- A declaration whose name another, different one also has. -/
  | contested
  deriving BEq, Inhabited

/-- A node and a `CauseKind`, packed. -/
abbrev Cause := Nat
def Cause.of (node : Nat) (kind : CauseKind) : Cause := node * 8 + kind.ctorIdx
def Cause.node (cause : Cause) : Nat := cause / 8
def Cause.kind (cause : Cause) : CauseKind := #[.axiom, .hole, .rejected, .evaluates, .contested][cause % 8]!

/-- Few distinct sets of causes occur, so each is kept once and known by its number. Number 0 is empty. -/
structure CauseSets where
  sets : Array (Array Cause) := #[#[]]
  ids : Std.HashMap (Array Cause) Nat := {(#[], 0)}
  unions : Std.HashMap (Nat × Nat) Nat := {}
  deriving Inhabited

def CauseSets.intern (s : CauseSets) (sorted : Array Cause) : Nat × CauseSets :=
  match s.ids[sorted]? with
  | some id => (id, s)
  | none => (s.sets.size, { s with sets := s.sets.push sorted, ids := s.ids.insert sorted s.sets.size })

def CauseSets.union (s : CauseSets) (a b : Nat) : Nat × CauseSets :=
  match s.unions[(a, b)]? with
  | some id => (id, s)
  | none =>
    let (id, s) := s.intern (s.sets[a]!.toList.merge s.sets[b]!.toList).toArray.eraseReps
    (id, { s with unions := s.unions.insert (a, b) id })

structure Walk where
  world : World
  kernel : Thunk Kernel
  envs : IO.Ref (Std.HashMap Nat Kernel.Environment)
  edges : IO.Ref (Array (Option (Array Nat)))
  /-- The number of each settled node's set of causes. -/
  footprints : IO.Ref (Array (Option Nat))
  causes : IO.Ref CauseSets
  rejections : IO.Ref (Std.HashMap Nat String)
  /-- What a node is by its name alone, and what using a node makes of the user. -/
  inherent : Std.HashMap Nat CauseKind
  conferred : Std.HashMap Nat CauseKind
  earlier : Earlier := {}
  /-- The nodes of changed modules that are as they were in the earlier audit, with all beneath them. -/
  intact : IO.Ref (Std.HashSet Nat)

unsafe def Walk.new (world : World) : IO Walk := do
  let empty ← Compat.emptyKernelEnv
  let named (names : List Name) := names.flatMap fun name =>
    world.index[name]?.elim [] fun first => (world.copies.getD first #[first]).toList
  -- Lean refuses to import two different declarations of one name, but the module system can hide one.
  let contested := world.copies.values.flatMap fun copies =>
    let differ (a b : Nat) := a < b && !((world.home a).toolchain && (world.home b).toolchain) && !World.interchangeable (world.info a) (world.info b)
    let meet (a b : Nat) := world.modules.any fun module => module.canSee world.moduleOf[a]! && module.canSee world.moduleOf[b]!
    if copies.any fun a => copies.any fun b => differ a b && meet a b then copies.toList else []
  let primitives := (named Compat.kernelPrimitives).filter fun node => (world.home node).replay && !(world.home node).toolchain
  let evaluators := if (named [`Lean.trustCompiler]).isEmpty then [] else (named Compat.kernelEvaluators).filter (world.home · |>.toolchain)
  let holes := (named [``sorryAx]).filter (world.info · matches .axiomInfo _)
  return {
    world, envs := ← IO.mkRef {}, causes := ← IO.mkRef {}, intact := ← IO.mkRef {}
    kernel := persistentThunk fun _ => Kernel.of world empty
    edges := ← IO.mkRef (.replicate world.infos.size none)
    footprints := ← IO.mkRef (.replicate world.infos.size none)
    rejections := ← IO.mkRef <| .ofList <| primitives.map (·, "the kernel has its own meaning for this name, so only Lean's library may declare it")
    inherent := .ofList (contested.map (·, .contested))
    conferred := .ofList (holes.map (·, .hole) ++ evaluators.map (·, .evaluates)) }

namespace Walk

unsafe def envOf (walk : Walk) (node : Nat) : IO Kernel.Environment := do
  let id := walk.world.moduleOf[node]!
  if let some env := (← walk.envs.get)[id]? then return env
  let env ← Runtime.markPersistent (walk.kernel.get.envOf walk.world (walk.world.home node))
  walk.envs.modify (·.insert id env)
  return env

def reject (walk : Walk) (node : Nat) (reason : String) : IO Unit :=
  walk.rejections.modify (·.insertIfNew node reason)

private unsafe def record (walk : Walk) (node : Nat) (edges : Array Nat) : IO (Array Nat) := do
  let module := walk.world.home node
  let info := walk.world.info node
  if !module.toolchain && info.name != module.data.constNames[node - module.firstNode]! then
    walk.reject node "it is stored under another name than its own"
  let edges ← if !edges.contains unresolved then pure edges else
    let used := (termsOf info).flatMap (·.getUsedConstants) ++ relativesOf info
    let name := (used.find? (walk.world.resolve module · |>.isEmpty)).getD .anonymous
    unless provesNothing info do walk.reject node s!"it uses `{name}`, which its module's imports do not declare"
    pure (edges.filter (· != unresolved))
  walk.edges.modify (·.set! node (some edges))
  return edges

unsafe def edgesAt (walk : Walk) (node : Nat) : IO (Array Nat) := do
  if let some edges := (← walk.edges.get)[node]! then return edges
  walk.record node (edgesOf walk.world #[node])[0]!

/-- Finds the edges of every unsettled node that the roots reach. -/
private unsafe def expand (walk : Walk) (roots : Array Nat) : IO Unit := do
  let footprints ← walk.footprints.get
  let mut queued := ByteArray.mk (.replicate footprints.size 0)
  let mut found := #[roots]
  while !found.isEmpty do
    let mut frontier := #[]
    for edges in found do
      for node in edges do
        if queued[node]! == 0 && footprints[node]!.isNone then
          queued := queued.set! node 1
          frontier := frontier.push node
    -- Neighbours in a module share subterms, and so cache lines.
    let chunks := chunksOf 256 frontier.qsort
    let world := walk.world
    let tasks := chunks.map fun chunk => if chunks.size == 1 then .pure (edgesOf world chunk) else Task.spawn fun _ => edgesOf world chunk
    found := #[]
    for chunk in chunks, task in tasks do
      for node in chunk, edges in task.get do
        found := found.push (← walk.record node edges)

/-- Tarjan's algorithm. Returns the unsettled components, each after all that it reaches,
and for each root how many of them must be done before it. -/
private def components (edges : Array (Option (Array Nat))) (footprints : Array (Option Nat)) (roots : Array Nat) :
    Array (Array Nat) × Array Nat := Id.run do
  let finished := unresolved
  -- 0 before a visit; then the lowest position on `stack` that the node is known to reach, from 1.
  let mut low := Array.replicate edges.size 0
  let mut (stack, order, needed) := (#[], #[], #[])
  -- Three numbers for each node being visited: the node, its position, its next edge.
  let mut frames : Array Nat := #[]
  for root in roots do
    if low[root]! == 0 && footprints[root]!.isNone then
      stack := stack.push root
      low := low.set! root 1
      frames := frames.push root |>.push 1 |>.push 0
    while !frames.isEmpty do
      let top := frames.size - 3
      let (node, position, next) := (frames[top]!, frames[top + 1]!, frames[top + 2]!)
      if let some target := (edges[node]!.getD #[])[next]? then
        if low[target]! == 0 && footprints[target]!.isNone then
          stack := stack.push target
          low := low.set! target stack.size
          frames := frames.push target |>.push stack.size |>.push 0
        else
          if low[target]! != 0 then low := low.set! node (min low[node]! low[target]!)
          frames := frames.set! (top + 2) (next + 1)
      else
        frames := frames.shrink top
        if low[node]! == position then
          let members := stack.extract (position - 1)
          stack := stack.shrink (position - 1)
          for member in members do low := low.set! member finished
          order := order.push (if members.size == 1 then members else members.qsort)
    needed := needed.push order.size
  return (order, needed)

/-- Only the members of one inductive family may refer to each other. -/
private def isCircular (world : World) (edges members : Array Nat) : Bool :=
  let first := members[0]!
  (members.size > 1 || edges.contains first) && !members.all (provesNothing <| world.info ·) &&
    !members.all fun node => !(world.family node).isEmpty && world.family node == world.family first &&
      world.moduleOf[node]! == world.moduleOf[first]!

private def conclude (walk : Walk) (edges : Array (Option (Array Nat))) (members : Array Nat) : IO Unit := do
  let rejections ← walk.rejections.get
  let mut sets ← walk.causes.swap default
  let mut footprints ← walk.footprints.swap #[]
  let mut (id, own) := (0, #[])
  for node in members do
    if walk.world.info node matches .axiomInfo _ then own := own.push (Cause.of node .axiom)
    if rejections.contains node then own := own.push (Cause.of node .rejected)
    if let some kind := walk.inherent[node]? then own := own.push (Cause.of node kind)
    for target in edges[node]!.getD #[] do
      let theirs := footprints[target]!.getD 0
      -- Every node that confers something rests on an axiom.
      if theirs != 0 then
        if let some kind := walk.conferred[target]? then
          if kind == .hole || !(walk.world.home node).toolchain then own := own.push (Cause.of node kind)
        if id == 0 then id := theirs else if theirs != id then (id, sets) := sets.union id theirs
  unless own.isEmpty do
    let (ownId, grown) := sets.intern own.qsort.eraseReps
    (id, sets) := grown.union id ownId
  for node in members do footprints := footprints.set! node (some id)
  walk.footprints.set footprints
  walk.causes.set sets

/-- Settles the roots in order, and calls `ready` with the index of each as soon as it is. -/
unsafe def settle (walk : Walk) (roots : Array Nat) (ready : Nat → IO Unit) (progress : Nat → Nat → IO Unit) : IO Unit := do
  let world := walk.world
  if (← roots.allM fun root => return (← walk.footprints.get)[root]!.isSome) then
    return ← (Array.range roots.size).forM ready
  walk.expand roots
  let edges ← walk.edges.get
  let (order, needed) := components edges (← walk.footprints.get) roots
  let mut jobs := #[]
  for members in order, position in [:order.size] do
    let first := members[0]!
    let used := edges[first]!.getD #[]
    if isCircular world used members then
      let names := (members.extract 0 8).toList.map fun node => s!"`{(world.info node).name}`"
      walk.reject first s!"it is circular, through {", ".intercalate names}"
    else if walk.earlier.isIntact world (← walk.intact.get) edges members then
      walk.intact.modify (·.insertMany members)
    else if (world.home first).replay && !(members.size == 1 && used.any (walk.conferred[·]? == some .evaluates)) then
      jobs := jobs.push (position, members, ← walk.envOf first)
  let cursor ← IO.mkRef (0, 0)
  let concludeUpTo (limit : Nat) : IO Unit := do
    let mut (position, root) ← cursor.get
    repeat
      while root < roots.size && needed[root]! ≤ position do
        ready root
        root := root + 1
      if position ≥ limit then break
      walk.conclude edges order[position]!
      position := position + 1
    cursor.set (position, root)
  inParallel jobs 24 (fun (_, members, env) => replay world env members) fun (position, members, _) refusal => do
    if let some reason := refusal then walk.reject members[0]! reason
    concludeUpTo (position + 1)
    if position % 64 == 0 then progress position order.size
  concludeUpTo order.size

def footprint (walk : Walk) (node : Nat) : IO (Array Cause) := do
  return (← walk.causes.get).sets[(← walk.footprints.get)[node]!.getD 0]!

/-- A shortest path from `root` to a cause in its footprint. -/
unsafe def path (walk : Walk) (root : Nat) (cause : Cause) : IO (List Nat) := do
  let mut parents : Std.HashMap Nat Nat := {(root, root)}
  let mut (queue, next) := (#[root], 0)
  while next < queue.size && !parents.contains cause.node do
    let node := queue[next]!
    next := next + 1
    for target in ← walk.edgesAt node do
      unless parents.contains target do
        -- Beneath a node that an earlier run settled, footprints may be unknown.
        if (← walk.footprints.get)[target]!.isNone || (← walk.footprint target).binSearchContains cause (· < ·) then
          parents := parents.insert target node
          queue := queue.push target
  let mut path := [cause.node]
  while path.head! != root do path := parents.getD path.head! root :: path
  return path

end Walk
end Formal.Inspector
