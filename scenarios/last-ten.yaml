about: 10,000 requests at once for the last 10 units
sale: {stock: 10}
crowd: {users: 10000}
load:
  - {burst: 10000, timeout: 2m}
# Business logic between a check and its write is what opens a check-then-act race.
stack: {work: 20ms}
