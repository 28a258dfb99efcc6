-- The start of each script that decides orders.
-- KEYS: sale, stock, outbox. ARGV: sale id, key prefix, the most units that may await the ledger (0 for no limit).
-- An order is three values: its buyer, its quantity and its JSON, which is also the buyer's claim.
-- An answer is a letter: won, queued, sold out, duplicate, closed, too busy or unavailable.
local state, epoch, opens, closes, switches, ledger_stock =
  unpack(redis.call('HMGET', KEYS[1], 'state', 'epoch', 'opens', 'closes', 'switches', 'ledger_stock'))
local left = tonumber(redis.call('GET', KEYS[2]))
local ready = state == 'open' and left

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local stopped = ready and tonumber(switches) % 2 == 1
local selling = ready and not stopped and now >= tonumber(opens) and (closes == '0' or now < tonumber(closes))
local claims = ready and ARGV[2] .. 'claim:' .. epoch .. ':'

-- The backlog is what Redis has sold and the ledger has not stored yet. At this stock, it reaches its limit.
local busy_at = ready and ARGV[3] ~= '0' and tonumber(ledger_stock) - tonumber(ARGV[3]) or -1

local function send(orders)
  redis.call('XADD', KEYS[3], '*', 'message',
    '{"sale":' .. ARGV[1] .. ',"epoch":' .. epoch .. ',"orders":[' .. table.concat(orders, ',') .. ']}')
end

-- Running it again with the same orders gives the same wins and takes nothing more.
local function decide(orders, from, open)
  local answers, wins, stock = {}, {}, left
  for i = from, #orders, 3 do
    local claim, quantity, order = claims .. orders[i], tonumber(orders[i + 1]), orders[i + 2]
    -- The claim is made last, so that a refusal leaves none behind.
    if open and quantity <= left and left > busy_at and redis.call('SETNX', claim, order) == 1 then
      left = left - quantity
      wins[#wins + 1] = order
      answers[#answers + 1] = 'w'
    else
      local holder = redis.call('GET', claim)
      answers[#answers + 1] = holder == order and 'w' or not open and 'c'
        or holder and 'd' or quantity > left and 's' or 'b'
    end
  end
  if #wins > 0 then
    redis.call('DECRBY', KEYS[2], string.format('%d', stock - left))
    send(wins)
  end
  return answers
end

