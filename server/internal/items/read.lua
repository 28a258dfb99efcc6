-- Reads an entry. If it is not fresh, tries in the same step to take the lease for loading it.
-- KEYS: entry, lease.
-- ARGV: the milliseconds at the end of an entry's TTL that count as stale, lease or '', the lease's TTL.
-- Returns 'fresh', 'stale' or 'absent'; the value; 'leased' or ''.
local value = redis.call('GET', KEYS[1])
if value and (value == '-' or redis.call('PTTL', KEYS[1]) >= tonumber(ARGV[1])) then
  return {'fresh', value, ''}
end
local leased = ARGV[2] ~= '' and redis.call('SET', KEYS[2], ARGV[2], 'NX', 'PX', ARGV[3])
return {value and 'stale' or 'absent', value or '', leased and 'leased' or ''}
