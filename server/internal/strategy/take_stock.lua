-- Takes stock if there is enough, and otherwise gives the buyer's claim back.
-- KEYS: stock, claim. ARGV: quantity. Returns whether it was taken, and the stock left.
local stock = tonumber(redis.call('GET', KEYS[1]) or 0)
if stock < tonumber(ARGV[1]) then
  redis.call('DEL', KEYS[2])
  return {0, stock}
end
return {1, redis.call('DECRBY', KEYS[1], ARGV[1])}
