-- Loads the stock of a new epoch, once. Nothing sells until open.lua has run.
-- KEYS: sale, stock, the mark that its claims are loaded. ARGV: epoch, stock, opens, closes, switches.
-- Returns 1 if the epoch is staged, and 0 if Redis is past that point.
local sale = redis.call('HMGET', KEYS[1], 'state', 'epoch')
if tonumber(sale[2] or 0) >= tonumber(ARGV[1]) then
  return sale[1] == 'staged' and sale[2] == ARGV[1] and 1 or 0
end
if redis.call('DEL', KEYS[3]) == 0 then
  return redis.error_reply('Redis lost the claims while they were being loaded')
end
redis.call('SET', KEYS[2], ARGV[2])
redis.call('HSET', KEYS[1], 'epoch', ARGV[1], 'state', 'staged', 'opens', ARGV[3], 'closes', ARGV[4],
  'ledger_stock', ARGV[2], 'switches', ARGV[5])
return 1
