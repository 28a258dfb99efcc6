about: buys and payments are sent twice, and some winners pay and cancel at the same moment
sale: {stock: 200, pay_within: 15m}
crowd: {users: 500, resends: 50%, pays: 60%, pays_twice: 50%, cancels: 10%, pays_and_cancels: 30%}
load:
  - {qps: 250, for: 2s}
stack: {servers: 2, work: 5ms}
# The reference server knows a buy that is sent again by its one-time link.
server:
  guards: {links: true}
