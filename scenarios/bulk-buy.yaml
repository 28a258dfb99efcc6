about: each buyer wants 1 to 5 units, and even the last unit must sell
sale: {stock: 1003}
crowd: {users: 10000, quantity: 1-5}
load:
  - {qps: 2500, for: 4s}
