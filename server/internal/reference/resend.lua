-- Sends the order that a buyer has claimed to the ledger again, at most once a second. The ledger identifies an order
-- by its id, so this cannot make a second order.
-- More ARGV: the buyer. Returns the claim, or an empty string.
if not ready then
  return redis.error_reply('the sale is being rebuilt')
end
local order = redis.call('GET', claims .. ARGV[4])
if order and redis.call('SET', ARGV[2] .. 'resent:' .. ARGV[4], 1, 'NX', 'PX', 1000) then
  send({order})
end
return order or ''
