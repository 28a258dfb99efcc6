about: Redis loses everything, and the sale is rebuilt from the ledger
sale: {stock: 8000}
crowd: {users: 16000}
# The wipe falls into a lull, when the outbox is empty. Wins that are only in Redis are beyond any design:
# `--fault redis-wipe@1s` strikes in mid-flow, and reports them as lost.
load:
  - {qps: 2000, for: 2s}
  - {qps: 0, for: 800ms}
  - {qps: 2000, for: 6s}
faults:
  - {kind: redis-wipe, at: 2500ms}
