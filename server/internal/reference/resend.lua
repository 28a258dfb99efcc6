-- Sends the orders that buyers have claimed to the ledger again, each at most once a second. The ledger knows an order
-- by its id, so no second one can come of it. ARGV goes on: the buyers. Returns their claims, or empty strings.
if not ready then
  return redis.error_reply('the sale is being rebuilt')
end
local found, due = {}, {}
for i = 4, #ARGV do
  local order = redis.call('GET', claims .. ARGV[i])
  if order and redis.call('SET', ARGV[2] .. 'resent:' .. ARGV[i], 1, 'NX', 'PX', 1000) then
    due[#due + 1] = order
  end
  found[#found + 1] = order or ''
end
if #due > 0 then
  send(due)
end
return found
