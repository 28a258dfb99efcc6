about: 15,000 buyers arrive in one second for 10,000 units, and the run waits for every reply
sale: {stock: 10000}
crowd: {users: 15000}
load:
  - {qps: 15000, for: 1s, timeout: 10m}
# This scenario measures how slow a design is, so a low rate does not fail it.
thresholds: {min_rate: 0%}
