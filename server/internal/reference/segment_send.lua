-- Gives another segment half of this one's stock, or what it needs if that is more. Units leave the stock and enter
-- `moved` together, so the sum of the two over all segments always counts them once.
-- KEYS: stock, moved, sent. ARGV: the other segment, the units that it needs.
-- Returns the units given now, and all that this segment has ever sent to the other.
local left = tonumber(redis.call('GET', KEYS[1]) or 0)
local units = string.format('%d', math.min(left, math.max(math.floor(left / 2), tonumber(ARGV[2]))))
if units == '0' then
  return {0, 0}
end
redis.call('DECRBY', KEYS[1], units)
redis.call('INCRBY', KEYS[2], units)
return {tonumber(units), redis.call('HINCRBY', KEYS[3], ARGV[1], units)}
