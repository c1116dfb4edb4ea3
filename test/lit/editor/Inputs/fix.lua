-- Does in Neovim what a user would: waits for the warning, takes the first quick fix, and saves.

local function await(what, condition)
  assert(vim.wait(200000, condition, 20), "timed out waiting for " .. what)
end

local succeeded, problem = pcall(function()
  local client = vim.lsp.start_client({ cmd = { "warpfit-lsp" }, root_dir = vim.fn.getcwd() })
  vim.lsp.buf_attach_client(0, client)
  await("the warning", function() return #vim.diagnostic.get(0) > 0 end)
  local warning = vim.diagnostic.get(0)[1]
  assert(warning.message:find("32-way bank conflict", 1, true), warning.message)

  vim.api.nvim_win_set_cursor(0, { warning.lnum + 1, warning.col })
  vim.ui.select = function(actions, _, choose) choose(actions[1]) end
  vim.lsp.buf.code_action()
  await("the fix", function() return vim.bo.modified end)
  await("the warning to go", function() return #vim.diagnostic.get(0) == 0 end)
  vim.cmd("write")
end)
io.stderr:write(problem or "")
vim.cmd(succeeded and "quit" or "cquit")
