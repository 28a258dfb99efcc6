about: 103 units are split into four segments, over the three masters of a Cluster
sale: {stock: 103}
crowd: {users: 2000}
load:
  - {qps: 1000, for: 2s}
stack: {strategy: reference-segments, redis: cluster}
settle: {quiet: 2s}
