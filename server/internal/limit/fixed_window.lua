-- The key's TTL is the window. KEYS: the count. ARGV: rate, window in milliseconds. Returns 0, or -1 to refuse.
if tonumber(redis.call('GET', KEYS[1]) or 0) >= tonumber(ARGV[1]) then
  return -1
end
if redis.call('INCR', KEYS[1]) == 1 then
  redis.call('PEXPIRE', KEYS[1], ARGV[2])
end
return 0
