import Formal.Inspector.Replay
/-!
After an edit, the kernel need not be asked again about a declaration that it accepted in an earlier
audit, if that declaration and all that it reaches, proofs included, are equal to what they were then.
The client vouches that the modules import each other as they did, and says which have changed.
-/
namespace Formal.Inspector
open Lean

/-- For each module that changed, or whose imports did: the declarations that the kernel accepted before. -/
abbrev Earlier := Std.HashMap Nat (Std.HashMap Name ConstantInfo)

private def sameDeclaration : ConstantInfo → ConstantInfo → Bool
  | .thmInfo a, .thmInfo b => a == b
  | .defnInfo a, .defnInfo b => a == b
  | .opaqueInfo a, .opaqueInfo b => a == b
  | .axiomInfo a, .axiomInfo b => a == b
  | a, b => sameGenerated a b

/-- Whether a component is as it was, given the `intact` nodes beneath it. -/
def Earlier.isIntact (earlier : Earlier) (world : World) (intact : Std.HashSet Nat) (edges : Array (Option (Array Nat))) (members : Array Nat) : Bool :=
  members.all fun node => earlier[world.moduleOf[node]!]?.any fun accepted =>
    accepted[(world.info node).name]?.any fun before =>
      (edges[node]!.getD #[]).all (fun target => !earlier.contains world.moduleOf[target]! || intact.contains target || members.contains target) &&
        sameDeclaration before (world.info node)

end Formal.Inspector
