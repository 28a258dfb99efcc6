-- Adds an account to a device, if the device has room.
-- KEYS: the device's accounts. ARGV: buyer, the most accounts, TTL in milliseconds.
-- Returns the remaining TTL, then all the accounts of a full device, or else only this account.
local buyer, most = ARGV[1], tonumber(ARGV[2])
if redis.call('SCARD', KEYS[1]) < most and redis.call('SADD', KEYS[1], buyer) == 1 then
  redis.call('PEXPIRE', KEYS[1], ARGV[3])
end
local reply = {buyer}
if redis.call('SCARD', KEYS[1]) >= most then
  reply = redis.call('SMEMBERS', KEYS[1])
end
table.insert(reply, 1, redis.call('PTTL', KEYS[1]) .. 'ms')
return reply
