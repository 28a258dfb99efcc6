about: Redis runs commands, but its replies are lost
sale: {stock: 8000}
crowd: {users: 16000}
load:
  - {qps: 2000, for: 8s}
faults:
  - {kind: redis-reply-drop, at: 2s, for: 2s}
