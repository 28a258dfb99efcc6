-- Starts selling a staged epoch.
-- KEYS: sale. ARGV: epoch.
local sale = redis.call('HMGET', KEYS[1], 'state', 'epoch')
if sale[1] == 'staged' and sale[2] == ARGV[1] then
  redis.call('HSET', KEYS[1], 'state', 'open')
end
return 0
