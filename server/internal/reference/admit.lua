-- Decides the waiting orders whose turn has come, and leaves each answer on its ticket. They joined in time, so the
-- window no longer applies. KEYS goes on: room. ARGV goes on: orders a second, the most at once, a ticket's seconds.
if not ready or stopped or left > 0 and left <= busy_at then
  return 0
end
local gap, most = 1000 / tonumber(ARGV[4]), tonumber(ARGV[5])
-- The pace is kept here, so that it is the same however many workers call. An idle room saves up one turn and 100 ms:
-- one turn exactly could round to none, for ever.
local last = math.max(tonumber(redis.call('HGET', KEYS[1], 'admitted_at') or 0), now - gap - 100)
local turns = left == 0 and most or math.min(most, math.floor((now - last) / gap))
local waiting = turns > 0 and redis.call('LRANGE', KEYS[4], 0, turns - 1) or {}
if #waiting == 0 then
  return 0
end

local orders, tickets = {}, {}
for i, json in ipairs(waiting) do
  local order = cjson.decode(json)
  orders[3 * i - 2], orders[3 * i - 1], orders[3 * i] = order.buyer, order.quantity, json
  tickets[i] = ARGV[2] .. 'ticket:' .. order.buyer .. ':' .. order.id
end
busy_at = -1 -- whoever has waited is not turned away as too busy
for i, answer in ipairs(decide(orders, 1, true)) do
  redis.call('SET', tickets[i], answer, 'EX', ARGV[6])
end
redis.call('LTRIM', KEYS[4], #waiting, -1)
redis.call('HSET', KEYS[1], 'admitted_at', string.format('%.3f', math.min(now, last + #waiting * gap)))
return #waiting
