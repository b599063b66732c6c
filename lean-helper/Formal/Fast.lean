import Formal.Fast.Isolate
import Formal.Reader.Server
/-! The helper as native code, which never needs a second import. -/
open Formal

unsafe def main (args : List String) : IO UInt32 :=
  Reader.run { Fast.loader with prepare := fun ids => Fast.withoutConstantList ∘ Fast.withPrivateAccess ids, isolate := some Reader.Setting.hideUnimported } args
