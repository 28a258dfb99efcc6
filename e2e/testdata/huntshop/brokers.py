"""One durable queue of orders, on RabbitMQ or on NATS JetStream."""
import contextlib
import json
import socket
from urllib.parse import urlparse


class RabbitMQ(contextlib.AbstractContextManager):
    def __init__(self, url):
        import pika
        self.conn = pika.BlockingConnection(pika.URLParameters(url))
        self.channel = self.conn.channel()
        self.channel.queue_declare("orders", durable=True)
        self.channel.confirm_delivery()

    def __exit__(self, *_):
        if self.conn.is_open:
            self.conn.close()

    def publish(self, order):
        self.channel.basic_publish("", "orders", order)

    def messages(self):
        for delivery, _, body in self.channel.consume("orders"):
            yield body.decode(), lambda: self.channel.basic_ack(delivery.delivery_tag)


class NATS(contextlib.AbstractContextManager):
    def __init__(self, url):
        address = urlparse(url)
        self.socket = socket.create_connection((address.hostname, address.port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.input, self.inbox = self.socket.makefile("rb"), f"_INBOX.{self.socket.getsockname()[1]}"
        self.socket.sendall(f'CONNECT {{"verbose": false, "headers": true}}\r\nSUB {self.inbox} 1\r\n'.encode())
        self.request("$JS.API.STREAM.CREATE.ORDERS", json.dumps({"name": "ORDERS", "subjects": ["orders"]}))
        consumer = {"durable_name": "shop", "ack_policy": "explicit", "ack_wait": 1_000_000_000}
        self.request("$JS.API.CONSUMER.DURABLE.CREATE.ORDERS.shop", json.dumps({"stream_name": "ORDERS", "config": consumer}))

    def __exit__(self, *_):
        self.input.close()
        self.socket.close()

    def request(self, subject, text):
        """Returns the reply's own reply subject, if it has one, and its body."""
        self.socket.sendall(f"PUB {subject} {self.inbox} {len(text)}\r\n{text}\r\n".encode())
        while True:
            verb, *words = self.input.readline().decode().split()
            if verb == "PING":
                self.socket.sendall(b"PONG\r\n")
            elif verb in ("MSG", "HMSG"):
                body = self.input.read(int(words[-1]) + 2)[:-2].decode()
                return words[2] if verb == "MSG" and len(words) == 4 else None, body

    def publish(self, order):
        json.loads(self.request("orders", order)[1])["seq"]

    def messages(self):
        while True:
            ack, order = self.request("$JS.API.CONSUMER.MSG.NEXT.ORDERS.shop", '{"batch": 1, "expires": 500000000}')
            if ack:
                yield order, lambda: self.socket.sendall(f"PUB {ack} 4\r\n+ACK\r\n".encode())
