-- Tells Redis what the ledger says of an epoch. Switches only rise, so a late caller cannot undo a stop.
-- KEYS: sale. ARGV: epoch, the ledger's stock, switches.
local epoch, switches = unpack(redis.call('HMGET', KEYS[1], 'epoch', 'switches'))
if epoch == ARGV[1] then
  redis.call('HSET', KEYS[1], 'ledger_stock', ARGV[2], 'switches', math.max(tonumber(switches), tonumber(ARGV[3])))
end
return 0
