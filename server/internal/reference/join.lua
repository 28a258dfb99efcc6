-- Puts a batch of orders into the waiting room. More KEYS: room. More ARGV: the room's size, then the orders.
-- Returns the stock left and the answers.
if not ready then
  return {-1, string.rep('u', (#ARGV - 4) / 3)}
end
local places, answers = tonumber(ARGV[4]) - redis.call('LLEN', KEYS[4]), {}
for i = 5, #ARGV, 3 do
  local buyer, order = ARGV[i], ARGV[i + 2]
  local answer = not selling and 'c' or redis.call('EXISTS', claims .. buyer) == 1 and 'd'
    or tonumber(ARGV[i + 1]) > left and 's' or places <= 0 and 'b' or 'q'
  if answer == 'q' then
    places = places - 1
    redis.call('RPUSH', KEYS[4], order)
    redis.call('SET', ARGV[2] .. 'ticket:' .. buyer .. ':' .. cjson.decode(order).id, 'q')
  end
  answers[#answers + 1] = answer
end
return {left, table.concat(answers)}
