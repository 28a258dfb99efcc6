"""POST /buy deducts one unit in Redis, and publishes the order to RabbitMQ."""
import json
import os
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import stores

cache = stores.redis_master(os.environ["REDIS_SENTINELS"], os.environ["REDIS_MASTER"])
channel = stores.orders_channel(os.environ["AMQP_URL"])
channel_lock = threading.Lock()

deduct = cache.register_script("""
if redis.call('SISMEMBER', KEYS[2], ARGV[1]) == 1 then return 'duplicate' end
if tonumber(redis.call('GET', KEYS[1])) <= 0 then return 'sold_out' end
redis.call('DECR', KEYS[1])
redis.call('SADD', KEYS[2], ARGV[1])
return 'won'
""")


def buy(user):
    result = deduct(keys=["stock", "winners"], args=[user])
    if result != "won":
        return 409, {"error": result}
    # The flaw: only the master knows of this deduction yet. If the master dies now, the unit is sold again.
    order = {"id": uuid.uuid4().hex, "user": user}
    with channel_lock:
        channel.basic_publish("", "orders", json.dumps(order))
    return 201, order


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1  # sends each reply in one piece

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            status, reply = buy(request["user"])
        except Exception as error:
            status, reply = 500, {"error": type(error).__name__}
        body = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)


ThreadingHTTPServer.request_queue_size = 1024
ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
