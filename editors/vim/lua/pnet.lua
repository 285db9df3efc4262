-- Starts `pnet lsp` for .pnet buffers, in Neovim 0.7 and later: require("pnet").setup()
local M = {}

local function attach(config, buffer)
  if vim.lsp.start then
    return vim.lsp.start(config)
  end
  if not (M.client and vim.lsp.get_client_by_id(M.client)) then
    M.client = vim.lsp.start_client(config)
  end
  if M.client then
    vim.lsp.buf_attach_client(buffer, M.client)
    vim.bo[buffer].omnifunc = "v:lua.vim.lsp.omnifunc"
  end
end

-- Neovim does not watch files everywhere, and a sheet is often saved by another program.
local function report_changes()
  for _, client in ipairs((vim.lsp.get_clients or vim.lsp.get_active_clients)()) do
    if client.name == M.name then
      client.rpc.notify("workspace/didChangeWatchedFiles", { changes = {} })
    end
  end
end

-- `options` go to Neovim's client, and can replace any of these.
function M.setup(options)
  local group = vim.api.nvim_create_augroup("pnet", {})
  M.name = options and options.name or "pnet"
  vim.api.nvim_create_autocmd({ "BufWritePost", "FocusGained" }, {
    group = group,
    callback = report_changes,
  })
  vim.api.nvim_create_autocmd("FileType", {
    group = group,
    pattern = "pnet",
    callback = function(event)
      local defaults = { name = "pnet", cmd = { "pnet", "lsp" }, root_dir = vim.fn.getcwd() }
      if vim.bo[event.buf].buftype == "" then
        attach(vim.tbl_extend("force", defaults, options or {}), event.buf)
      end
    end,
  })
end

return M
