-- Decides the waiting orders whose turn has come, and stores each answer on its ticket. The orders joined while the
-- sale was open, so the opening hours are not checked again.
-- More KEYS: room. More ARGV: orders a second, the most at once, a ticket's TTL in seconds.
if not ready or stopped or left > 0 and left <= busy_at then
  return 0
end
local gap, most = 1000 / tonumber(ARGV[4]), tonumber(ARGV[5])
-- The rate is enforced here, so that it is the same however many workers call. An idle room saves up one turn plus 100
-- ms, because exactly one turn could be rounded down to none on every call.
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
busy_at = -1 -- whoever has waited is not refused as too busy
for i, answer in ipairs(decide(orders, 1, true)) do
  redis.call('SET', tickets[i], answer, 'EX', ARGV[6])
end
redis.call('LTRIM', KEYS[4], #waiting, -1)
redis.call('HSET', KEYS[1], 'admitted_at', string.format('%.3f', math.min(now, last + #waiting * gap)))
return #waiting
