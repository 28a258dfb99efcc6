about: Redis loses all its data, and the sale is rebuilt from the database
sale: {stock: 8000}
crowd: {users: 16000}
# The wipe comes during a pause in the load, when the outbox is empty. No design can save wins that are only in Redis:
# `--fault redis-wipe@1s` wipes it under load, and reports those wins as lost.
load:
  - {qps: 2000, for: 2s}
  - {qps: 0, for: 800ms}
  - {qps: 2000, for: 6s}
faults:
  - {kind: redis-wipe, at: 2500ms}
