# A service that gives each buyer a one-time link, queues the buy, and is polled for the result.
# Redis holds the stock in a hash field, and a writer moves orders from the queue to the database.
#
#   export SHOP_URL=http://127.0.0.1:8080 SHOP_REDIS=redis://127.0.0.1:6379 SHOP_ADMIN_TOKEN=...
#   export SHOP_DB=mysql://auditor:PASSWORD@127.0.0.1:3306/shop
#   seckillctl run --target examples/one-time-link/target.yaml --qps 200 --duration 5s
#   seckillctl chaos --target examples/one-time-link/target.yaml --stock 2000 --qps 200 --duration 8s --fault writer-pause@3s+2s

url: ${SHOP_URL}
sale: {stock: 20, per_user: 1}
users: {from: 1001, count: 5000}  # the service sits behind a gateway, and trusts its X-User-Id header

setup: ./reset-sale.sh
ready: {path: /health}

prepare:                          # before each buy; if it returns no link, the buy counts as not_sent
  request: {path: /sale/7/link, headers: {x-user-id: "{{user}}"}}
  capture: {link: {json: data}}

buy:
  request: {method: POST, path: "/sale/7/{{link}}/buy", headers: {x-user-id: "{{user}}"}}
  outcomes:
    - {is: queued, json: {code: 0}}    # accepted, but no order is promised yet
    - {is: sold_out, json: {code: 5001}}
    - {is: duplicate, json: {code: 5002}}
    - {is: rejected, json: {code: 5003}}    # the link is wrong or used

poll:
  every: 200ms
  request: {path: /sale/7/result, headers: {x-user-id: "{{user}}"}}
  capture: {order: {json: data}}
  outcomes:                       # data is 0 while the buy waits, -1 if it failed, and else the order id
    - {is: queued, json: {code: 0, data: 0}}
    - {is: sold_out, json: {code: 0, data: -1}}
    - {is: won, json: {code: 0}}

audit:
  orders:
    db: ${SHOP_DB}
    sql: SELECT id AS order_id, user_id FROM orders WHERE sale_id = 7
  stock:
    ledger: {db: "${SHOP_DB}", sql: SELECT stock FROM sales WHERE id = 7}
    # The service decrements first and refuses below zero, so a negative count means none left.
    cache: {redis: "${SHOP_REDIS}", command: [HGET, "sale:7", stock], floor: true}
  backlog:                        # accepted and not yet stored; the audit waits for it to reach zero
    http: /admin/queue
    headers: {authorization: "Bearer ${SHOP_ADMIN_TOKEN}"}
    json: depth

faults:
  writer-pause:
    inject: docker pause shop-writer
    heal: docker unpause shop-writer
    confirm: docker inspect --format '{{.State.Paused}}' shop-writer | grep -q true
