# yaml-language-server: $schema=target.schema.json
#
# This file describes your own service. Change url, sale and buy first. Then fill in setup, which resets the sale,
# and audit, which finds lost orders.
#   seckillctl doctor --target target.yaml --setup          checks this file against the service, and sends no load
#   seckillctl doctor --target target.yaml --setup --try    also makes one purchase, and shows which rule matched
#
# {{name}} is a variable: user, quantity, request_id, a column of the users file, or a capture. Put quotes around a
# value that holds one. ${NAME} reads an environment variable; use that for passwords. Paths are relative to this file.

# A host other than loopback also needs --allow-host. A list spreads the load over several instances.
url: http://127.0.0.1:8080

# The sale is what the service offers when the load starts.
# Add paid_elsewhere: true if an order can become paid without a request from the `pay` step of this file.
sale: {stock: 100, per_user: 1}

# Buyer ids start at `from`: here they are 1, 2, 3 and so on.
users: {from: 1}
# Buyers can come from a file instead. Leave columns out if the file has a header.
# `id` names the column that holds the user_id of the buyer's orders.
# users: {file: tokens.csv, columns: [uid, token], id: uid}

# Name the parts of your service, and seckillctl starts them and can break each one. The stock must last until a
# fault ends. Change url to http://127.0.0.1:${SECKILL_API_PORT}, and then run:
#   seckillctl chaos scenario.yaml --target target.yaml --stock 4000 --fault redis-master-kill@2s
# parts:
#   cache: {is: redis, start: sentinel}               # or start: true, or start: cluster
#   db: {is: mysql, start: true, database: shop}      # add init: schema.sql to create the tables
#   mq: {is: rabbitmq, container: shop-mq, address: "127.0.0.1:5672"}
#   api:
#     is: server
#     run: java -jar shop.jar
#     env:                                            # these addresses lead through seckillctl's proxies
#       SERVER_PORT: ${SECKILL_API_PORT}
#       REDIS_HOST: ${SECKILL_CACHE_HOST}
#       REDIS_PORT: ${SECKILL_CACHE_PORT}
#       DB_URL: ${SECKILL_DB_URL}
#       MQ_PORT: ${SECKILL_MQ_PORT}
#   writer: {is: worker, run: ./writer, after: api, ready: {log: consumer started}, restart: always}

# This command runs before each rehearsal. It must leave no orders, and $SECKILL_STOCK units in every store.
# setup: ./reset-sale.sh
# warm_up: 5s    # first sends buys that are not judged, as a JVM needs, and then runs setup again

# The service must answer this request with 2xx after setup, after each fault and before the audit.
# ready: {path: /health}

# Each buyer logs in once, before the load starts.
# login:
#   request: {method: POST, path: /login, form: {name: "{{user}}", password: "${SHOP_PASSWORD}"}}
#   capture: {token: {json: data.token}}

# Views are pages that people open before they buy. The scenario chooses them with crowd.views.
# view:
#   page: {request: {path: /sale/1}}

# This request is sent before each buy, for example to get a one-time link. The buy can then use {{link}}.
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
  # The first rule whose conditions all hold gives the outcome.
  # If no rule matches, the outcome is unknown and the report shows the reply.
  outcomes:
    - {is: won, status: 200, json: {code: 0}}
    - {is: sold_out, matches: "sold out|库存不足"}
    - {is: duplicate, matches: "already|重复"}
    - {is: throttled, status: 429}    # do not add 503 here: a proxy can send it after the order was made
    # - {is: queued, status: 202}

# This request asks for the result of a queued buy. The steps pay and cancel are written in the same way.
# poll:
#   every: 500ms
#   request: {path: /sale/1/result, headers: {authorization: "Bearer {{token}}"}}
#   outcomes:
#     - {is: queued, json: {data: 0}}
#     - {is: sold_out, json: {data: -1}}
#     - {is: won, status: 200}

# Probes are read-only queries for your orders and stock. Without probes, only the replies are checked.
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

# The report can show your server's Prometheus metrics. No check depends on them.
# metrics:
#   http: /metrics
#   show: {database reads: shop_db_reads_total}

# Without parts, or for a fault that is not built in, your own commands inject and heal it:
#   seckillctl chaos scenario.yaml --target target.yaml --stock 4000 --fault queue-kill@2s+2s
# faults:
#   queue-kill:
#     inject: docker kill shop-mq
#     confirm: test "$(docker inspect -f '{{.State.Running}}' shop-mq)" = false    # exits with 0 during the fault
#     heal: docker start shop-mq
