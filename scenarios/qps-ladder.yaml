about: stages at 1,200, 8,000 and 35,000 QPS, reported one by one
# The stock lasts into the third stage, so that every stage has wins.
sale: {stock: 60000}
crowd: {users: 221000}
load:
  - {qps: 1200, for: 5s}
  - {qps: 8000, for: 5s}
  - {qps: 35000, for: 5s}
