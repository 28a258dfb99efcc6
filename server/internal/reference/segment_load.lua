-- Opens a segment of a new sale, once. KEYS: sale, stock, moved. ARGV: stock, opens, closes.
if redis.call('EXISTS', KEYS[1]) == 0 then
  redis.call('MSET', KEYS[2], ARGV[1], KEYS[3], 0)
  redis.call('HSET', KEYS[1], 'epoch', 1, 'state', 'open', 'opens', ARGV[2], 'closes', ARGV[3],
    'ledger_stock', 0, 'switches', 0)
end
return 0
