-- As in sliding_window.go. KEYS: the state. ARGV: rate, window in microseconds. Returns 0, or -1 to refuse.
local rate, per = tonumber(ARGV[1]), tonumber(ARGV[2])
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]
local state = redis.call('HMGET', KEYS[1], 'ends', 'count', 'previous')
local ends, count, previous = tonumber(state[1] or 0), tonumber(state[2] or 0), tonumber(state[3] or 0)
if now >= ends + per then
  ends, count, previous = now + per, 0, 0
elseif now >= ends then
  previous = count -- on its own line, since miniredis's Lua assigns a list one by one
  ends, count = ends + per, 0
end
-- The overlap could pass 1 on a promoted replica whose clock is behind.
if count + previous * math.min(1, (ends - now) / per) >= rate then
  return -1
end
redis.call('HSET', KEYS[1], 'ends', ends, 'count', count + 1, 'previous', previous)
redis.call('PEXPIRE', KEYS[1], math.ceil((ends + per - now) / 1000))
return 0
