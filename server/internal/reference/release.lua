-- Frees the buyers and the stock of orders that have ended, or will never be stored. Deleting the claim ensures that
-- this happens once.
-- KEYS: sale, stock. ARGV: claim prefix, epoch, then the id and the buyer of each order.
-- Returns 0, having done nothing, if Redis is at another epoch.
if redis.call('HGET', KEYS[1], 'epoch') ~= ARGV[2] or redis.call('EXISTS', KEYS[2]) == 0 then
  return 0
end
for i = 3, #ARGV, 2 do
  local key = ARGV[1] .. ARGV[2] .. ':' .. ARGV[i + 1]
  local order = cjson.decode(redis.call('GET', key) or '{}')
  if order.id == ARGV[i] then
    redis.call('DEL', key)
    redis.call('INCRBY', KEYS[2], string.format('%d', order.quantity))
  end
end
return 1
