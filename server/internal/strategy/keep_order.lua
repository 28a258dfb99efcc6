-- Takes stock for a buyer who has none yet, and keeps the order in a list.
-- KEYS: stock, buyers, orders. ARGV: buyer, quantity, order.
-- Returns 1 won, 0 too little or -1 duplicate, and the stock left.
local stock = tonumber(redis.call('GET', KEYS[1]) or 0)
if stock < tonumber(ARGV[2]) then
  return {0, stock}
end
if redis.call('SADD', KEYS[2], ARGV[1]) == 0 then
  return {-1, stock}
end
redis.call('RPUSH', KEYS[3], ARGV[3])
return {1, redis.call('DECRBY', KEYS[1], ARGV[2])}
