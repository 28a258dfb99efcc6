# yaml-language-server: $schema=target.schema.json
#
# Your own service. Change url, sale and buy first; then fill in audit, which is what finds lost orders.
#   seckillctl doctor --target target.yaml          checks this file against the service, and sends no load
#   seckillctl doctor --target target.yaml --try    makes one purchase, and shows which rule matched
#
# {{name}} is a variable: user, quantity, request_id, a column of the users file, or a capture. Quote a value that
# holds one. ${NAME} reads the environment, which is the place for passwords. Paths are relative to this file.

# A host other than loopback also needs --allow-host. A list spreads the load over several instances.
url: http://127.0.0.1:8080

# What the service has on sale when the load starts. Add paid_elsewhere: true if an order can be paid without pay.
sale: {stock: 100, per_user: 1}

# Buyers are numbered from here, or come from a file. Leave columns out if the file has a header.
users: {from: 1}
# The id is the column that holds the user_id of the buyer's orders.
# users: {file: tokens.csv, columns: [uid, token], id: uid}

# Resets the sale before each run: no orders, and $SECKILL_STOCK units in every store.
# setup: ./reset-sale.sh

# Must answer 2xx after setup, after each fault and before the audit.
# ready: {path: /health}

# Once per buyer, before the clock starts.
# login:
#   request: {method: POST, path: /login, form: {name: "{{user}}", password: "${SHOP_PASSWORD}"}}
#   capture: {token: {json: data.token}}

# What people look at before they buy, for crowd.views in the scenario.
# view:
#   page: {request: {path: /sale/1}}

# Before each buy, for a one-time link; then use {{link}} in the buy.
# prepare:
#   request: {path: /sale/1/link, headers: {authorization: "Bearer {{token}}"}}
#   capture: {link: {json: data}}

buy:
  request:
    method: POST
    path: /sale/1/buy
    # headers: {authorization: "Bearer {{token}}"}
    json: {user_id: "{{user|number}}", quantity: "{{quantity}}"}    # or form, or a raw body
  capture:
    order: {json: data.order_id}    # or {header: NAME}, {cookie: NAME}, {matches: "REGEXP (group)"}
  # The first rule whose conditions all hold gives the outcome. A reply that none matches is unknown, and is shown.
  outcomes:
    - {is: won, status: 200, json: {code: 0}}
    - {is: sold_out, matches: "sold out|库存不足"}
    - {is: duplicate, matches: "already|重复"}
    - {is: throttled, status: 429}    # never 503 alone: a proxy also answers it for a buy that may have run
    # - {is: queued, status: 202}

# Asks what has become of a queued buy. pay and cancel have the same shape.
# poll:
#   every: 500ms
#   request: {path: /sale/1/result, headers: {authorization: "Bearer {{token}}"}}
#   outcomes:
#     - {is: queued, json: {data: 0}}
#     - {is: sold_out, json: {data: -1}}
#     - {is: won, status: 200}

# Probes that only read. Without them, only what the replies show is checked.
# audit:
#   orders:                 # order_id and user_id; quantity and state are optional
#     db: ${SHOP_DB}        # mysql://USER:PASSWORD@HOST:PORT/DB, postgres://... or sqlite:PATH
#     sql: SELECT id AS order_id, user_id FROM orders WHERE sale_id = 1
#   stock:                  # any number of stores, under names of your choice
#     ledger: {db: "${SHOP_DB}", sql: SELECT stock FROM sales WHERE id = 1}
#     cache: {redis: "redis://127.0.0.1:6379", command: [GET, "sale:1:stock"]}
#   backlog: {run: ./queue-depth.sh, every: 2s}    # orders accepted but not yet stored; or, for a queue:
#     # {redis: "redis://127.0.0.1:6379", stream: orders, group: writers}
#     # {rabbitmq: "http://USER:PASSWORD@127.0.0.1:15672", queue: orders}

# The server's Prometheus metrics, to be shown in the report. No check relies on them.
# metrics:
#   http: /metrics
#   show: {database reads: shop_db_reads_total}

# Your own commands, for: seckillctl chaos scenario.yaml --target target.yaml --fault queue-kill@2s+2s
# faults:
#   queue-kill:
#     inject: docker kill shop-mq
#     confirm: test "$(docker inspect -f '{{.State.Running}}' shop-mq)" = false    # exits 0 while the fault is in effect
#     heal: docker start shop-mq
