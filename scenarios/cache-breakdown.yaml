about: the cache entry of the one hot item expires at peak load, and takes 100 ms to load
sale: {stock: 100}
crowd: {users: 4000, views: [item]}
load:
  - {qps: 1000, for: 4s}
client: {connections: 512}
stack: {servers: 2, work: 100ms}
server:
  items: {lasts: 1500ms, jitter: 0s, local_lasts: 0s, warm: 1}
  overload: {shed_below: 0%}
