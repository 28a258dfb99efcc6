-- Loads claims for an epoch that is not staged yet. A slow worker must not bring back one that has since been released.
-- KEYS: sale, then the claims. ARGV: epoch, then each claim's order.
if tonumber(redis.call('HGET', KEYS[1], 'epoch') or 0) < tonumber(ARGV[1]) then
  for i = 2, #KEYS do
    redis.call('SET', KEYS[i], ARGV[i])
  end
end
return 0
