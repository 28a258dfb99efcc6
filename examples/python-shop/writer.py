"""Stores the orders from RabbitMQ in MySQL."""
import json
import os

import stores

db = stores.mysql(os.environ["MYSQL_URL"])
channel = stores.orders_channel(os.environ["AMQP_URL"])
print("writer started", flush=True)

for delivery, _, body in channel.consume("orders"):
    with db.cursor() as cursor:
        cursor.execute("INSERT IGNORE INTO orders (id, user_id) VALUES (%(id)s, %(user)s)", json.loads(body))
    channel.basic_ack(delivery.delivery_tag)
