about: random faults, chosen by --seed, are injected one at a time
# Units are always left after the first stage, and the second stage sells them all.
sale: {stock: 12000}
crowd: {users: 26000}
load:
  - {qps: 500, for: 22s}
  - {qps: 3000, for: 5s}
stack: {redis: sentinel, servers: 2}
faults:
  - {kind: storm, at: 1s, for: 16s}
