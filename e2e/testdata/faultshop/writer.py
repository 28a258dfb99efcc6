"""Stores the orders, and looks after the cache. stores.py describes the design."""
import os
import time
from collections import deque

from stores import EPOCH, FLAW, HOLD, PENDING, STOCK, WINNERS, Cache, Database, open_queue

FULL_STOCK = int(os.environ["STOCK"])
LEASE = 2  # seconds that the API has to publish a pending order

cache, queue, db = Cache(), open_queue(), Database()
acknowledged = deque()  # of (when to store it, order)


def create_tables():
    with db.use() as connection:
        sql = connection.cursor()
        sql.execute("CREATE TABLE IF NOT EXISTS orders (id VARCHAR(40) PRIMARY KEY, user_id BIGINT NOT NULL)")
        sql.execute("CREATE TABLE IF NOT EXISTS sale (stock INT NOT NULL, epoch INT NOT NULL)")
        sql.execute("SELECT * FROM sale")
        if not sql.fetchall():
            sql.execute(f"INSERT INTO sale VALUES ({FULL_STOCK}, 0)")


def store(orders):
    with db.transaction() as sql:
        for order in orders:
            epoch, user = map(int, order.split("-"))
            deduct = f"UPDATE sale SET stock = stock - 1 WHERE epoch = {epoch}"
            if FLAW not in ("not-idempotent", "no-transaction"):
                deduct += f" AND NOT EXISTS (SELECT 1 FROM orders WHERE id = '{epoch}-{user}')"
            sql.execute(deduct)
            if sql.rowcount:
                sql.execute(f"REPLACE INTO orders VALUES ('{epoch}-{user}', {user})")


def consume():
    """Stores one batch, and reports whether there was one."""
    if FLAW == "acknowledges-first":
        while acknowledged and acknowledged[0][0] < time.monotonic():
            store([acknowledged.popleft()[1]])
    if not (batch := queue.receive()):
        return False
    tags, orders = zip(*batch)
    if FLAW == "acknowledges-first":
        acknowledged.extend((time.monotonic() + HOLD, order) for order in orders)
    else:
        store(orders)
    queue.acknowledge(tags)
    return True


def refill_if_empty():
    if cache.replicated("EXISTS", EPOCH):
        return
    while consume():  # every order whose buyer was told "won" is in the queue by now
        pass
    with db.transaction() as sql:
        sql.execute("UPDATE sale SET epoch = epoch + 1")
        sql.execute("SELECT stock, epoch FROM sale")
        [(stock, epoch)] = sql.fetchall()
        sql.execute("SELECT user_id, id FROM orders")
        winners = dict(sql.fetchall())
    with cache.use() as master:
        refill = master.pipeline().mset({STOCK: FULL_STOCK if FLAW == "refills-in-full" else stock, EPOCH: epoch})
        if winners:
            refill.hset(WINNERS, mapping=winners)
        refill.execute()


def sweep():
    """Finishes the orders that the API has left pending."""
    for order in cache.replicated("ZRANGEBYSCORE", PENDING, 0, time.time() - LEASE):
        if FLAW != "lease-ends":
            queue.publish(order)
        with cache.use() as master:
            if master.zrem(PENDING, order) and FLAW == "lease-ends":
                master.incr(STOCK)


def open_sale():
    create_tables()
    refill_if_empty()
    print("the sale is open", flush=True)


def attempt(job):
    try:
        job()
        return True
    except Exception as error:
        if FLAW == "never-reconnects":
            raise
        print(job.__name__, repr(error), flush=True)
        return False


while not attempt(open_sale):
    time.sleep(0.1)
while True:
    for job in consume, refill_if_empty, sweep:
        attempt(job)
    time.sleep(0.1)
