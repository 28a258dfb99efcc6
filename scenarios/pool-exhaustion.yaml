about: 500 buyers at once ask for their status through a Redis pool of 4, on a slow link
sale: {stock: 3000}
crowd: {users: 3500, views: [status]}
load:
  - {qps: 500, for: 7s}
client: {connections: 500, timeout: 15s}
server:
  overload: {redis_pool: {size: 4, wait: 200ms}}
faults:
  - {kind: redis-latency, at: 1s, for: 4s, lag: 40ms}
