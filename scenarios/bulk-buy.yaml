about: buyers want 1 to 5 units, down to the last one
sale: {stock: 1003}
crowd: {users: 10000, quantity: 1-5}
load:
  - {qps: 2500, for: 4s}
