about: some winners pay, some cancel, some pay at the deadline, and the rest let their orders expire
sale: {stock: 900, pay_within: 2s}
crowd: {users: 8000, pays: 35%, cancels: 15%, pays_late: 30%}
load:
  - {qps: 1000, for: 8s}
stack: {servers: 2, work: 50ms}
server:
  orders: {sweep_every: 200ms}
settle: {quiet: 3s}
