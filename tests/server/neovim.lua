-- Uses the server as a person would, and writes what it saw to seen.json. It runs after the set-up in the docs.
local function wait(condition)
  assert(vim.wait(60000, condition, 20), "timed out")
end

local seen = {}
vim.cmd.edit("main.py")
wait(function() return #vim.diagnostic.get(0) > 0 end)
local diagnostic = vim.diagnostic.get(0)[1]
seen.code = diagnostic.code
seen.underlined = vim.api.nvim_buf_get_text(0, diagnostic.lnum, diagnostic.col, diagnostic.end_lnum, diagnostic.end_col, {})

vim.api.nvim_win_set_cursor(0, { diagnostic.lnum + 1, diagnostic.col })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
wait(function() return #vim.diagnostic.get(0, { lnum = 6 }) > 0 end)
seen.fixed = vim.api.nvim_get_current_line()
seen.related = vim.tbl_map(function(each) return each.message end, vim.diagnostic.get(0)[1].user_data.lsp.relatedInformation)

vim.cmd([[5substitute/gpu/cpu/]])
local function hints()
  return vim.tbl_map(function(each) return each.inlay_hint.label end, vim.lsp.inlay_hint.get({ bufnr = 0 }))
end
wait(function() return #vim.diagnostic.get(0) == 0 and hints()[2] == "CPU:0" end)
seen.hints = hints()

vim.api.nvim_win_set_cursor(0, { 6, 4 })
vim.lsp.buf.hover()
wait(function() return vim.b.lsp_floating_preview ~= nil end)
seen.hover = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview), 0, 1, true)[1]

vim.fn.writefile({ 'devices = "cpu=1"', 'tensorflow = "3"' }, "placelint.toml")
wait(function() return #vim.diagnostic.get(0) > 0 end)
seen.reloaded = vim.diagnostic.get(0)[1].message

vim.fn.writefile({ vim.json.encode(seen) }, "seen.json")
