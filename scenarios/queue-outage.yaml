about: the message broker is killed during the sale
sale: {stock: 8000}
crowd: {users: 16000}
load:
  - {qps: 2000, for: 8s}
faults:
  - {kind: queue-kill, at: 2s, for: 2s}
