-- Returns the id of the order that a buyer has claimed, or an empty string.
-- KEYS: sale. ARGV: claim prefix, buyer.
local sale = redis.call('HMGET', KEYS[1], 'state', 'epoch')
if sale[1] ~= 'open' then
  return redis.error_reply('the sale is being rebuilt')
end
return redis.call('GET', ARGV[1] .. sale[2] .. ':' .. ARGV[2]) or ''
