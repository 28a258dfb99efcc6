-- Frees the buyer and the stock of an order that will never be stored. The claim's id makes it happen once.
-- KEYS: sale, stock. ARGV: claim prefix, epoch, order id, buyer, quantity.
local claim = ARGV[1] .. ARGV[2] .. ':' .. ARGV[4]
if redis.call('HGET', KEYS[1], 'epoch') == ARGV[2] and redis.call('GET', claim) == ARGV[3] then
  redis.call('DEL', claim)
  redis.call('INCRBY', KEYS[2], ARGV[5])
end
return 0
