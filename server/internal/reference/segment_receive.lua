-- Takes what another segment has sent and this one has not yet received. It goes by running totals, so it may be
-- repeated, or come out of order. KEYS: stock, moved, received. ARGV: the other segment, all that it has sent here.
local due = tonumber(ARGV[2]) - tonumber(redis.call('HGET', KEYS[3], ARGV[1]) or 0)
if due > 0 and redis.call('EXISTS', KEYS[1]) == 1 then
  redis.call('HSET', KEYS[3], ARGV[1], ARGV[2])
  redis.call('INCRBY', KEYS[1], string.format('%d', due))
  redis.call('DECRBY', KEYS[2], string.format('%d', due))
end
return 0
