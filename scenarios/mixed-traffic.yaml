about: buyers browse, buy, poll and pay at once, with 1,000,000 old orders in the database
sale: {stock: 1000, pay_within: 15m}
crowd:
  users: 2000
  views: [page, stock, item, orders]
  items: {count: 1000}
  pays: 80%
  cancels: 10%
load:
  - {qps: 400, for: 5s}
server:
  overload: {waiting_room: {size: 10000, rate: 300}}
  preload: {items: 1000, old_orders: 1000000}
