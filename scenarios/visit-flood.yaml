about: each buyer views the item 20 times before buying, and the worker stores only 50 visits or orders a second
sale: {stock: 20}
crowd:
  users: 20
  views: [item, item, item, item, item, item, item, item, item, item,
          item, item, item, item, item, item, item, item, item, item]
load:
  - {qps: 10, for: 2s}
server:
  overload: {writer_rate: 50}
  items: {record_visits: true}
# The visits take 8 s to store. With overload.shared_queue, the orders wait for them.
thresholds: {order_lag: 3s, min_rate: 0%}
