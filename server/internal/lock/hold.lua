-- A re-entrant lock: a hash from its owner to how many times they hold it.
-- KEYS: lock. ARGV: owner, lease in ms, and 1 to take it, 0 to renew it or -1 to release it once.
-- Returns how many times the owner now holds it.
local step = tonumber(ARGV[3])
if redis.call('HEXISTS', KEYS[1], ARGV[1]) == 0 and (step < 1 or redis.call('EXISTS', KEYS[1]) == 1) then
  return 0
end
local holds = redis.call('HINCRBY', KEYS[1], ARGV[1], step)
if holds > 0 then
  redis.call('PEXPIRE', KEYS[1], ARGV[2])
else
  redis.call('DEL', KEYS[1])
end
return holds
