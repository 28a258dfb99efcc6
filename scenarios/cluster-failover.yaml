about: the Cluster master dies with writes that its replicas never got
sale: {stock: 8000}
crowd: {users: 28000}
load:
  - {qps: 2000, for: 14s}
stack: {redis: cluster}
faults:
  - {kind: redis-master-kill, at: 2s, for: 3s}
