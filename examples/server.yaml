# A config file for `seckillctl serve --role api|worker --config server.yaml`. docs/server/settings.md explains it.
redis_url: redis://127.0.0.1:6379
queue_url: nats://127.0.0.1:4222
db_url: sqlite:ledger.db

orders:
  payment_url: https://pay.example.com/checkout

guards:
  links: true
  trusted_proxies: [10.0.0.0/8]
  per_buyer: {algorithm: token-bucket, rate: 2, per: 1s, shared: true}
  per_address: {algorithm: sliding-window, rate: 50, per: 1s}
  overall: {algorithm: leaky-bucket, rate: 20000, per: 1s, burst: 2000}

overload:
  max_backlog: 50000
  writer_rate: 5000

items:
  refresh: stale
  warm: 1000
