-- Reads an entry and, in the same step, tries for the lease to load one that is not fresh.
-- KEYS: entry, lease. ARGV: milliseconds at the end of an item's life that count as stale, lease or '', the lease's life.
-- Returns 'fresh', 'stale' or 'absent'; the value; 'leased' or ''.
local value = redis.call('GET', KEYS[1])
if value and (value == '-' or redis.call('PTTL', KEYS[1]) >= tonumber(ARGV[1])) then
  return {'fresh', value, ''}
end
local leased = ARGV[2] ~= '' and redis.call('SET', KEYS[2], ARGV[2], 'NX', 'PX', ARGV[3])
return {value and 'stale' or 'absent', value or '', leased and 'leased' or ''}
