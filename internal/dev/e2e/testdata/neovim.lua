-- An author's session, run by TestNeovim. An error ends it with status 1.
local limit = 240000

local function await(what, get, want)
  if not vim.wait(limit, function() return get() == want end, 10) then
    error(("%s: got %q, not %q"):format(what, get(), want))
  end
end

local function joined(items, describe)
  local lines = vim.tbl_map(describe, items)
  table.sort(lines)
  return table.concat(lines, "; ")
end

-- Neovim counts columns in bytes, so the marked text is right only if the server counted 𝔽 as two.
local function diagnostics()
  return joined(vim.diagnostic.get(0), function(d)
    local marked = vim.api.nvim_buf_get_text(0, d.lnum, d.col, d.end_lnum, d.end_col, {})[1]
    return ("%s %s %s"):format(marked, d.code, d.source)
  end)
end

local function hints()
  return joined(vim.lsp.inlay_hint.get({ bufnr = 0 }), function(hint) return hint.inlay_hint.label end)
end

local function hover()
  for _, window in ipairs(vim.api.nvim_list_wins()) do
    if vim.api.nvim_win_get_config(window).relative ~= "" then
      return vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, 1, false)[1]
    end
  end
  return ""
end

vim.cmd.edit("P.lean")
await("hints", hints, "ok (no row) · no axiom; ok · no axiom")
vim.fn.search("top")
vim.lsp.buf.hover()
await("hover", hover, "**formal** `top`: ok")
vim.cmd.fclose()

vim.cmd("1substitute/by decide/sorry/")
await("unsaved", diagnostics, "sorry ProofHoleAssumption formal (provisional); top ProofHoleAssumption formal (provisional)")
vim.cmd.write()
await("saved", diagnostics, "sorry ProofHoleAssumption formal; top ProofHoleAssumption formal")

vim.cmd.edit("inventory.toml")
await("the row", diagnostics, '[constant."top"] ProofHoleAssumption formal')
await("attach", function() return #vim.lsp.get_clients({ bufnr = 0 }) end, 1)
vim.lsp.buf.definition()
await("definition", function() return vim.fn.expand("%:t") .. " " .. vim.fn.expand("<cword>") end, "P.lean top")

local client = vim.lsp.get_clients({ name = "formal" })[1]
client:stop()
await("exit", function() return #vim.lsp.get_clients() end, 0)
print("every step passed")
