name: small-failover
about: a small failover, kept to pin format version 1
seed: 1
sale:
  stock: 1000
  per_user: 1
crowd:
  users: 2400
  clicks: 1
  quantity: 1
load:
  - qps: 300
    for: 8s
client:
  connections: 32
  timeout: 5s
stack:
  strategy: lua-mq
  redis: sentinel
  queue: nats
  db: sqlite
  runtime: auto
  servers: 1
faults:
  - kind: redis-master-kill
    at: 2s
    for: 2s
settle:
  quiet: 5s
  timeout: 1m0s
