-- Stops selling, unless Redis is already at a later epoch than the given one. Returns 1 if the sale is halted.
-- KEYS: sale. ARGV: epoch.
if tonumber(redis.call('HGET', KEYS[1], 'epoch') or 0) > tonumber(ARGV[1]) then
  return 0
end
redis.call('HSET', KEYS[1], 'state', 'halted')
return 1
