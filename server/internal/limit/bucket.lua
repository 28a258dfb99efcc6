-- Both buckets, as in leaky_bucket.go. KEYS: the state.
-- ARGV: interval and longest wait in nanoseconds, 'queue' or 'pass'.
-- Returns the wait in microseconds, or -1 to refuse.
local interval, longest = tonumber(ARGV[1]), tonumber(ARGV[2])
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]
-- The backlog is kept apart from its time, since a double cannot hold a date in nanoseconds.
local state = redis.call('HMGET', KEYS[1], 'at', 'backlog')
local passed = math.max(0, now - tonumber(state[1] or now)) * 1000
local wait = math.max(0, tonumber(state[2] or 0) - passed)
if wait > longest then
  return -1
end
redis.call('HSET', KEYS[1], 'at', now, 'backlog', wait + interval)
redis.call('PEXPIRE', KEYS[1], math.ceil((wait + interval) / 1000000))
return ARGV[3] == 'queue' and math.ceil(wait / 1000) or 0
