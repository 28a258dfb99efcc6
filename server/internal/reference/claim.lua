-- Returns the order that a buyer has claimed, or an empty string. More ARGV: the buyer.
if not ready then
  return redis.error_reply('the sale is being rebuilt')
end
return redis.call('GET', claims .. ARGV[4]) or ''
