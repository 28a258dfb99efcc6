-- Decides a batch of orders. More ARGV: 'window' to check the opening hours or 'any' not to, then the orders.
-- Returns the stock left and the answers.
if not ready then
  return {-1, string.rep('u', (#ARGV - 4) / 3)}
end
local answers = decide(ARGV, 5, selling or ARGV[4] == 'any')
return {left, table.concat(answers)}
