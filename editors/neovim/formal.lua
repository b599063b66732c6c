-- Neovim 0.11 or later. Save this as ~/.config/nvim/plugin/formal.lua.
vim.lsp.config("formal", {
  cmd = { "formal", "lsp", "--show", "hint" },
  filetypes = { "lean", "toml" },
  root_dir = function(buffer, attach)
    local name = vim.fs.basename(vim.api.nvim_buf_get_name(buffer))
    local root = vim.fs.root(buffer, { "lakefile.toml", "lakefile.lean" })
    if root and (vim.bo[buffer].filetype == "lean" or name == "inventory.toml") then
      attach(root)
    end
  end,
  on_attach = function(_, buffer)
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end,
})
vim.lsp.enable("formal")
