-- Takes stock if there is enough, and otherwise gives the buyer's claim back.
-- KEYS: stock, units sold, claim. ARGV: quantity. Returns whether it was taken, and the stock left.
local stock = tonumber(redis.call('GET', KEYS[1]) or 0)
if stock < tonumber(ARGV[1]) then
  redis.call('DEL', KEYS[3])
  return {0, stock}
end
redis.call('INCRBY', KEYS[2], ARGV[1])
return {1, redis.call('DECRBY', KEYS[1], ARGV[1])}
