# A service on MariaDB or MySQL that answers everything with 200, in Chinese. Its buyers come from a JMeter token file.
#
#   export SHOP_URL=http://127.0.0.1:8080 SHOP_DB=mysql://auditor:PASSWORD@127.0.0.1:3306/shop
#   seckillctl run --target examples/token-file/target.yaml --qps 100 --duration 5s

url: ${SHOP_URL}
sale: {stock: 20, per_user: 1}

# The file has one buyer on each line, with CRLF and no header. The tokens are fake. Replace them with yours.
# No request sends uid. It is the user_id that the buyer's order must have.
users: {file: tokens.csv, columns: [uid, token], id: uid}

# There is no setup, so reset the sale yourself. A run that finds earlier orders exits 4 and sends no load.

buy:
  request:
    method: POST
    path: /seckill/7
    headers: {authorization: "{{token}}"}
  capture: {order: {json: data}}
  outcomes:                       # the status is always 200, so every rule reads the body
    - {is: won, json: {success: true}}
    - {is: sold_out, contains: 库存不足}
    - {is: duplicate, matches: "重复下单|限购"}
    - {is: throttled, contains: 请求过于频繁}
    - {is: closed, matches: "尚未开始|已经结束"}
    # No rule for {success: false}: the reply "服务器异常" (server error) also has success: false,
    # and it may come after the order was stored.

audit:
  orders:
    db: ${SHOP_DB}
    sql: SELECT id AS order_id, user_id FROM orders WHERE sale_id = 7
  stock:
    ledger: {db: "${SHOP_DB}", sql: SELECT stock FROM sales WHERE id = 7}
