about: 100,000 buyers race for 100 units at 10,000 QPS
sale: {stock: 100}
crowd: {users: 100000}
load:
  - {qps: 10000, for: 10s}
