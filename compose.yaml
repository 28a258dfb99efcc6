# The reference server with its parts. docs/server/deploy.md shows how to start and rehearse it.
x-server: &server
  image: ${SECKILL_IMAGE:-seckillctl:latest}
  environment:
    SECKILL_TOKEN_SECRET: ${SECKILL_TOKEN_SECRET:?set it to the output of openssl rand -hex 16}
    SECKILL_ADMIN_TOKEN: ${SECKILL_ADMIN_TOKEN:?set it to the output of openssl rand -hex 16}
    SECKILL_REDIS_URL: redis://:${SECKILL_REDIS_PASSWORD:?set it to the output of openssl rand -hex 16}@redis:6379
    SECKILL_QUEUE_URL: nats://nats:4222
    SECKILL_DB_URL: postgres://seckill:${SECKILL_DB_PASSWORD:?set it to the output of openssl rand -hex 16}@postgres:5432/seckill?sslmode=disable
  read_only: true
  restart: on-failure
  depends_on:
    redis: {condition: service_started}
    nats: {condition: service_started}
    postgres: {condition: service_healthy}

services:
  api:
    <<: *server
    command: [serve, --role=api, "--listen=:8080", "--stock=${SECKILL_STOCK:-100}"]
    ports: ["127.0.0.1:${SECKILL_API_PORT:-8080}:8080"]

  worker:
    <<: *server
    command: [serve, --role=worker, "--listen=:8081", "--stock=${SECKILL_STOCK:-100}"]
    ports: ["127.0.0.1:${SECKILL_WORKER_PORT:-8081}:8081"]

  # Redis and PostgreSQL are published because an audit reads them directly.
  redis:
    image: ${SECKILL_IMAGE_REDIS:-redis:7.4.2}
    # With no replica, a win must be on disk before the buyer hears of it.
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --requirepass, "${SECKILL_REDIS_PASSWORD}"]
    ports: ["127.0.0.1:${SECKILL_REDIS_PORT:-16379}:6379"]
    volumes: ["redis:/data"]
    restart: on-failure

  nats:
    image: ${SECKILL_IMAGE_NATS:-nats:2.11.4}
    command: [-js, -sd, /data]
    volumes: ["nats:/data"]
    restart: on-failure

  postgres:
    image: ${SECKILL_IMAGE_POSTGRES:-postgres:17.5}
    environment:
      POSTGRES_USER: seckill
      POSTGRES_PASSWORD: ${SECKILL_DB_PASSWORD}
      POSTGRES_DB: seckill
    ports: ["127.0.0.1:${SECKILL_DB_PORT:-15432}:5432"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    restart: on-failure
    stop_signal: SIGINT # after SIGTERM it waits for its clients
    healthcheck:
      # Over TCP, since the socket already answers while a new database is being set up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=seckill]
      interval: 1s
      retries: 120

volumes:
  redis:
  nats:
  postgres:
