about: 3,000 buyers a second arrive, and the worker may store only 1,000 rows a second
sale: {stock: 4000}
crowd: {users: 12000, views: [item]}
load:
  - {qps: 3000, for: 4s}
server:
  overload: {writer_rate: 1000, max_backlog: 1000}
  items: {record_visits: true}
