about: 3 buyers click twice and cancel what they win, so that a buy and a cancellation want the same two locks
sale: {stock: 4}
crowd: {users: 3, clicks: 2, cancels: 100%}
load:
  - {qps: 2, for: 3s}
client: {timeout: 1m}
# The work lies between a request's two locks, which gives the other request time to take its first.
stack: {strategy: two-locks, work: 300ms}
# Two clicks and a cancellation take about 1 s, and a deadlock lasts for a lease of 5 s.
thresholds: {p99: 3s, min_rate: 0%}
