prelude
/-! Without `Init`, the name of `panic!`'s function can mean something that depends on the message. -/
inductive Bare.Bit : Type | off | on
inductive Bare.Holds : Bare.Bit → Prop | intro (b : Bare.Bit) : Bare.Holds b
noncomputable def panicWithPosWithDecl (_a _b _c _d _e _f message : Bare.Bit) : Bare.Bit := message
theorem Bare.notPanic : Bare.Holds (panicWithPosWithDecl .off .off .off .off .off .off .on) := .intro _
