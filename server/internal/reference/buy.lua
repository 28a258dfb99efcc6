-- Decides a batch of orders. Running it again with the same order ids gives the same wins and takes nothing more.
-- KEYS: sale, stock, outbox. ARGV: sale id, claim prefix, 'window' or 'any' time, then id, buyer and quantity for each order.
-- Returns the stock left and one letter per order: won, sold out, duplicate, closed or unavailable.
local count = (#ARGV - 3) / 3
local sale = redis.call('HMGET', KEYS[1], 'state', 'epoch', 'opens', 'closes')
local stock = tonumber(redis.call('GET', KEYS[2]))
if sale[1] ~= 'open' or not stock then
  return {-1, string.rep('u', count)}
end

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local closes = tonumber(sale[4])
local open = ARGV[3] == 'any' or now >= tonumber(sale[3]) and (closes == 0 or now < closes)

local claims = ARGV[2] .. sale[2] .. ':'
local answers, wins, left = {}, {}, stock
for i = 1, count do
  local id, buyer, quantity = ARGV[3 * i + 1], ARGV[3 * i + 2], tonumber(ARGV[3 * i + 3])
  local claim = claims .. buyer
  -- The claim is made last, so that a refusal leaves none behind.
  if open and quantity <= left and redis.call('SETNX', claim, id) == 1 then
    left = left - quantity
    wins[#wins + 1] = {id = id, buyer = buyer, quantity = quantity}
    answers[i] = 'w'
  else
    local holder = redis.call('GET', claim)
    answers[i] = holder == id and 'w' or not open and 'c' or holder and 'd' or 's'
  end
end

if #wins > 0 then
  redis.call('DECRBY', KEYS[2], string.format('%d', stock - left))
  redis.call('XADD', KEYS[3], '*', 'message',
    '{"sale":' .. ARGV[1] .. ',"epoch":' .. sale[2] .. ',"orders":' .. cjson.encode(wins) .. '}')
end
return {left, table.concat(answers)}
