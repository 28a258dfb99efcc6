about: the database accepts no writes for three seconds
sale: {stock: 8000}
crowd: {users: 12000}
load:
  - {qps: 2000, for: 6s}
faults:
  - {kind: db-kill, at: 2s, for: 3s}
