about: 1,000 items that were cached together expire together
sale: {stock: 100}
crowd:
  users: 2500
  views: [item, item, item, item]
  items: {count: 1000}
load:
  - {qps: 500, for: 5s}
server:
  items: {lasts: 2s, jitter: 2m, local_lasts: 30s, warm: 1000}
  preload: {items: 1000}
