"""POST /buy/USER. stores.py describes the design."""
import os
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import redis

from stores import EPOCH, FLAW, HOLD, KEYS, PENDING, STOCK, WINNERS, Cache, Unconfirmed, open_queue

DEDUCT = """
local stock, epoch, winners, pending = unpack(KEYS)
local user, now, flaw = unpack(ARGV)
if redis.call('EXISTS', epoch) == 0 then return redis.error_reply('the cache is empty') end
local order = flaw ~= 'retry-deducts-again' and redis.call('HGET', winners, user)
if order then return order end
if tonumber(redis.call('GET', stock)) <= 0 then return false end
order = redis.call('GET', epoch) .. '-' .. user
redis.call('DECR', stock)
redis.call('HSET', winners, user, order)
redis.call('ZADD', pending, now, order)
return order
"""

cache, queue = Cache(), open_queue()


def load_script():
    with cache.use() as master:
        return master.script_load(DEDUCT)


def publish(order, user):
    if FLAW == "buffers-wins":
        threading.Timer(HOLD, queue.publish, [order]).start()
        return
    if FLAW == "lease-ends":
        time.sleep(HOLD)  # a slow check of the buyer, while the unit is reserved
    try:
        queue.publish(order)
    except Exception as error:
        if FLAW == "ignores-publish-errors":
            return
        if FLAW == "refunds-after-timeout":
            with cache.use() as master:
                master.pipeline().incr(STOCK).hdel(WINNERS, user).zrem(PENDING, order).execute()
        raise Unconfirmed("the queue may lack the order") from error


def attempt(user):
    try:
        order = cache.replicated("EVALSHA", script, len(KEYS), *KEYS, user, time.time(), FLAW)
    except redis.RedisError:
        if FLAW != "sells-without-cache":
            raise
        order = f"1-{user}"
        queue.publish(order)
        return 201, order
    if not order:
        return 410, "sold out"
    publish(order, user)
    with cache.use() as master:
        _, epoch = master.pipeline(transaction=False).zrem(PENDING, order).get(EPOCH).execute()
        if order != f"{epoch}-{user}":
            raise Unconfirmed("the cache was emptied, so SQL may refuse the order")
    return 201, order


def buy(user):
    try:
        return attempt(user)
    except redis.exceptions.NoScriptError:
        if FLAW != "loads-script-once":
            load_script()
    except (redis.TimeoutError, redis.ConnectionError):
        pass
    return attempt(user)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_POST(self):
        try:
            status, text = buy(self.path.removeprefix("/buy/"))
        except Exception as error:
            status, text = 429 if FLAW == "refuses-after-error" else 500, type(error).__name__
        self.send_response(status)
        self.send_header("Content-Length", len(text))
        self.end_headers()
        self.wfile.write(text.encode())

    def handle(self):
        with suppress(ConnectionError):  # the buyer has left
            super().handle()


script = load_script()
ThreadingHTTPServer.request_queue_size = 1024
ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
