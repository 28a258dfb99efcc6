about: nearly all item reads are for ids that do not exist
sale: {stock: 100}
crowd:
  users: 2000
  views: [item, item, item, item, item]
  items: {count: 20, missing: 95%, missing_ids: 300}
load:
  - {qps: 500, for: 4s}
server:
  items: {local_lasts: 0s}
  preload: {items: 20}
