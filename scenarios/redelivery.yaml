about: acknowledgements are lost, so messages come twice
sale: {stock: 8000}
crowd: {users: 12000}
load:
  - {qps: 2000, for: 6s}
faults:
  - {kind: queue-ack-drop, at: 1s, for: 2s}
