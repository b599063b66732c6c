-- Appended to imports of Lean and of a package: prints, one JSON object a line, each written
-- public theorem under the module `root`, with its statement as Lean prints it with nothing open.
run_meta do
  let env ← Lean.getEnv
  for module in env.header.moduleNames, data in env.header.moduleData do
    if root.isPrefixOf module then
      for info in data.constants do
        if info matches .thmInfo _ && !info.name.isInternalDetail && (← Lean.findDeclarationRangesCore? info.name).isSome then
          IO.println <| Lean.Json.compress <| .mkObj [("name", toString info.name), ("module", toString module),
            ("statement", toString (← Lean.Meta.ppExpr info.type))]
