about: one of two API instances is killed while it handles purchases
sale: {stock: 8000}
crowd: {users: 12000}
load:
  - {qps: 2000, for: 6s}
stack: {servers: 2, work: 20ms}
faults:
  - {kind: server-kill, at: 2s, for: 2s}
