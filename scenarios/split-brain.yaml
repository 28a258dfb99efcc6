about: the Redis master is paused and replaced, and then resumes as a second master
sale: {stock: 8000}
crowd: {users: 28000}
load:
  - {qps: 2000, for: 14s}
stack: {redis: sentinel, servers: 2}
faults:
  - {kind: redis-master-pause, at: 2s, for: 1s}
