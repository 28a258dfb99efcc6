about: buyers arrive before, during and after the sale, and each needs a one-time link
sale: {stock: 5000, opens: 1500ms, closes: 3500ms}
crowd: {users: 5000}
load:
  - {qps: 1000, for: 5s}
stack: {servers: 2}
server:
  guards: {links: true}
