-- Stores an entry and ends the lease. Returns 0 if the lease was lost, since the item may then have changed.
-- KEYS: entry, lease. ARGV: lease or '', value, TTL in milliseconds.
if ARGV[1] ~= '' then
  if redis.call('GET', KEYS[2]) ~= ARGV[1] then
    return 0
  end
  redis.call('DEL', KEYS[2])
end
if ARGV[3] == '0' then
  redis.call('DEL', KEYS[1]) -- misses are not cached, but a stale copy must go
else
  redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3])
end
return 1
