about: acknowledgements are lost, so the queue delivers messages twice
sale: {stock: 8000}
crowd: {users: 12000}
load:
  - {qps: 2000, for: 6s}
faults:
  - {kind: queue-ack-drop, at: 1s, for: 2s}
