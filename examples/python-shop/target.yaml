# A service whose parts seckillctl starts, breaks and stops. README.md has the command.

url: http://127.0.0.1:${SECKILL_API_PORT}
sale: {stock: 1000}

parts:
  cache: {is: redis, start: sentinel}    # a master, two replicas and three sentinels
  mq: {is: rabbitmq, start: true}
  db: {is: mysql, start: true, init: schema.sql}
  api:
    is: server
    run: python3 api.py
    env:                                 # the stores' addresses lead through a proxy, which faults can break
      PORT: ${SECKILL_API_PORT}
      REDIS_SENTINELS: ${SECKILL_CACHE_ADDRESSES}
      REDIS_MASTER: ${SECKILL_CACHE_MASTER}
      AMQP_URL: ${SECKILL_MQ_URL}
  writer:
    is: worker
    run: python3 writer.py
    env: {AMQP_URL: "${SECKILL_MQ_URL}", MYSQL_URL: "${SECKILL_DB_URL}"}
    ready: {log: writer started}

reset: python3 reset.py                  # before each rehearsal, while the api and the writer are stopped

buy:
  request: {method: POST, path: /buy, json: {user: "{{user}}"}}
  capture: {order: {json: id}}
  outcomes:
    - {is: won, status: 201}
    - {is: sold_out, json: {error: sold_out}}
    - {is: duplicate, json: {error: duplicate}}
    - {is: unknown, status: 500}         # such a request may have made an order

audit:
  orders: {db: "${SECKILL_DB_URL}", sql: "SELECT id AS order_id, user_id FROM orders"}
  stock: {cache: {redis: "${SECKILL_CACHE_URL}", command: [GET, stock]}}
  backlog: {rabbitmq: "${SECKILL_MQ_URL}", queue: orders}
