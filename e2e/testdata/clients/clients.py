"""Calls the stores in a loop, with one thread for each client that the arguments name.

Each call is a line in $LOGS/CLIENT.log: the milliseconds that it took, "ok" or "error", and a detail.
"""

import itertools
import os
import sys
import threading
import time

ENV = os.environ
# It answers with the port of the node that ran it. It writes to one shard only, so that every fault chooses that one.
SCRIPT = """if KEYS[1] == 'b' then redis.call('set', KEYS[1], string.rep('x', 1000)) end
return string.match(redis.call('info', 'server'), 'tcp_port:(%d+)')"""
KEYS = ["b", "c", "a"]  # one in each third of a cluster's slots


def addresses():
    return [(host, int(port)) for host, port in (a.split(":") for a in ENV["REDIS_ADDRESSES"].split(","))]


def redis_calls(client):
    for key in itertools.cycle(KEYS):
        yield lambda: client.eval(SCRIPT, 1, key).decode()


def redis_plain(_):
    import redis

    return redis_calls(redis.Redis(ENV["REDIS_HOST"], int(ENV["REDIS_PORT"])))


def redis_sentinel(_):
    from redis.sentinel import Sentinel

    return redis_calls(Sentinel(addresses()).master_for(ENV["REDIS_MASTER"]))


def redis_cluster(_):
    from redis.cluster import ClusterNode, RedisCluster

    return redis_calls(RedisCluster(startup_nodes=[ClusterNode(*address) for address in addresses()]))


def sql_calls(name, connect):
    """The connection has no timeout, so only the proxy can end the wait for a lost reply."""
    autocommit = name.endswith("autocommit")
    connection = connect(autocommit)

    def insert(number):
        nonlocal connection
        cursor = connection.cursor()
        step = "commit" if autocommit else "insert"
        try:
            cursor.execute("INSERT INTO calls VALUES (%s, %s)", (name, number))
            if not autocommit:
                step = "commit"
                connection.commit()
        except Exception as error:
            connection = connect(autocommit)
            cursor = connection.cursor()
            cursor.execute("SELECT COUNT(*) FROM calls WHERE client = %s AND number = %s", (name, number))
            raise RuntimeError(f"step={step} stored={cursor.fetchone()[0]} {error!r}") from error
        return number

    for number in itertools.count():
        yield lambda: insert(number)


def pymysql(name):
    import pymysql

    return sql_calls(name, lambda autocommit: pymysql.connect(
        host="127.0.0.1", port=int(ENV["MYSQL_PORT"]), database="shop", user="shop", password=ENV["DB_PASSWORD"],
        autocommit=autocommit))


def psycopg2(name):
    import psycopg2

    def connect(autocommit):
        connection = psycopg2.connect(
            host="127.0.0.1", port=ENV["POSTGRES_PORT"], dbname="shop", user="shop", password=ENV["DB_PASSWORD"])
        connection.autocommit = autocommit
        return connection

    return sql_calls(name, connect)


def pika(name):
    import pika

    channel = pika.BlockingConnection(pika.URLParameters(ENV["AMQP_URL"])).channel()
    channel.queue_declare(name, durable=True)
    channel.confirm_delivery()
    deliveries = channel.consume(name)

    def echo(text):
        channel.basic_publish("", name, text, mandatory=True)
        method, _, body = next(deliveries)
        channel.basic_ack(method.delivery_tag)
        if body.decode() != text:
            raise RuntimeError(f"sent {text} and got {body}")
        return text

    for number in itertools.count():
        yield lambda: echo(str(number))


def run(name, calls, started):
    with open(os.path.join(ENV["LOGS"], name + ".log"), "a", buffering=1) as log:
        for call in calls:
            start = time.monotonic()
            try:
                result = f"ok {call()}"
                started.set()
            except Exception as error:
                result = f"error {error!r}"
            log.write(f"{int((time.monotonic() - start) * 1000)} {result}\n")
            time.sleep(0.05)


for client in sys.argv[1:]:
    event = threading.Event()
    threading.Thread(target=run, args=(client, globals()[client.split("-")[0]](client), event)).start()
    event.wait()
print("every client works", flush=True)
