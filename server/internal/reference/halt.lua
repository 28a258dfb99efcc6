-- Stops selling, unless Redis has moved on to a later epoch than the one found wanting. Returns 1 if it is stopped.
-- KEYS: sale. ARGV: epoch.
if tonumber(redis.call('HGET', KEYS[1], 'epoch') or 0) > tonumber(ARGV[1]) then
  return 0
end
redis.call('HSET', KEYS[1], 'state', 'halted')
return 1
