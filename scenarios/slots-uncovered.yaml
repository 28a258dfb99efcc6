about: all the nodes of a Cluster shard are killed, and restart from disk
sale: {stock: 8000}
crowd: {users: 24000}
load:
  - {qps: 2000, for: 12s}
stack: {redis: cluster}
faults:
  - {kind: redis-shard-loss, at: 2s, for: 2s}
