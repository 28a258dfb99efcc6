"""A shop for the tests of hunt. It is sound unless FLAW names one mistake.

Usage: shop.py api|relay|writer. Without QUEUE, the api sells in one SQL transaction. With it, the api sells in one
Lua script, which also adds the order to a stream. The writer stores the orders from that stream or, if QUEUE is a
broker's URL, from the broker, to which the relay moves them.
"""
import contextlib
import json
import os
import sys
import threading
import time
import uuid
from urllib.parse import parse_qs, urlparse

FLAW, QUEUE = os.environ.get("FLAW", ""), os.environ.get("QUEUE", "")
DB = urlparse(os.environ["DB"]) if "DB" in os.environ else None
if QUEUE:
    import redis
    cache = redis.Redis.from_url(os.environ["CACHE"], decode_responses=True)


class Transaction:
    """One transaction, on a connection from a pool. A connection that has failed is not used again."""
    pool = []

    def __enter__(self):
        try:
            self.conn = self.pool.pop()
        except IndexError:
            settings = dict(host=DB.hostname, port=DB.port, user=DB.username, password=DB.password, database=DB.path[1:])
            self.conn = __import__("pymysql" if DB.scheme == "mysql" else "psycopg2").connect(**settings)
        self.cursor, self.keeps = self.conn.cursor(), True
        return self

    def __exit__(self, error, *_):
        if error:
            self.conn.close()
            return
        self.conn.commit() if self.keeps else self.conn.rollback()
        self.pool.append(self.conn)

    def changes(self, statement, *values):
        self.cursor.execute(statement, values)
        return self.cursor.rowcount

    def read(self, statement, *values):
        self.cursor.execute(statement, values)
        return self.cursor.fetchone()[0]

    def insert(self, order, user, once):
        ignoring = "INSERT IGNORE %s" if DB.scheme == "mysql" else "INSERT %s ON CONFLICT DO NOTHING"
        return self.changes(ignoring % "INTO orders VALUES (%s, %s, 'unpaid', %s)", order, user, once)

    def refuse(self, status):
        self.keeps = False
        return status


# With MUTEX, a lock in the process guards the stock, in place of a condition in the UPDATE.
mutex = threading.Lock() if "MUTEX" in os.environ else None
checks_first = mutex or FLAW == "check-then-update"
outer, inner = (lock or contextlib.nullcontext() for lock in ((None, mutex) if FLAW == "early-unlock" else (mutex, None)))


def sell_in_sql(order, user, is_retry=False):
    with outer, Transaction() as tx, inner:
        for name in "abcdefghijklmnopqrstuvwxyz"[:int(os.environ.get("MORE_READS", "0"))]:
            tx.read(f"SELECT units AS {name} FROM stock")
        if FLAW == "check-then-insert":
            if tx.read("SELECT COUNT(*) FROM orders WHERE user_id = %s", user):
                return tx.refuse(409)
        inserts_first = "INSERTS_FIRST" in os.environ
        if inserts_first and not tx.insert(order, user, user):
            return tx.refuse(409)
        if checks_first and tx.read("SELECT units FROM stock") < 1:
            return tx.refuse(410)
        if not tx.changes("UPDATE stock SET units = units - 1" + ("" if checks_first else " WHERE units > 0")):
            return tx.refuse(410)
        once = order if FLAW == "check-then-insert" else user
        if not inserts_first and not tx.insert(order, user, once) and not is_retry:
            return tx.refuse(409)
    return 201


SCRIPT = """
if redis.call('SISMEMBER', 'buyers', ARGV[2]) == 1 then return 409 end
if tonumber(redis.call('GET', 'stock')) < 1 then return 410 end
redis.call('DECR', 'stock')
redis.call('SADD', 'buyers', ARGV[2])
if ARGV[3] == '' then redis.call('XADD', 'orders', '*', 'order', ARGV[1] .. ' ' .. ARGV[2]) end
return 201"""


def buy(order, user):
    time.sleep(float(os.environ.get("API_THINKS", "0")))
    if "API_KEY" in os.environ:
        cache.incr("calls:" + os.environ["API_KEY"])
    if QUEUE:
        script = SCRIPT + (f" -- {order}" if "VALUE_IN_SCRIPT" in os.environ else "")
        status = cache.eval(script, 0, order, user, "later" if FLAW == "two-writes" else "")
        if status == 201 and FLAW == "two-writes":
            try:
                cache.xadd("orders", {"order": f"{order} {user}"})
            except redis.ConnectionError:
                if "UNDO_AFTER" in os.environ:
                    threading.Timer(float(os.environ["UNDO_AFTER"]), cache.incr, ["stock"]).start()
                raise
        return status
    try:
        return sell_in_sql(order, user)
    except Exception:
        if FLAW == "retry":
            return sell_in_sql(order, user, is_retry=True)
        if FLAW == "doubt-as-refusal":
            return 410
        if FLAW == "exits":
            print("the database is gone", flush=True)
            os._exit(3)
        raise


def finish(order, state):
    with Transaction() as tx:
        if FLAW == "state-race" and tx.read("SELECT state FROM orders WHERE id = %s", order) != "unpaid":
            return tx.refuse(409)
        guard = "" if FLAW == "state-race" and state == "paid" else " AND state = 'unpaid'"
        if not tx.changes("UPDATE orders SET state = %s WHERE id = %s" + guard, state, order):
            return tx.refuse(409)
        if state == "cancelled" and "RETURNS_EVERY" in os.environ:
            tx.changes("INSERT INTO returns VALUES (%s)", order)
        elif state == "cancelled" and FLAW == "lost-update":
            tx.changes("UPDATE stock SET units = %s", tx.read("SELECT units FROM stock") + 1)
        elif state == "cancelled":
            tx.changes("UPDATE stock SET units = units + 1")
    return 200


def finish_or_hide(order, state):
    try:
        return finish(order, state)
    except Exception:
        if FLAW == "hidden-error" and state == "cancelled":
            return 200
        raise


def open_sale(units):
    with Transaction() as tx:
        tx.changes("DELETE FROM orders")
        tx.changes("DELETE FROM returns")
        tx.changes("UPDATE stock SET units = %s", units)
    if QUEUE:
        cache.pipeline().delete("buyers", "stored").set("stock", units).execute()
    return 200


def serve():
    from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
    sold_out = []  # in memory, so that only a restart clears it

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url, order = urlparse(self.path), uuid.uuid4().hex
            value = parse_qs(url.query).get("v", [""])[0]
            try:
                status = {
                    "/buy": lambda: 410 if sold_out else buy(order, value), "/open": lambda: open_sale(int(value)),
                    "/pay": lambda: finish_or_hide(value, "paid"), "/cancel": lambda: finish_or_hide(value, "cancelled"),
                    "/page": lambda: 200,
                    "/result": lambda: 200 if cache.sismember("stored", value) else 202,
                }[url.path]()
            except Exception as error:
                print(repr(error), flush=True)
                status = 500
            if status == 410 and "SOLD_OUT_FLAG" in os.environ:
                sold_out.append(True)
            body = json.dumps({"order": order}).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()


def from_stream():
    """Yields each order with a function that acknowledges it, starting with those that are pending."""
    since = ">" if FLAW == "abandoned-message" else "0"
    while True:
        reply = cache.xreadgroup("shop", "one", {"orders": since}, count=1, block=500)
        if not reply or not reply[0][1]:
            since = ">"
            continue
        entry, fields = reply[0][1][0]
        yield fields["order"], lambda: cache.xack("orders", "shop", entry)


def connect_to_broker():
    import brokers
    return (brokers.RabbitMQ if QUEUE.startswith("amqp") else brokers.NATS)(QUEUE)


def relay():
    with connect_to_broker() as broker:
        print("started", flush=True)
        for order, acknowledge in from_stream():
            broker.publish(order)
            acknowledge()


def store(messages):
    print("started", flush=True)
    for message, acknowledge in messages:
        order, user = message.split()
        time.sleep(float(os.environ.get("WRITER_THINKS", "0")))
        if FLAW == "early-acknowledgement":
            acknowledge()
        with Transaction() as tx:
            if tx.insert(order, user, user) or FLAW == "redelivery":
                tx.changes("UPDATE stock SET units = units - 1")
        if "RESULTS" in os.environ:
            cache.sadd("stored", user)
        if FLAW != "early-acknowledgement":
            acknowledge()


def write():
    if QUEUE == "stream":
        return store(from_stream())
    with connect_to_broker() as broker:
        store(broker.messages())


def chatter():
    time.sleep(0.03)
    with Transaction() as tx:
        tx.read("SELECT COUNT(*) FROM heartbeats")
        tx.changes("UPDATE heartbeats SET beats = beats + 1")
    if QUEUE:
        cache.set("alive", time.time())


def return_units():
    """It is flawed: a unit comes back twice if the second transaction fails."""
    time.sleep(float(os.environ["RETURNS_EVERY"]))
    with Transaction() as tx:
        if units := tx.read("SELECT COUNT(*) FROM returns"):
            tx.changes("UPDATE stock SET units = units + %s", units)
    if units:
        with Transaction() as tx:
            tx.changes("DELETE FROM returns")


def forever(work):
    while True:
        try:
            work()
        except Exception as error:
            print(repr(error), flush=True)
            time.sleep(float(os.environ.get("BACK_OFF", "0.02")))


if "CHATTY" in os.environ:
    threading.Thread(target=forever, args=(chatter,), daemon=True).start()
if "RETURNS_EVERY" in os.environ:
    threading.Thread(target=forever, args=(return_units,), daemon=True).start()
if QUEUE and not cache.exists("orders"):
    try:
        cache.xgroup_create("orders", "shop", mkstream=True)
    except redis.ResponseError:
        pass  # another part was quicker
serve() if sys.argv[1] == "api" else forever({"relay": relay, "writer": write}[sys.argv[1]])
