"""Connections to Redis, RabbitMQ and MySQL."""
import sys
from urllib.parse import unquote, urlparse

sys.path.append("/usr/lib/python3/dist-packages")  # finds Debian's packages even if python3 is not Debian's

import pika
import pymysql
from redis.sentinel import Sentinel


def redis_master(sentinels, name):
    addresses = [address.split(":") for address in sentinels.split(",")]
    return Sentinel(addresses, socket_timeout=2).master_for(name, decode_responses=True)


def orders_channel(url):
    parameters = pika.URLParameters(url)
    parameters.heartbeat = 0  # pika sends none while the program is idle
    channel = pika.BlockingConnection(parameters).channel()
    channel.queue_declare("orders", durable=True)
    return channel


def mysql(url):
    url = urlparse(url)
    return pymysql.connect(host=url.hostname, port=url.port, user=url.username, password=unquote(url.password),
                           database=url.path[1:], autocommit=True)
