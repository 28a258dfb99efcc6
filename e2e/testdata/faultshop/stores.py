"""The stores of a shop that is sound under any one fault, unless FLAW names a flaw.

The API deducts a unit in the cache and notes the order as pending, waits for the replicas, publishes the order, and only
then says "won". The writer stores each order once, publishes the orders that stay pending, and refills an empty cache
from SQL. Each refill begins a new epoch, and SQL refuses the orders of an older one.

An order is the text EPOCH-USER, which is also its id.
"""
import os
import threading
from contextlib import contextmanager, suppress
from urllib.parse import unquote, urlparse

import redis

FLAW = os.environ["FLAW"]

# In seconds. A busy machine stays below TIMEOUT, and the faults go beyond it.
TIMEOUT = 1.5
HOLD = 0.5  # how long a flaw keeps each order at risk, so that a fault always meets some

STOCK, EPOCH, WINNERS, PENDING = KEYS = ["{sale}:stock", "{sale}:epoch", "{sale}:winners", "{sale}:pending"]


class Unconfirmed(Exception):
    """A write may or may not last."""


class Reconnecting:
    """Keeps a connection until it fails."""

    def __init__(self, connect, close=lambda connection: None):
        self.connect, self.close, self.connection = connect, close, None

    @contextmanager
    def use(self):
        connection = self.connection = self.connection or self.connect()
        try:
            yield connection
        except Exception:
            if self.connection is connection:
                self.connection = None
            with suppress(Exception):
                self.close(connection)
            raise


def redis_at(host, port, timeout=TIMEOUT):
    return redis.Redis(host, int(port), socket_timeout=timeout, decode_responses=True)


class Cache(Reconnecting):
    """The Redis master that has the sale."""

    def __init__(self):
        super().__init__(lambda: redis_at(*self.find_master(), None if FLAW == "trusts-master" else TIMEOUT))
        self.topology = os.environ["CACHE_TOPOLOGY"]
        self.addresses = [address.split(":") for address in os.environ["CACHE_ADDRESSES"].split(",")]
        self.replicas = 0 if self.topology == "true" or FLAW == "trusts-master" else 2

    def find_master(self):
        if self.topology == "true":
            return self.addresses[0]
        for address in self.addresses:
            with suppress(redis.RedisError), redis_at(*address) as node:
                if self.topology == "sentinel":
                    return node.sentinel_get_master_addr_by_name(os.environ["CACHE_MASTER"])
                slot = redis.crc.key_slot(STOCK.encode())
                for first, last, master, *_ in node.execute_command("CLUSTER", "SLOTS"):
                    if first <= slot <= last:
                        return master[:2]
        raise redis.ConnectionError("no node knows the master")

    def replicated(self, *command):
        """Returns the command's reply once every replica has all that the command saw or wrote."""
        with self.use() as master:
            if not self.replicas:
                return master.execute_command(*command)
            pipeline = master.pipeline(transaction=False).execute_command(*command)
            reply, _, confirmed = pipeline.incr("{sale}:writes").wait(self.replicas, 1000).execute()
            if confirmed < self.replicas:
                raise Unconfirmed(f"{confirmed} replicas have the write")
            return reply


class Stream:
    def __init__(self, url):
        self.redis = redis.from_url(url, socket_timeout=TIMEOUT, decode_responses=True)
        with suppress(redis.ResponseError):  # it exists
            self.redis.xgroup_create("orders", "writers", mkstream=True)

    def publish(self, order):
        self.redis.xadd("orders", {"order": order})

    def receive(self):
        """Returns (tag, order) pairs, and none only if the queue is empty."""
        for start in "0", ">":  # first those that were never acknowledged
            for _, entries in self.redis.xreadgroup("writers", "writer", {"orders": start}, count=100):
                if entries:
                    return [(tag, fields["order"]) for tag, fields in entries]
        return []

    def acknowledge(self, tags):
        self.redis.xack("orders", "writers", *tags)


class RabbitMQ:
    def __init__(self, url):
        import pika

        def connect():
            parameters = pika.URLParameters(url)
            parameters.heartbeat = 0
            channel = pika.BlockingConnection(parameters).channel()
            channel.queue_declare("orders", durable=FLAW != "transient-queue")
            channel.confirm_delivery()
            return channel

        self.channel = Reconnecting(connect, lambda channel: channel.connection.close())
        self.lock, self.persistent = threading.Lock(), pika.BasicProperties(delivery_mode=2)

    def publish(self, order):
        with self.lock, self.channel.use() as channel:
            channel.basic_publish("", "orders", order, self.persistent, mandatory=True)

    def receive(self):
        with self.channel.use() as channel:
            channel.basic_recover(requeue=True)  # those that were never acknowledged
            batch, size = [], 2 if FLAW == "transient-queue" else 100  # a slow writer leaves orders in the queue
            while len(batch) < size and (message := channel.basic_get("orders"))[0]:
                batch.append((message[0].delivery_tag, message[2].decode()))
            return batch

    def acknowledge(self, tags):
        with self.channel.use() as channel:
            channel.basic_ack(tags[-1], multiple=True)


def open_queue():
    url = os.environ["MQ_URL"]
    return RabbitMQ(url) if url.startswith("amqp") else Stream(url)


class Database(Reconnecting):
    """MySQL, or SQLite where no fault needs a server."""

    def __init__(self):
        super().__init__(self.open, lambda connection: connection.close())
        self.url = urlparse(os.environ["DB_URL"])

    def open(self):
        url = self.url
        if url.scheme == "sqlite":
            import sqlite3
            connection = sqlite3.connect(url.path, isolation_level=None)
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF")
            return connection
        import pymysql
        return pymysql.connect(host=url.hostname, port=url.port, user=url.username, password=unquote(url.password),
                               database=url.path[1:], autocommit=True, read_timeout=TIMEOUT)

    @contextmanager
    def transaction(self):
        with self.use() as connection:
            cursor = connection.cursor()
            if FLAW != "no-transaction":
                cursor.execute("BEGIN")
            yield cursor
            connection.commit()
