-- Gives an account a place on a device, if one is free. KEYS: the device's accounts. ARGV: buyer, places, life in milliseconds.
-- Returns the life that is left, then all the accounts of a full device, or else only this one.
local buyer, places = ARGV[1], tonumber(ARGV[2])
if redis.call('SCARD', KEYS[1]) < places and redis.call('SADD', KEYS[1], buyer) == 1 then
  redis.call('PEXPIRE', KEYS[1], ARGV[3])
end
local reply = {buyer}
if redis.call('SCARD', KEYS[1]) >= places then
  reply = redis.call('SMEMBERS', KEYS[1])
end
table.insert(reply, 1, redis.call('PTTL', KEYS[1]) .. 'ms')
return reply
