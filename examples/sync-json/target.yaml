# A service that logs buyers in, and stores the order before it answers in JSON.
#
#   export SHOP_URL=http://127.0.0.1:8080 SHOP_PASSWORD=... SHOP_ADMIN_TOKEN=...
#   export SHOP_DB=postgres://auditor:PASSWORD@127.0.0.1:5432/shop    # or mysql://..., or sqlite:PATH
#   seckillctl run --target examples/sync-json/target.yaml --qps 200 --duration 5s --users 1000

url: ${SHOP_URL}
sale: {stock: 20, per_user: 1}
users: {from: 1, count: 5000}     # test accounts 1 to 5000, which share one password

setup: ./reset-sale.sh            # every run needs a sale with full stock and no orders
ready: {path: /health}

login:                            # once per buyer, before the load starts
  request:
    method: POST
    path: /api/login
    json: {account: "{{user}}", password: "${SHOP_PASSWORD}"}
  capture: {token: {json: data.token}}

buy:
  request:
    method: POST
    path: /api/sales/7/orders
    headers: {authorization: "Bearer {{token}}"}
  capture: {order: {json: data.id}}    # kept as text, so an id above 2^53 loses no digit
  outcomes:                            # the first match wins
    - {is: won, status: 201}
    - {is: sold_out, json: {error: sold_out}}
    - {is: duplicate, json: {error: already_bought}}
    - {is: throttled, status: 429}
    # No rule for 500: such a request may have made an order, so it must stay unknown.

# Sent only if the scenario has crowd.pays or crowd.cancels, as pay-and-cancel.yaml does.
pay:
  request: {method: POST, path: "/api/orders/{{order}}/pay", headers: {authorization: "Bearer {{token}}"}}
  outcomes:
    - {is: paid, status: 200}
    - {is: rejected, status: 409}
cancel:
  request: {method: POST, path: "/api/orders/{{order}}/cancel", headers: {authorization: "Bearer {{token}}"}}
  outcomes:
    - {is: cancelled, status: 200}
    - {is: rejected, status: 409}

audit:
  orders:
    db: ${SHOP_DB}
    sql: |
      SELECT id AS order_id, user_id,
             CASE status WHEN 0 THEN 'unpaid' WHEN 1 THEN 'paid' ELSE 'cancelled' END AS state
      FROM orders WHERE sale_id = 7
  stock:
    ledger: {db: "${SHOP_DB}", sql: SELECT stock FROM sales WHERE id = 7}
