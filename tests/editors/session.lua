-- An author's session in Neovim, through Neovim's own client. It writes what it saw to seen.json.
local seen = {}
local PATIENCE = 30000

local function await(what, condition)
  assert(vim.wait(PATIENCE, condition, 5), "waited in vain for " .. what)
end

local function client()
  return (vim.lsp.get_clients or vim.lsp.get_active_clients)()[1]
end

local function lines(buffer)
  return vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, true)
end

local function go_to(pattern)
  vim.cmd("normal! gg0")
  assert(vim.fn.search(pattern, "cW") > 0, "there is no " .. pattern)
end

local function ask(method, more)
  local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), more or {})
  local _, response = next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, PATIENCE))
  return assert(response.result, method .. " gave " .. vim.inspect(response))
end

local function await_diagnostics(count)
  await(count .. " diagnostics", function()
    return #vim.diagnostic.get(0) == count
  end)
  return vim.diagnostic.get(0)
end

local function field_of_each(list, field)
  return vim.tbl_map(function(entry)
    return entry[field]
  end, list)
end

local function mend_mistake()
  local mistake = await_diagnostics(1)[1]
  seen.underlined = lines()[mistake.lnum + 1]:sub(mistake.col + 1, mistake.end_col)
  vim.api.nvim_win_set_cursor(0, { mistake.lnum + 1, mistake.col })
  vim.ui.select = function(actions, _, choose)
    choose(actions[1])
  end
  vim.lsp.buf.code_action()
  await_diagnostics(0)
end

local function type_and_complete()
  go_to("states")
  vim.cmd("normal! obeta = [")
  await("a word on the open bracket", function()
    return vim.inspect(vim.diagnostic.get(0)):find("never closed")
  end)
  vim.cmd("set virtualedit=onemore | normal! $l")
  local items = ask("completion").items
  seen.completions = field_of_each(items, "label")
  vim.lsp.util.apply_text_edits({ items[1].textEdit }, vim.api.nvim_get_current_buf(), "utf-16")
  vim.cmd("normal! A1,Partial:0]")
  await_diagnostics(0)
end

local function read()
  go_to("Essay")
  seen.hover = ask("hover").contents.value
  local range = { start = { line = 0, character = 0 }, ["end"] = { line = 99, character = 0 } }
  seen.hints = field_of_each(ask("inlayHint", { range = range }), "label")
  seen.symbols = field_of_each(ask("documentSymbol"), "name")
end

local function rename_and_format()
  go_to("Reading")
  seen.references = #ask("references", { context = { includeDeclaration = true } })
  vim.lsp.buf.rename("Lësen")
  await("the rename", function()
    return lines()[1]:find("Lësen")
  end)
  local format = vim.lsp.buf.format or vim.lsp.buf.formatting_sync
  format({ timeout_ms = PATIENCE }, PATIENCE)
  go_to("Lësen")
  vim.lsp.buf.definition()
  await("the jump", function()
    return vim.fn.expand("%:t") == "main.pnet"
  end)
  seen.definition = vim.fn.expand("<cword>")
  vim.cmd("wall")
end

local function mend_a_sheet()
  vim.cmd("edit bank.pnet")
  local model = vim.api.nvim_get_current_buf()
  seen.echo = await_diagnostics(1)[1].message:match("^%S+")
  vim.cmd("split bank.csv | %s/Unknown/1/ | write")
  await("the saved sheet", function()
    return #vim.diagnostic.get(model) == 0
  end)
end

local function run()
  require("pnet").setup({
    flags = { debounce_text_changes = 0 }, -- or a request could overtake another buffer's change
    on_exit = function(status)
      seen.status = status
    end,
  })
  vim.cmd("edit " .. vim.fn.fnameescape("parts ü/items.pnet"))
  mend_mistake()
  type_and_complete()
  read()
  rename_and_format()
  mend_a_sheet()
  local running = client()
  if vim.fn.has("nvim-0.11") == 1 then
    running:stop()
  else
    running.stop()
  end
  await("the server's exit", function()
    return seen.status
  end)
end

seen.failure = select(2, xpcall(run, debug.traceback))
vim.fn.writefile({ vim.json.encode(seen) }, "seen.json")
vim.cmd("qall!")
