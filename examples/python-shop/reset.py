"""Deletes the orders and restocks the sale. seckillctl sets the variables."""
from os import environ

import stores

stores.mysql(environ["SECKILL_DB_URL"]).cursor().execute("TRUNCATE orders")
cache = stores.redis_master(environ["SECKILL_CACHE_ADDRESSES"], environ["SECKILL_CACHE_MASTER"])
cache.delete("winners")
cache.set("stock", environ["SECKILL_STOCK"])
